; Each item finds another value at `%b`, so that load becomes volatile, and is not kept once for the
; group. The load after the barrier stays plain.

declare void @ursa.barrier()
declare void @f(i32, i32)

define void @locked(ptr %a, ptr %b) {
  br label %spin
spin:
  %held = atomicrmw xchg ptr %a, i32 1 acquire
  %again = icmp ne i32 %held, 0
  br i1 %again, label %spin, label %locked
locked:
  %x = load i32, ptr %b
  call void @ursa.barrier()
  %y = load i32, ptr %b
  call void @f(i32 %x, i32 %y)
  ret void
}

; $ ursa-opt barriers after-waits --only 'load|barrier'
; @locked:
;   v0: i32 = load volatile Argument(8)
;   barrier b3
;   v1: i32 = load Argument(8)
