; The even lanes are in one row and the odd lanes in the next. Each row is one load, and one store
; under a constant mask.

define void @board(ptr %a, i64 %id) {
  %odd = and i64 %id, 1
  %down = mul i64 %odd, 16
  %index = add i64 %id, %down
  %p = getelementptr float, ptr %a, i64 %index
  %x = load float, ptr %p
  %y = fneg float %x
  store float %y, ptr %p
  ret void
}

; $ ursa-opt --cpu x86-64-v4 --width 16 emit --only 'load <16 x float|masked'
; @board:
;   %t0 = load <16 x float>, ptr %t1, align 1
;   %t2 = load <16 x float>, ptr %t3, align 1
;   call void @llvm.masked.store(<16 x float> %t4, ptr %t5, <16 x i1> %t6)
;   call void @llvm.masked.store(<16 x float> %t7, ptr %t8, <16 x i1> %t9)
