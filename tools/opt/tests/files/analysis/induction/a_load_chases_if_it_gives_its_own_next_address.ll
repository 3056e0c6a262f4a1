; No prefetch or reordering can get ahead of a walk down a list.

define void @list(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %node = phi ptr [ %a, %entry ], [ %link, %loop ]
  %link = load ptr, ptr %node
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt induction --only load
; @list: v0: ptr = load v1  ; step unknown, repeated: false, chases: true
