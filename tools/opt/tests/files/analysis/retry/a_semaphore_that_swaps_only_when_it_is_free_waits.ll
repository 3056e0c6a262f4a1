; The loop can go round without trying a swap.

define void @semaphore(ptr %a, i64 %id) {
  %i = trunc i64 %id to i32
  br label %loop
loop:
  %seen = load atomic i32, ptr %a monotonic, align 4
  %test = icmp sgt i32 %seen, 0
  br i1 %test, label %then, label %after
then:
  %pair = cmpxchg ptr %a, i32 %seen, i32 %i acquire monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %failed = icmp ne i32 %found, %seen
  br label %after
after:
  %again = phi i1 [ %failed, %then ], [ true, %loop ]
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare waits
; @semaphore: waits: true, spins at [b1], on local memory: false
