; Only the items that came to the barrier may run the region behind it.

declare void @ursa.barrier()

define void @ragged(i64 %n, i64 %id) {
  %test = icmp ult i64 %id, %n
  br i1 %test, label %then, label %after
then:
  call void @ursa.barrier()
  br label %after
after:
  ret void
}

; $ ursa-opt --width 8 regions
; @ragged:
; region 0: [b0, b1, b2], loops [], exits [return, b3], gates []
; region 1: [b3, b2], loops [], exits [return], gates []
; records survivors: true
