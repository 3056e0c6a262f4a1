; The second index is `row + (column + 1)`, so the two loads are neighbours.

define void @pair(ptr %a, ptr %b, i32 %row, i64 %id) {
  %i = trunc i64 %id to i32
  %column = shl nsw i32 %i, 1
  %beside = add nsw i32 %column, 1
  %first = add nsw i32 %row, %column
  %second = add nsw i32 %row, %beside
  %p = getelementptr float, ptr %b, i32 %first
  %q = getelementptr float, ptr %b, i32 %second
  %x = load float, ptr %p
  %y = load float, ptr %q
  %sum = fadd float %x, %y
  store float %sum, ptr %a
  ret void
}

; $ ursa-opt fields dead --only 'load'
; @pair: v0: void = load 2 x float v1
