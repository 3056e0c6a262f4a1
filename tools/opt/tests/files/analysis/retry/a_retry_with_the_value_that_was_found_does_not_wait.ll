; The swap fails only when another item has got through, so the loop needs no help to end.

define void @carried(ptr %a, i64 %id) {
entry:
  %i = trunc i64 %id to i32
  br label %loop
loop:
  %old = phi i32 [ 0, %entry ], [ %found, %loop ]
  %pair = cmpxchg ptr %a, i32 %old, i32 %i acquire monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %again = icmp ne i32 %found, %old
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @reloaded(ptr %a, i64 %id) {
  %i = trunc i64 %id to i32
  br label %loop
loop:
  %seen = load atomic i32, ptr %a monotonic, align 4
  %pair = cmpxchg ptr %a, i32 %seen, i32 %i acquire monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %again = icmp ne i32 %found, %seen
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare waits
; @carried: waits: false, spins at [], on local memory: false
; @reloaded: waits: false, spins at [], on local memory: false
