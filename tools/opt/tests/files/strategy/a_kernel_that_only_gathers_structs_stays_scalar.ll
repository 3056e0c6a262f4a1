; One item loads its struct in one instruction, which gathers cannot beat even with AVX-512.

define void @structs(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %p = getelementptr <4 x float>, ptr %b, i32 %index
  %x = load <4 x float>, ptr %p
  %y = fmul <4 x float> %x, %x
  store <4 x float> %y, ptr %p
  ret void
}

; $ ursa-opt --cpu x86-64-v4 summary
; @structs: width 1 (OwnVectors)
