; Unrolled, the chain needs no moves. Hot code only notes that tuning would gain.

define void @chain(ptr %a, i64 %n, i64 %id) {
entry:
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ %i, %entry ], [ %new, %loop ]
  %y = phi i32 [ 1, %entry ], [ %x, %loop ]
  %z = phi i32 [ 2, %entry ], [ %y, %loop ]
  %w = phi i32 [ 3, %entry ], [ %z, %loop ]
  %new = xor i32 %x, %w
  store i32 %new, ptr %own
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt --width 8 summary
; @chain: width 8 (Forced)

; $ ursa-opt --width 8 emit --only ', !llvm.loop'
; @chain:

; $ ursa-opt --width 8 --tier tuned emit --only ', !llvm.loop'
; @chain: br label %b22, !llvm.loop !2
