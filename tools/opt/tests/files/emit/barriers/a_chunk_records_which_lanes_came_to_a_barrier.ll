; Some items return first. The mask goes into the state as bytes, and the second region widens it
; again as its own.

declare void @ursa.barrier()

define void @ragged(ptr %a, i64 %n, i64 %id) {
  %test = icmp ult i64 %id, %n
  br i1 %test, label %then, label %after
then:
  call void @ursa.barrier()
  store i32 1, ptr %a
  br label %after
after:
  ret void
}

; $ ursa-opt --width 8 emit --only '<8 x i8>'
; @ragged:
;   %t0 = trunc <8 x i32> %t1 to <8 x i8>
;   store <8 x i8> %t0, ptr %t2, align 1
;   %t3 = load <8 x i8>, ptr %t4, align 1
;   %t5 = sext <8 x i8> %t3 to <8 x i32>
