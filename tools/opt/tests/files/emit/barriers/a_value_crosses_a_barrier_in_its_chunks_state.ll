; The first region stores the vector at the chunk's 32 bytes of the state, and the second loads it
; from there.

declare void @ursa.barrier()

define void @crossing(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load float, ptr %own
  call void @ursa.barrier()
  store float %x, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit --only '%state, i64|lshr exact|, 32$|(load|store) <8 x float>'
; @crossing:
;   %t0 = lshr exact i64 %t1, 3
;   %t2 = mul i64 %t0, 32
;   %t3 = getelementptr i8, ptr %state, i64 %t2
;   %t4 = load <8 x float>, ptr %t5, align 1
;   store <8 x float> %t4, ptr %t6, align 1
;   store <8 x float> %t4, ptr %t3, align 1
;   %t7 = lshr exact i64 %t8, 3
;   %t9 = mul i64 %t7, 32
;   %t10 = getelementptr i8, ptr %state, i64 %t9
;   %t11 = load <8 x float>, ptr %t10, align 1
;   store <8 x float> %t11, ptr %t12, align 1
