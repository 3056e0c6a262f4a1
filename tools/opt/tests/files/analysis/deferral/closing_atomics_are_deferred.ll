; Nothing that follows the update can tell when it is made.

define void @after_a_store(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  %old = atomicrmw add ptr %b, i32 1 monotonic
  ret void
}

define void @in_a_loop(ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %old = atomicrmw add ptr %b, i32 1 monotonic
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @before_a_local_store(ptr %b, ptr %local) {
  %old = atomicrmw add ptr %b, i32 1 monotonic
  store i32 1, ptr %local
  ret void
}

; $ ursa-opt prepare deferral
; @after_a_store: defers add i32 monotonic
; @in_a_loop: defers add i32 monotonic
; @before_a_local_store: defers add i32 monotonic
