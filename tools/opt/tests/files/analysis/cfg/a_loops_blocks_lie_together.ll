; The exit is written, and branched to, before the rest of the loop, yet comes after it: lanes that
; have left wait there for the others.

define void @early_exit(i32 %m) {
  br label %loop
loop:
  %stop = icmp eq i32 %m, 0
  br i1 %stop, label %exit, label %body
exit:
  br label %end
body:
  br label %loop
end:
  ret void
}

; $ ursa-opt
; @early_exit:
; b0:
;   jump b1
; b1:
;   v0: i1 = eq Argument(0), 0
;   if v0 b2 else b4
; b2:
;   jump b3
; b3:
;   return
; b4:
;   jump b1

; $ ursa-opt cfg
; @early_exit:
; b0: to [b1], under b0, in loops []
; b1: to [b2, b4], under b0, in loops [b1]
; b4: to [b1], under b1, in loops [b1]
; b2: to [b3], under b1, in loops []
; b3: to [], under b2, in loops []
