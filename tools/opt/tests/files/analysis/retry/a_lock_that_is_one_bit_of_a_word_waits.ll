; The swap expects the bit to be clear, which is not what was found.

define void @reloaded(ptr %a, i64 %id) {
  %i = trunc i64 %id to i32
  br label %loop
loop:
  %seen = load atomic i32, ptr %a monotonic, align 4
  %free = and i32 %seen, -2
  %pair = cmpxchg ptr %a, i32 %free, i32 %i acquire monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %again = icmp ne i32 %found, %free
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @carried(ptr %a, i64 %id) {
entry:
  %i = trunc i64 %id to i32
  br label %loop
loop:
  %old = phi i32 [ 0, %entry ], [ %found, %loop ]
  %free = and i32 %old, -2
  %pair = cmpxchg ptr %a, i32 %free, i32 %i acquire monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %again = icmp ne i32 %found, %free
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare waits
; @reloaded: waits: true, spins at [b1], on local memory: false
; @carried: waits: true, spins at [b1], on local memory: false
