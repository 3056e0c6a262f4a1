; Four rows of four floats become a vector for each field by two rounds of unpacking, which every
; CPU does cheaply.

declare void @f(<4 x float>)

define void @sum(ptr %b, i64 %id) {
  %p = getelementptr <4 x float>, ptr %b, i64 %id
  %x = load <4 x float>, ptr %p
  call void @f(<4 x float> %x)
  ret void
}

; $ ursa-opt --width 4 emit --only 'load <4|shufflevector.*(i32 0, i32 [14], i32 [14], i32 5|i32 2, i32 [36], i32 [36], i32 7)'
; @sum:
;   %t0 = load <4 x float>, ptr %t1, align 1
;   %t2 = load <4 x float>, ptr %t3, align 1
;   %t4 = load <4 x float>, ptr %t5, align 1
;   %t6 = load <4 x float>, ptr %t7, align 1
;   %t8 = shufflevector <4 x float> %t9, <4 x float> %t10, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
;   %t11 = shufflevector <4 x float> %t12, <4 x float> %t13, <4 x i32> <i32 0, i32 4, i32 1, i32 5>
;   %t14 = shufflevector <4 x float> %t8, <4 x float> %t11, <4 x i32> <i32 0, i32 1, i32 4, i32 5>
;   %t15 = shufflevector <4 x float> %t8, <4 x float> %t11, <4 x i32> <i32 2, i32 3, i32 6, i32 7>
;   %t16 = shufflevector <4 x float> %t9, <4 x float> %t10, <4 x i32> <i32 2, i32 6, i32 3, i32 7>
;   %t17 = shufflevector <4 x float> %t12, <4 x float> %t13, <4 x i32> <i32 2, i32 6, i32 3, i32 7>
;   %t18 = shufflevector <4 x float> %t16, <4 x float> %t17, <4 x i32> <i32 0, i32 1, i32 4, i32 5>
;   %t19 = shufflevector <4 x float> %t16, <4 x float> %t17, <4 x i32> <i32 2, i32 3, i32 6, i32 7>
