; Like any uniform boolean, it is widened to a whole lane.

@g = external global i8

define void @constant(ptr %a, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i32 %i, %m
  %both = and i1 %test, trunc (i64 ptrtoint (ptr @g to i64) to i1)
  store i1 %both, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit --only 'sext i1'
; @constant: %t0 = sext i1 %t1 to i32
