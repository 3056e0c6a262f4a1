; The item undoes its own step, so this counter does not move on.

define void @semaphore(ptr %a) {
  br label %loop
loop:
  %got = atomicrmw add ptr %a, i32 1 acquire
  %test = icmp ne i32 %got, 0
  br i1 %test, label %then, label %after
then:
  %x = atomicrmw sub ptr %a, i32 1 monotonic
  br label %after
after:
  %again = icmp ne i32 %got, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare waits
; @semaphore: waits: true, spins at [b1], on local memory: false
