; The first value is dead before the region that makes the third, which takes its slot.

declare void @ursa.barrier()

define void @relay(ptr %a, i64 %id) {
  %p = getelementptr i32, ptr %a, i64 %id
  %first = load i32, ptr %p
  call void @ursa.barrier()
  %second = mul i32 %first, %first
  call void @ursa.barrier()
  %third = mul i32 %second, %second
  call void @ursa.barrier()
  store i32 %third, ptr %p
  ret void
}

; $ ursa-opt --width 8 storage --only 'saved|bytes'
; @relay:
;   v0: i32 = load v1  ; Variable, saved in Slot(0)
;   v2: i32 = mul v0, v0  ; Variable, saved in Slot(32)
;   v3: i32 = mul v2, v2  ; Variable, saved in Slot(0)
; bytes for each chunk: 64
