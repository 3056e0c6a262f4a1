; A chunk that spans two rows needs every lane of the product and the sum, so they stay in 32 bits.

define void @rows(ptr %a, i32 %width, i32 %pitch, i64 %id) {
  %i = trunc i64 %id to i32
  %row = sdiv i32 %i, %width
  %column = srem i32 %i, %width
  %start = mul nsw i32 %row, %pitch
  %sum = add nsw i32 %start, %column
  %wide = sext i32 %sum to i64
  store i64 %wide, ptr %a
  ret void
}

; $ ursa-opt widen dead --only 'mul|add|sext'
; @rows:
;   v0: i32 = mul v1, Argument(16)
;   v2: i32 = add v0, v3
;   v4: i64 = sext v2
