; A uniform test is a plain branch. A divergent one gives a mask, and the branch asks whether any of
; its bits is set.

define void @uniform(ptr %a, i32 %m) {
  %test = icmp eq i32 %m, 0
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %a
  br label %after
after:
  ret void
}

define void @divergent(ptr %a, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %a
  br label %after
after:
  ret void
}

; $ ursa-opt --width 8 emit --only 'icmp (eq|ne|ult) (<8|i32|i8)|bitcast'
; @uniform: %t0 = icmp eq i32 %t1, 0
; @divergent:
;   %t0 = icmp ult <8 x i32> %t1, %t2
;   %t3 = bitcast <8 x i1> %t4 to i8
;   %t5 = icmp ne i8 %t3, 0
