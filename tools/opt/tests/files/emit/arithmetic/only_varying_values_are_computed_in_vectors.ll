; The product of arguments is one scalar instruction, and the sum with loaded data a vector one.

define void @mixed(ptr %a, i32 %m, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %factor = sitofp i32 %m to float
  %square = fmul float %factor, %factor
  %x = load float, ptr %own
  %y = fadd float %x, %square
  store float %y, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit --only 'fmul|fadd|sitofp'
; @mixed:
;   %t0 = sitofp i32 %t1 to float
;   %t2 = fmul float %t0, %t0
;   %t3 = fadd <8 x float> %t4, %t5
