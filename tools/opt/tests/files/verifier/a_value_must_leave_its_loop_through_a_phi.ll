; Lanes leave at different times, and the phi is where each keeps its own last value.

define void @escape(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  store i64 %next, ptr %a
  ret void
}

; $ ursa-opt
; @escape: error: v0 leaves its loop without a phi
; [exit status 1]
