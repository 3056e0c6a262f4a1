; The second region starts in the middle of the loop. It has the blocks up to the back edge twice,
; so that it enters the loop only by its header.

declare void @ursa.barrier()

define void @sometimes(i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %latch ]
  %test = icmp eq i64 %k, 3
  br i1 %test, label %then, label %after
then:
  call void @ursa.barrier()
  br label %after
after:
  br label %latch
latch:
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare
; @sometimes:
; b0:
;   jump b1
; b1:
;   v0: i64 = phi [b0, b7] 0, v1
;   v2: i1 = eq v0, 3
;   if v2 b2 else b3
; b2:
;   barrier b6
; b3:
;   jump b4
; b4:
;   v1: i64 = add v0, 1
;   v3: i1 = ult v1, Argument(0)
;   if v3 b7 else b5
; b5:
;   return
; b6:
;   jump b3
; b7:
;   jump b1

; $ ursa-opt --width 8 regions
; @sometimes:
; region 0: [b0, b1, b3, b4, b7, b2, b5], loops [b1], exits [return, b6], gates []
; region 1: [b6, b3, b4, b7, b1, b3, b4, b7, b2, b5], loops [b1], exits [return, b6], gates []
; records survivors: false
