; Only the store of 1 qualifies: `%b` is read, and local memory is used again by the next group. With a
; fence, another thread might be told of a store that it cannot see yet.

define void @stores(ptr %a, ptr %b, ptr %local) {
  %x = load i32, ptr %b
  store i32 1, ptr %a
  store i32 2, ptr %b
  store i32 %x, ptr %local
  ret void
}

define void @fenced(ptr %a) {
  store i32 1, ptr %a
  fence release
  ret void
}

; $ ursa-opt streaming --only store
; @stores:
;   v0: void = store Argument(0), 1  ; output
;   v1: void = store Argument(8), 2
;   v2: void = store Local, v3
; @fenced: v0: void = store Argument(0), 1
