; A chunk of 8 starts at a multiple of 8, so none of these changes course inside one.

define void @aligned(i64 %id) {
  %i = trunc i64 %id to i32
  %wide = sext i32 %i to i64
  %low = and i32 %i, 15
  %high = lshr i32 %i, 3
  %below = icmp ult i32 %i, 24
  ret void
}

; $ ursa-opt shapes
; @aligned:
; b0:
;   v0: i32 = trunc Item  ; stride 1
;   v1: i64 = sext v0  ; stride 1
;   v2: i32 = and v0, 15  ; stride 1
;   v3: i32 = lshr v0, 3  ; uniform
;   v4: i1 = ult v0, 24  ; uniform
;   return
