; The product has overflowed if it differs from the exact one.

define void @overflow(ptr %a, i64 %n, i64 %id) {
  %r = call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %id, i64 %n)
  %overflows = extractvalue { i64, i1 } %r, 1
  store i1 %overflows, ptr %a
  ret void
}

; $ ursa-opt dead
; @overflow:
; b0:
;   v0: i128 = zext Item
;   v1: i128 = zext Argument(8)
;   v2: i128 = mul v0, v1
;   v3: i64 = mul Item, Argument(8)
;   v4: i128 = zext v3
;   v5: i1 = ne v2, v4
;   v6: void = store Argument(0), v5
;   return
