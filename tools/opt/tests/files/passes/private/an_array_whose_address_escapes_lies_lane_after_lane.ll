; Other code expects the elements to be neighbours, so each lane's address is 256 bytes after the
; one before.

declare void @f(ptr)

define void @passed(ptr %a, i64 %n) {
  %p = alloca [64 x i32], align 4
  call void @f(ptr %p)
  %q = getelementptr i32, ptr %p, i64 %n
  %x = load i32, ptr %q
  store i32 %x, ptr %a
  ret void
}

define void @stored(ptr %a, ptr %b, i64 %n) {
  %p = alloca [64 x i32], align 4
  store ptr %p, ptr %b
  %q = getelementptr i32, ptr %p, i64 %n
  %x = load i32, ptr %q
  store i32 %x, ptr %a
  ret void
}

; $ ursa-opt private dead shapes
; @passed:
; b0:
;   v0: i64 = mul Lane, 256  ; stride 256
;   v1: ptr = ptradd Private(0), v0  ; stride 256
;   v2: void = call @"f" v1
;   v3: i64 = mul Argument(8), 4  ; uniform
;   v4: ptr = ptradd v1, v3  ; stride 256
;   v5: i32 = load v4  ; varying
;   v6: void = store Argument(0), v5
;   return
; @stored:
; b0:
;   v0: i64 = mul Lane, 256  ; stride 256
;   v1: ptr = ptradd Private(0), v0  ; stride 256
;   v2: void = store Argument(8), v1
;   v3: i64 = mul Argument(16), 4  ; uniform
;   v4: ptr = ptradd v1, v3  ; stride 256
;   v5: i32 = load v4  ; varying
;   v6: void = store Argument(0), v5
;   return

; $ ursa-opt --width 8 storage --only bytes
; @passed: bytes for each chunk: 2048
; @stored: bytes for each chunk: 2048
