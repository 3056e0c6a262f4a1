; No other thread sees local memory, so a load, a blend and a plain store do for a masked store or a
; loop over the lanes.

define void @local(i32 %m, ptr %local, i64 %id) {
  %i = trunc i64 %id to i32
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  %p = getelementptr float, ptr %local, i64 %id
  store float 1.0, ptr %p
  br label %after
after:
  ret void
}

; $ ursa-opt --width 8 emit --only 'x float>|masked|cttz'
; @local:
;   %t0 = load <8 x float>, ptr %t1, align 1
;   %t2 = select <8 x i1> %t3, <8 x float> splat (float 1.000000e+00), <8 x float> %t0
;   store <8 x float> %t2, ptr %t1, align 1
