; Items that differed at the test would wait at different barriers, which no valid kernel does.

declare void @ursa.barrier()

define void @arms(ptr %a, i64 %n, i64 %id) {
entry:
  %own = getelementptr i64, ptr %a, i64 %id
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %latch ]
  %gap = load i64, ptr %own
  %test = icmp eq i64 %gap, 1
  br i1 %test, label %pairs, label %runs
pairs:
  call void @ursa.barrier()
  br label %latch
runs:
  store i64 %k, ptr %own
  call void @ursa.barrier()
  br label %latch
latch:
  call void @ursa.barrier()
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt --width 8 summary
; @arms: width 8 (Forced)
