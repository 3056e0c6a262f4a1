; Then all 8 loads are safe with no branch. The second index is linear, but wraps too often for its
; address to be.

define void @loaded(ptr %a, ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  %index = load i16, ptr %own
  %wide = zext i16 %index to i64
  %p = getelementptr i64, ptr %b, i64 %wide
  %x = load i64, ptr %p
  store i64 %x, ptr %a
  br label %after
after:
  ret void
}

define void @wrapping(ptr %a, ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  %narrow = trunc i64 %id to i16
  %index = mul i16 %narrow, 9000
  %wide = zext i16 %index to i64
  %p = getelementptr i64, ptr %b, i64 %wide
  %x = load i64, ptr %p
  store i64 %x, ptr %a
  br label %after
after:
  ret void
}

; $ ursa-opt --width 8 emit --only '(extractelement|select.*) <8 x i16>'
; @loaded:
;   %t0 = extractelement <8 x i16> %t1, i64 %t2
;   %t3 = select <8 x i1> %t4, <8 x i16> %t1, <8 x i16> %t5
; @wrapping:
;   %t0 = extractelement <8 x i16> %t1, i64 %t2
;   %t3 = select <8 x i1> %t4, <8 x i16> %t1, <8 x i16> %t5
