; Either pair could be joined, but not both: field 1 must be stored before it is loaded.

declare void @f(i32, i32)

define void @crossing(ptr %a, i64 %id) {
  %f0 = getelementptr [4 x i32], ptr %a, i64 %id, i64 0
  %f1 = getelementptr [4 x i32], ptr %a, i64 %id, i64 1
  %f2 = getelementptr [4 x i32], ptr %a, i64 %id, i64 2
  store i32 1, ptr %f1
  %x = load i32, ptr %f0
  store i32 2, ptr %f2
  %y = load i32, ptr %f1
  call void @f(i32 %x, i32 %y)
  ret void
}

; $ ursa-opt fields --only 'load|store|fence'
; @crossing:
;   v0: i32 = load v1
;   v2: void = store v3, 1, 2
;   v4: i32 = load v5
