; Another item of the group may be the one to set the flag. The chunk gives way at the back edge,
; and keeps what it loaded before the loop.

define void @poll(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  br label %spin
spin:
  %flag = load atomic i32, ptr %b acquire, align 4
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  store i32 %x, ptr %b
  ret void
}

; $ ursa-opt yields
; @poll:
; b0:
;   v0: i64 = mul Item, 4
;   v1: ptr = ptradd Argument(0), v0
;   v2: i32 = load v1
;   jump b1
; b1:
;   v3: i32 = load Argument(8)
;   v4: i1 = eq v3, 0
;   if v4 b3 else b2
; b2:
;   v5: void = store Argument(8), v2
;   return
; b3:
;   jump b1
; region 0: gives way at [b3 keeping [v2]]
