; The pointer could be of any space, so it is compared with the bounds of the thread's own memory.

declare i32 @ursa.address_space(ptr)

define void @loaded(ptr %a, ptr %b) {
  %p = load ptr, ptr %a
  %space = call i32 @ursa.address_space(ptr %p)
  store i32 %space, ptr %b
  ret void
}

; $ ursa-opt address-space dead
; @loaded:
; b0:
;   v0: ptr = load Argument(0)
;   v1: i64 = ptrtoint v0
;   v2: i64 = ptrtoint Local
;   v3: i64 = sub v1, v2
;   v4: i1 = ule v3, Frame(ScratchBytes)
;   v5: i32 = select v4, 0, 1
;   v6: i1 = ule v3, Frame(LocalBytes)
;   v7: i32 = select v6, 3, v5
;   v8: void = store Argument(8), v7
;   return
