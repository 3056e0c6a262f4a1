; The lanes of a chunk share one loop counter, so even a forced width gives way.

declare void @ursa.barrier()

define void @drift(i64 %n, i64 %id) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %latch ]
  %test = icmp eq i64 %k, %id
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

; $ ursa-opt --width 8 summary
; @drift: width 1 (DriftingBarrier)
