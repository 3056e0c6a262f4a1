; The second region ends at its own entry or returns. All items do the same, so no survivors are
; recorded.

declare void @ursa.barrier()

define void @loop(i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @ursa.barrier()
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare
; @loop:
; b0:
;   jump b1
; b1:
;   v0: i64 = phi [b0, b4] 0, v1
;   barrier b3
; b2:
;   return
; b3:
;   v1: i64 = add v0, 1
;   v2: i1 = ult v1, Argument(0)
;   if v2 b4 else b2
; b4:
;   jump b1

; $ ursa-opt --width 8 regions
; @loop:
; region 0: [b0, b1], loops [], exits [b3], gates []
; region 1: [b3, b4, b1, b2], loops [], exits [return, b3], gates []
; records survivors: false
