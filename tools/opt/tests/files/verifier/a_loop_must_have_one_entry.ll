; A schedule needs a header, at which the lanes of an iteration meet.

define void @two_entries(i32 %m) {
  %test = icmp eq i32 %m, 0
  br i1 %test, label %left, label %right
left:
  br label %right
right:
  br i1 %test, label %left, label %exit
exit:
  ret void
}

; $ ursa-opt
; @two_entries: error: its control flow is irreducible
; [exit status 1]
