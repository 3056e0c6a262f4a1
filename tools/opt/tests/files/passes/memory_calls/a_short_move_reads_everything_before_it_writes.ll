; The two ranges may overlap, so all three words are loaded before the first is stored.

define void @move(ptr %a, ptr %b) {
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %a, ptr align 4 %b, i64 12, i1 false)
  ret void
}

; $ ursa-opt memory-calls dead
; @move:
; b0:
;   v0: i32 = load Argument(8)
;   v1: ptr = ptradd Argument(8), 4
;   v2: i32 = load v1
;   v3: ptr = ptradd Argument(8), 8
;   v4: i32 = load v3
;   v5: void = store Argument(0), v0
;   v6: ptr = ptradd Argument(0), 4
;   v7: void = store v6, v2
;   v8: ptr = ptradd Argument(0), 8
;   v9: void = store v8, v4
;   return
