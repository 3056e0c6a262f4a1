; The sum is made where it is used, so nothing is saved across the barrier.

declare void @ursa.barrier()

define void @crossing(ptr %a, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %x = add i32 %i, %m
  call void @ursa.barrier()
  store i32 %x, ptr %a
  ret void
}

; $ ursa-opt --width 8 storage
; @crossing:
; b0:
;   v0: i32 = trunc Item  ; OnDemand
;   v1: i32 = add v0, Argument(8)  ; OnDemand
;   barrier b1
; b1:
;   v2: void = store Argument(0), v1
;   return
; bytes for each chunk: 0
