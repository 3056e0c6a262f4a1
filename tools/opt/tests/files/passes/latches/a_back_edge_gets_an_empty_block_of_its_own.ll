; The loop goes round through a new block that only jumps, in which the emitter gathers the lanes
; that go on.

define void @count(i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt latches
; @count:
; b0:
;   jump b1
; b1:
;   v0: i64 = phi [b0, b3] 0, v1
;   v1: i64 = add v0, 1
;   v2: i1 = ult v1, Argument(0)
;   if v2 b3 else b2
; b2:
;   return
; b3:
;   jump b1
