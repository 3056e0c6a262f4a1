; The order of the additions, and so the rounding, must not depend on the width.

declare float @ursa.group.reduce.fadd.float(float)

define void @reduce(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load float, ptr %own
  %sum = call float @ursa.group.reduce.fadd.float(float %x)
  store float %sum, ptr %a
  ret void
}

; $ ursa-opt --width 1 emit --only 'fadd'
; @reduce:
;   %t0 = fadd <8 x float> %t1, %t2
;   %t3 = fadd <4 x float> %t4, %t5
;   %t6 = fadd <2 x float> %t7, %t8
;   %t9 = fadd <1 x float> %t10, %t11

; $ ursa-opt --width 32 emit --only 'fadd'
; @reduce:
;   %t0 = fadd <8 x float> %t1, %t2
;   %t3 = fadd <4 x float> %t4, %t5
;   %t6 = fadd <2 x float> %t7, %t8
;   %t9 = fadd <1 x float> %t10, %t11
