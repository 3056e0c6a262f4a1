; A chunk of 8 spans two rows of 4. With a constant pitch all its lanes have one base, and with any
; other each row has its own. A loop keeps that, but a phi of lanes that leave it in turn does not.

define void @rows(i64 %pitch, i64 %n, i64 %id) {
entry:
  %x = and i64 %id, 3
  %y = lshr i64 %id, 2
  %known = mul i64 %y, 10
  %near = add i64 %known, %x
  %row = mul i64 %y, %pitch
  %far = add i64 %row, %x
  br label %loop
loop:
  %at = phi i64 [%far, %entry], [%next, %loop]
  %next = add i64 %at, %pitch
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %last = phi i64 [%at, %loop]
  ret void
}

; $ ursa-opt offsets
; @rows:
; b0:
;   v0: ptr = ptradd Arguments, 8
;   v1: i64 = and Item, 3  ; [0, 1, 2, 3, 0, 1, 2, 3]
;   v2: i64 = lshr Item, 2  ; [A+0, A+0, A+0, A+0, A+1, A+1, A+1, A+1]
;   v3: i64 = mul v2, 10  ; [A+0, A+0, A+0, A+0, A+10, A+10, A+10, A+10]
;   v4: i64 = add v3, v1  ; [A+0, A+1, A+2, A+3, A+10, A+11, A+12, A+13]
;   v5: i64 = mul v2, Argument(0)  ; [A+0, A+0, A+0, A+0, E+0, E+0, E+0, E+0]
;   v6: i64 = add v5, v1  ; [A+0, A+1, A+2, A+3, E+0, E+1, E+2, E+3]
;   jump b1
; b1:
;   v7: i64 = phi [b0, b1] v6, v8  ; [A+0, A+1, A+2, A+3, E+0, E+1, E+2, E+3]
;   v8: i64 = add v7, Argument(0)  ; [A+0, A+1, A+2, A+3, E+0, E+1, E+2, E+3]
;   v9: i1 = ult v8, Argument(8)
;   if v9 b1 else b2
; b2:
;   v10: i64 = phi [b1] v7
;   return
