; The callee is scalar code. A loop over the lanes puts its operand together from scalars, and takes
; its result apart.

declare <2 x float> @f(<2 x float>)

define void @call(ptr %a, i64 %id) {
  %p = getelementptr <2 x float>, ptr %a, i64 %id
  %x = load <2 x float>, ptr %p
  %y = call <2 x float> @f(<2 x float> %x)
  store <2 x float> %y, ptr %p
  ret void
}

; $ ursa-opt --width 8 emit --only '<2 x float>|cttz'
; @call:
;   %t0 = call i64 @llvm.cttz(i64 %t1, i1 true)
;   %t2 = insertelement <2 x float> poison, float %t3, i32 0
;   %t4 = insertelement <2 x float> %t2, float %t5, i32 1
;   %t6 = call  <2 x float> @"f"(<2 x float>  %t4)
;   %t7 = extractelement <2 x float> %t6, i32 0
;   %t8 = extractelement <2 x float> %t6, i32 1
