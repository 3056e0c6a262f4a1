; The address becomes a uniform base and the 32-bit index, scaled by 12. No vector of 64-bit
; integers is left.

define void @scatter(ptr %a, ptr %b, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %wide = zext i32 %index to i64
  %p = getelementptr [3 x i32], ptr %b, i64 %wide, i64 %n
  store i32 0, ptr %p
  ret void
}

; $ ursa-opt indexed dead
; @scatter:
; b0:
;   v0: i64 = mul Item, 4
;   v1: ptr = ptradd Argument(0), v0
;   v2: i32 = load v1
;   v3: i64 = mul Argument(16), 4
;   v4: ptr = ptradd Argument(8), v3
;   v5: ptr = indexed { lane_stride: 0, scale: 12, signed: false } v4, v2
;   v6: void = store v5, 0
;   return
