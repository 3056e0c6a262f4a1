; A guard would always fail for the remainders, and the comparison splits a chunk of 8.

define void @varying(i64 %id) {
  %i = trunc i64 %id to i32
  %low = and i32 %i, 3
  %rest = urem i32 %i, 7
  %below = icmp ult i32 %i, 20
  ret void
}

; $ ursa-opt shapes
; @varying:
; b0:
;   v0: i32 = trunc Item  ; stride 1
;   v1: i32 = and v0, 3  ; varying
;   v2: i32 = urem v0, 7  ; varying
;   v3: i1 = ult v0, 20  ; varying
;   return
