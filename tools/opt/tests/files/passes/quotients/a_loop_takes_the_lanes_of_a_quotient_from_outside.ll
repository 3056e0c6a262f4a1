; The comparison needs every lane of the row, so they are spread once. The load keeps its guard.

define void @rows(ptr %a, i64 %n, i64 %id) {
entry:
  %row = udiv i64 %id, %n
  %p = getelementptr i64, ptr %a, i64 %row
  br label %loop
loop:
  %x = load volatile i64, ptr %p
  %more = icmp ult i64 %x, %row
  br i1 %more, label %loop, label %done
done:
  ret void
}

; $ ursa-opt quotients --only 'div|spread|ult|load|b[0-9]:'
; @rows:
; b0:
;   v0: i64 = udiv Item, Argument(8)
;   v1: i64 = spread v0
; b1:
;   v2: i64 = load volatile v3
;   v4: i1 = ult v2, v1
; b2:
