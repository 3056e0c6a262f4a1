; One store would overwrite the field between the two.

define void @neighbours(ptr %a, i64 %id) {
  %f0 = getelementptr [4 x i32], ptr %a, i64 %id, i64 0
  %f1 = getelementptr [4 x i32], ptr %a, i64 %id, i64 1
  store i32 1, ptr %f0
  store i32 2, ptr %f1
  ret void
}

define void @gap(ptr %a, i64 %id) {
  %f0 = getelementptr [4 x i32], ptr %a, i64 %id, i64 0
  %f2 = getelementptr [4 x i32], ptr %a, i64 %id, i64 2
  store i32 1, ptr %f0
  store i32 2, ptr %f2
  ret void
}

; $ ursa-opt fields --only 'load|store|fence'
; @neighbours: v0: void = store v1, 1, 2
; @gap:
;   v0: void = store v1, 1
;   v2: void = store v3, 2
