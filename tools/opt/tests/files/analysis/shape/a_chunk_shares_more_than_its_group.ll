; The quotient by 8 is the same in a chunk of 8, but not in a whole group. What `%b` holds is the
; same in both.

define void @shared(ptr %b, i64 %id) {
  %chunk = lshr i64 %id, 3
  %x = load i32, ptr %b
  ret void
}

; $ ursa-opt shapes --only 'lshr|load'
; @shared:
;   v0: i64 = lshr Item, 3  ; uniform
;   v1: i32 = load Argument(0)  ; uniform

; $ ursa-opt group-shapes --only 'lshr|load'
; @shared:
;   v0: i64 = lshr Item, 3  ; varying
;   v1: i32 = load Argument(0)  ; uniform
