; Every item loads the same, so it crosses the barrier in no bytes of any chunk.

declare void @ursa.barrier()

define void @crossing(ptr %a, ptr %b) {
  %x = load i32, ptr %b
  call void @ursa.barrier()
  store i32 %x, ptr %a
  ret void
}

; $ ursa-opt --width 8 storage
; @crossing:
; b0:
;   v0: i32 = load Argument(8)  ; Variable, saved in Once(0)
;   barrier b1
; b1:
;   v1: void = store Argument(0), v0
;   return
; bytes for each chunk: 0
