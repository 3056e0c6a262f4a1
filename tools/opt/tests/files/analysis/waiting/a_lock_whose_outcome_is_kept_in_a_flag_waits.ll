; The exit depends on the exchange through a branch alone.

define void @flag(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  br label %loop
loop:
  %got = atomicrmw xchg ptr %a, i32 1 acquire
  %test = icmp eq i32 %got, 0
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  %again = phi i1 [ false, %then ], [ true, %loop ]
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare waits
; @flag: waits: true, spins at [b1], on local memory: false
