; The second field may change between the two loads, so they stay apart.

declare void @f(i32, i32)

define void @same_field(ptr %a, i64 %id) {
  %f0 = getelementptr [4 x i32], ptr %a, i64 %id, i64 0
  %f1 = getelementptr [4 x i32], ptr %a, i64 %id, i64 1
  %x = load i32, ptr %f0
  store i8 0, ptr %f1
  %y = load i32, ptr %f1
  call void @f(i32 %x, i32 %y)
  ret void
}

define void @other_buffer(ptr %a, ptr %b, i64 %id) {
  %f0 = getelementptr [4 x i32], ptr %a, i64 %id, i64 0
  %f1 = getelementptr [4 x i32], ptr %a, i64 %id, i64 1
  %x = load i32, ptr %f0
  store i32 0, ptr %b
  %y = load i32, ptr %f1
  call void @f(i32 %x, i32 %y)
  ret void
}

define void @fence(ptr %a, i64 %id) {
  %f0 = getelementptr [4 x i32], ptr %a, i64 %id, i64 0
  %f1 = getelementptr [4 x i32], ptr %a, i64 %id, i64 1
  %x = load i32, ptr %f0
  fence acquire
  %y = load i32, ptr %f1
  call void @f(i32 %x, i32 %y)
  ret void
}

; $ ursa-opt fields --only 'load|store|fence'
; @same_field:
;   v0: i32 = load v1
;   v2: void = store v3, 0
;   v4: i32 = load v3
; @other_buffer:
;   v0: i32 = load v1
;   v2: void = store Argument(8), 0
;   v3: i32 = load v4
; @fence:
;   v0: i32 = load v1
;   v2: void = fence(acquire)
;   v3: i32 = load v4
