; Beside `i32`s an `i64` is stored as two pieces with a stride of 4. Beside an `i16`, the `i32` is
; loaded as two pieces with a stride of 2.

define void @wider(ptr %a, i64 %n, i64 %id) {
  %p = alloca [64 x i32], align 4
  store i64 %id, ptr %p, align 4
  %q = getelementptr i32, ptr %p, i64 %n
  %x = load i32, ptr %q
  store i32 %x, ptr %a
  ret void
}

define void @narrower(ptr %a, i64 %n) {
  %p = alloca [64 x i32], align 4
  store i16 1, ptr %p, align 4
  %q = getelementptr i32, ptr %p, i64 %n
  %x = load i32, ptr %q
  store i32 %x, ptr %a
  ret void
}

; $ ursa-opt private dead shapes --only 'Lane|load|store'
; @wider:
;   v0: i64 = mul Lane, 4  ; stride 4
;   v1: void = store v2, v3
;   v4: void = store v5, v6
;   v7: i64 = mul Lane, 4  ; stride 4
;   v8: i32 = load v9  ; varying
;   v10: void = store Argument(0), v8
; @narrower:
;   v0: i64 = mul Lane, 2  ; stride 2
;   v1: void = store v2, 1
;   v3: i64 = mul Lane, 2  ; stride 2
;   v4: i16 = load v5  ; varying
;   v6: i16 = load v7  ; varying
;   v8: void = store Argument(0), v9

; $ ursa-opt --width 8 storage --only bytes
; @wider: bytes for each chunk: 2048
; @narrower: bytes for each chunk: 2048
