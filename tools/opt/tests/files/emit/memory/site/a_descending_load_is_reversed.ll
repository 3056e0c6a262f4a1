; The lanes read neighbours from the top down, so one load starts 28 bytes below the first lane and
; a shuffle turns it round.

define void @reverse(ptr %a, ptr %b, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %back = sub i64 %n, %id
  %p = getelementptr i32, ptr %b, i64 %back
  %x = load i32, ptr %p
  store i32 %x, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit --only '-28|load <8|shufflevector'
; @reverse:
;   %t0 = getelementptr i8, ptr %t1, i64 -28
;   %t2 = load <8 x i32>, ptr %t0, align 1
;   %t3 = shufflevector <8 x i32> %t2, <8 x i32> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
