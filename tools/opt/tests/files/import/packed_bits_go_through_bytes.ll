; Memory holds such a vector as one integer, lowest element first. Zeros fill its last byte.

define void @load(ptr %a, ptr %b) {
  %bits = load <24 x i1>, ptr %b
  %bit = extractelement <24 x i1> %bits, i32 17
  store i1 %bit, ptr %a
  ret void
}

define void @store(ptr %a, i5 %x, i5 %y) {
  %one = insertelement <2 x i5> poison, i5 %x, i32 0
  %two = insertelement <2 x i5> %one, i5 %y, i32 1
  store <2 x i5> %two, ptr %a
  ret void
}

; $ ursa-opt dead
; @load:
; b0:
;   v0: ptr = ptradd Argument(8), 2
;   v1: i8 = load v0
;   v2: i8 = lshr v1, 1
;   v3: i1 = trunc v2
;   v4: void = store Argument(0), v3
;   return
; @store:
; b0:
;   v0: ptr = ptradd Argument(0), 1
;   v1: i8 = zext Argument(8)
;   v2: i8 = zext Argument(16)
;   v3: i8 = shl v2, 5
;   v4: i8 = or v1, v3
;   v5: i5 = lshr Argument(16), 3
;   v6: i8 = zext v5
;   v7: void = store Argument(0), v4
;   v8: void = store v0, v6
;   return
