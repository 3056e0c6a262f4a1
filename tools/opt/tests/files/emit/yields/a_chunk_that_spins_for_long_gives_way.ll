; It counts down 1,024 iterations at first and 16 in each later pass, where a switch finds the place
; at which it stopped.

define void @poll(ptr %a) {
  br label %spin
spin:
  %flag = load atomic i32, ptr %a acquire, align 4
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  ret void
}

; $ ursa-opt emit --only 'store i32 (1024|16),|, -1$|switch|load atomic'
; @poll:
;   store i32 1024, ptr %t0, align 1
;   %t1 = load atomic i32, ptr %t2 acquire, align 4
;   %t3 = add i32 %t4, -1
;   store i32 16, ptr %t0, align 1
;   switch i32 %t5, label %b19 [ i32 0, label %b19 i32 1, label %b13 ]
