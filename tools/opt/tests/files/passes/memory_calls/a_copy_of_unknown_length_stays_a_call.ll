; The C library copies best. The call is of `memmove`, since kernels pass ranges that overlap.

define void @copy(ptr %a, ptr %b, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 %n, i1 false)
  ret void
}

; $ ursa-opt memory-calls dead
; @copy:
; b0:
;   v0: void = call @llvm.memmove Argument(0), Argument(8), Argument(16), 0
;   return
