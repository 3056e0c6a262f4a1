; Lanes would only transpose them there and back. The loops' counter takes the place of the
; intrinsic.

define void @copy(ptr %a, ptr %b, i64 %id) {
  %from = getelementptr <8 x float>, ptr %b, i64 %id
  %to = getelementptr <8 x float>, ptr %a, i64 %id
  %x = load <8 x float>, ptr %from
  store <8 x float> %x, ptr %to
  ret void
}

; $ ursa-opt summary
; @copy: width 1 (OwnVectors)

; $ ursa-opt emit --only 'x float>,|call.*@ursa.item\('
; @copy:
;   %from = getelementptr <8 x float>, ptr %b, i64 %1
;   %to = getelementptr <8 x float>, ptr %a, i64 %1
;   %x = load <8 x float>, ptr %from, align 1
