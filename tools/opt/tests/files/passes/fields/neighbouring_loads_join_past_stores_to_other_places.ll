; The store cannot touch either field, so one access loads both.

declare void @f(i32, i32)

define void @other_field(ptr %a, i64 %id) {
  %f0 = getelementptr [4 x i32], ptr %a, i64 %id, i64 0
  %f1 = getelementptr [4 x i32], ptr %a, i64 %id, i64 1
  %f3 = getelementptr [4 x i32], ptr %a, i64 %id, i64 3
  %x = load i32, ptr %f0
  store i32 0, ptr %f3
  %y = load i32, ptr %f1
  call void @f(i32 %x, i32 %y)
  ret void
}

define void @local_memory(ptr %a, ptr %local, i64 %id) {
  %f0 = getelementptr [4 x i32], ptr %a, i64 %id, i64 0
  %f1 = getelementptr [4 x i32], ptr %a, i64 %id, i64 1
  %x = load i32, ptr %f0
  store i32 0, ptr %local
  %y = load i32, ptr %f1
  call void @f(i32 %x, i32 %y)
  ret void
}

; $ ursa-opt fields --only 'load|store|fence'
; @other_field:
;   v0: void = load 2 x i32 v1
;   v2: void = store v3, 0
; @local_memory:
;   v0: void = load 2 x i32 v1
;   v2: void = store Local, 0
