; The lanes' copies of an element lie side by side, so the load's address has a stride of 4 and
; needs no gather. The 8 copies take 2,048 bytes.

define void @array(ptr %a, i64 %n, i64 %id) {
  %i = trunc i64 %id to i32
  %p = alloca [64 x i32], align 4
  store i32 %i, ptr %p
  %q = getelementptr i32, ptr %p, i64 %n
  %x = load i32, ptr %q
  store i32 %x, ptr %a
  ret void
}

; $ ursa-opt private dead shapes
; @array:
; b0:
;   v0: i32 = trunc Item  ; stride 1
;   v1: i64 = mul Lane, 4  ; stride 4
;   v2: ptr = ptradd Private(0), v1  ; stride 4
;   v3: void = store v2, v0
;   v4: i64 = mul Argument(8), 4  ; uniform
;   v5: i64 = mul Lane, 4  ; stride 4
;   v6: ptr = ptradd Private(0), v5  ; stride 4
;   v7: i64 = mul v4, 8  ; uniform
;   v8: ptr = ptradd v6, v7  ; stride 4
;   v9: i32 = load v8  ; varying
;   v10: void = store Argument(0), v9
;   return

; $ ursa-opt --width 8 storage --only bytes
; @array: bytes for each chunk: 2048
