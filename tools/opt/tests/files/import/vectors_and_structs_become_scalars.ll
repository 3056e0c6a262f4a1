; A shuffle or a member costs nothing. Of the fast-math flags, only `afn` is kept.

define void @vector(ptr %a, ptr %b) {
  %v = load <3 x float>, ptr %b, align 16
  %w = fmul fast <3 x float> %v, splat (float 2.0)
  %s = shufflevector <3 x float> %w, <3 x float> poison, <2 x i32> <i32 2, i32 poison>
  store <2 x float> %s, ptr %a
  ret void
}

define void @struct(ptr %a, i16 %x) {
  %s = insertvalue { i8, [2 x i8], <{ i8, i16 }> } { i8 1, [2 x i8] c"a\0A", <{ i8, i16 }> zeroinitializer }, i16 %x, 2, 1
  %t = extractvalue { i8, [2 x i8], <{ i8, i16 }> } %s, 1, 1
  store i8 %t, ptr %a
  store { i8, [2 x i8], <{ i8, i16 }> } %s, ptr %a
  ret void
}

define void @pointers(ptr %a, ptr %b) {
  %indices = load <2 x i64>, ptr %b
  %both = getelementptr i32, ptr %a, <2 x i64> %indices
  store <2 x ptr> %both, ptr %b
  ret void
}

; $ ursa-opt dead
; @vector:
; b0:
;   v0: ptr = ptradd Argument(8), 8
;   v1: float = load Argument(8)
;   v2: float = load v0
;   v3: float = fmul afn v1, 2.000000e+00
;   v4: float = fmul afn v2, 2.000000e+00
;   v5: ptr = ptradd Argument(0), 4
;   v6: void = store Argument(0), v4
;   v7: void = store v5, v3
;   return
; @struct:
; b0:
;   v0: void = store Argument(0), 10
;   v1: void = store Argument(0), 1
;   v2: ptr = ptradd Argument(0), 1
;   v3: void = store v2, 97
;   v4: ptr = ptradd Argument(0), 2
;   v5: void = store v4, 10
;   v6: ptr = ptradd Argument(0), 3
;   v7: void = store v6, 0
;   v8: ptr = ptradd Argument(0), 4
;   v9: void = store v8, Argument(8)
;   return
; @pointers:
; b0:
;   v0: ptr = ptradd Argument(8), 8
;   v1: i64 = load Argument(8)
;   v2: i64 = load v0
;   v3: i64 = mul v1, 4
;   v4: ptr = ptradd Argument(0), v3
;   v5: i64 = mul v2, 4
;   v6: ptr = ptradd Argument(0), v5
;   v7: ptr = ptradd Argument(8), 8
;   v8: void = store Argument(8), v4
;   v9: void = store v7, v6
;   return
