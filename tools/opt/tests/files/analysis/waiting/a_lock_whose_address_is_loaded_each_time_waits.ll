; The address may be the same each time, so this is no scan.

define void @loaded(ptr %b) {
  br label %loop
loop:
  %lock = load ptr, ptr %b
  %got = atomicrmw xchg ptr %lock, i32 1 acquire
  %again = icmp ne i32 %got, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare waits
; @loaded: waits: true, spins at [b1], on local memory: false
