; 255 is -1 in 8 bits, and 4 is 0 in 2.

define void @wrap(i64 %id) {
  %i = trunc i64 %id to i32
  %x = mul i32 %i, 255
  %byte = trunc i32 %x to i8
  %y = mul i32 %i, 4
  %bits = trunc i32 %y to i2
  ret void
}

; $ ursa-opt shapes
; @wrap:
; b0:
;   v0: i32 = trunc Item  ; stride 1
;   v1: i32 = mul v0, 255  ; stride 255
;   v2: i8 = trunc v1  ; stride -1
;   v3: i32 = mul v0, 4  ; stride 4
;   v4: i2 = trunc v3  ; uniform
;   return
