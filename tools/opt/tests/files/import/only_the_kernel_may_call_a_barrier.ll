; A function that is not inlined runs lane by lane, and cannot wait for the group.

declare void @ursa.barrier()

define internal void @outlined() {
  call void @ursa.barrier()
  ret void
}

define void @kernel() {
  call void @outlined()
  ret void
}

; $ ursa-opt dead
; @kernel: error: a function that is not inlined uses ursa.barrier
; [exit status 1]
