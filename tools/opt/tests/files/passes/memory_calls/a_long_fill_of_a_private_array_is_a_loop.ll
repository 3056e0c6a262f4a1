; The call becomes a loop that stores whole elements, each 0x01010101. A call would let the address
; escape, and the array could not be interleaved.

define void @fill(ptr %a, i64 %n) {
  %p = alloca [64 x i32], align 4
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 1, i64 256, i1 false)
  %q = getelementptr i32, ptr %p, i64 %n
  %x = load i32, ptr %q
  store i32 %x, ptr %a
  ret void
}

; $ ursa-opt memory-calls dead
; @fill:
; b0:
;   v0: ptr = alloca { bytes: 256, align: 4 }
;   jump b1
; b1:
;   v1: i64 = phi [b0, b1] 0, v2
;   v3: ptr = ptradd v0, v1
;   v4: void = store v3, 16843009
;   v2: i64 = add v1, 4
;   v5: i1 = ult v2, 256
;   if v5 b1 else b2
; b2:
;   v6: i64 = mul Argument(8), 4
;   v7: ptr = ptradd v0, v6
;   v8: i32 = load v7
;   v9: void = store Argument(0), v8
;   return
