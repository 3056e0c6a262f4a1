; The item moves the counter on itself.

define void @counter(ptr %a) {
  br label %loop
loop:
  %got = atomicrmw add ptr %a, i32 1 monotonic
  %again = icmp ne i32 %got, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare waits
; @counter: waits: false, spins at [], on local memory: false
