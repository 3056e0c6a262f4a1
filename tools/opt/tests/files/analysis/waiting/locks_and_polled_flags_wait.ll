; Only another item can end any of these loops.

define void @swap(ptr %a, i64 %id) {
  %i = trunc i64 %id to i32
  br label %loop
loop:
  %pair = cmpxchg ptr %a, i32 0, i32 %i acquire monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %again = icmp ne i32 %found, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @exchange(ptr %a) {
  br label %loop
loop:
  %got = atomicrmw xchg ptr %a, i32 1 acquire
  %again = icmp ne i32 %got, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @add_zero(ptr %a) {
  br label %loop
loop:
  %got = atomicrmw add ptr %a, i32 0 acquire
  %again = icmp ne i32 %got, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @volatile(ptr %a) {
  br label %loop
loop:
  %got = load volatile i32, ptr %a
  %again = icmp ne i32 %got, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare waits
; @swap: waits: true, spins at [b1], on local memory: false
; @exchange: waits: true, spins at [b1], on local memory: false
; @add_zero: waits: true, spins at [b1], on local memory: false
; @volatile: waits: true, spins at [b1], on local memory: false
