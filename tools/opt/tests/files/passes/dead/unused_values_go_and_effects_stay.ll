; Nothing uses the quotient, so it goes with its load. A volatile load is an effect.

define void @unused(ptr %a, ptr %b, i32 %m, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %y = udiv i32 %x, %m
  %z = load volatile i16, ptr %b
  ret void
}

; $ ursa-opt dead
; @unused:
; b0:
;   v0: i16 = load volatile Argument(8)
;   return
