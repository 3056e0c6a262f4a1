; Rows of 4 would make the accesses of any wider chunk gathers.

define void @store(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  ret void
}

; $ ursa-opt --loops 4x16x1 summary
; @store: width 4 (Range)
