; Each item stores its operand in the input array, and after a barrier loads the sum from the output
; array.

declare i32 @ursa.group.reduce.add.i32(i32)

define void @reduce(ptr %a, i32 %m) {
  %sum = call i32 @ursa.group.reduce.add.i32(i32 %m)
  store i32 %sum, ptr %a
  ret void
}

; $ ursa-opt barriers dead
; @reduce:
; b0:
;   v0: i64 = mul Item, 4
;   v1: ptr = ptradd Exchange(Input), v0
;   v2: void = store v1, Argument(8)
;   barrier b1
; b1:
;   v3: i32 = load Exchange(Output)
;   v4: void = store Argument(0), v3
;   return
