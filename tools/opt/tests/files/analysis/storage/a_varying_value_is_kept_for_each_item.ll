; Each of the 8 lanes has its own, in 32 bytes of the chunk.

declare void @ursa.barrier()

define void @crossing(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  call void @ursa.barrier()
  store i32 %x, ptr %a
  ret void
}

; $ ursa-opt --width 8 storage
; @crossing:
; b0:
;   v0: i64 = mul Item, 4  ; OnDemand
;   v1: ptr = ptradd Argument(0), v0  ; OnDemand
;   v2: i32 = load v1  ; Variable, saved in Slot(0)
;   barrier b1
; b1:
;   v3: void = store Argument(0), v2
;   return
; bytes for each chunk: 32
