; Its lanes read it together, but the next chunk may find another value. So it takes 4 bytes of
; each.

declare void @ursa.barrier()

define void @crossing(ptr %a, ptr %b) {
  %x = load atomic i32, ptr %b monotonic, align 4
  call void @ursa.barrier()
  store i32 %x, ptr %a
  ret void
}

; $ ursa-opt --width 8 storage
; @crossing:
; b0:
;   v0: i32 = load Argument(8)  ; Variable, saved in Slot(0)
;   barrier b1
; b1:
;   v1: void = store Argument(0), v0
;   return
; bytes for each chunk: 4
