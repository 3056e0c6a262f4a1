; The stored value is lane 0's in every lane plus a ramp. The address is linear too, and stays a
; scalar.

define void @triple(ptr %a, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %x = mul i32 %i, 3
  store i32 %x, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit --only '<8 x'
; @triple:
;   %t0 = insertelement <8 x i32> poison, i32 %t1, i32 0
;   %t2 = shufflevector <8 x i32> %t0, <8 x i32> poison, <8 x i32> zeroinitializer
;   %t3 = add <8 x i32> %t2, <i32 0, i32 3, i32 6, i32 9, i32 12, i32 15, i32 18, i32 21>
;   store <8 x i32> %t3, ptr %t4, align 1
