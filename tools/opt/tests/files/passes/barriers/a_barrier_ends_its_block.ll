; Regions are made of whole blocks, so the two stores come to lie in different ones.

declare void @ursa.barrier()

define void @two_stores(ptr %a) {
  store i32 1, ptr %a
  call void @ursa.barrier()
  store i32 2, ptr %a
  ret void
}

; $ ursa-opt barriers
; @two_stores:
; b0:
;   v0: void = store Argument(0), 1
;   barrier b1
; b1:
;   v1: void = store Argument(0), 2
;   return
