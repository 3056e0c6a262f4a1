; Constants scale or turn the stride. A factor that is known only at run time, or a type wider than
; a stride, leaves none.

define void @arithmetic(i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %triple = mul i32 %i, 3
  %back = sub i32 %m, %i
  %not = xor i32 %i, -1
  %scaled = mul i32 %i, %m
  %huge = zext i64 %id to i128
  ret void
}

; $ ursa-opt shapes
; @arithmetic:
; b0:
;   v0: i32 = trunc Item  ; stride 1
;   v1: i32 = mul v0, 3  ; stride 3
;   v2: i32 = sub Argument(0), v0  ; stride -1
;   v3: i32 = xor v0, -1  ; stride -1
;   v4: i32 = mul v0, Argument(0)  ; varying
;   v5: i128 = zext Item  ; varying
;   return
