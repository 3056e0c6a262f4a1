; The first load is live through the arm that does not use it. The second dies there.

define void @two_loads(ptr %a, ptr %b, i32 %m) {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %test = icmp eq i32 %m, 0
  br i1 %test, label %then, label %after
then:
  store i32 %y, ptr %a
  br label %after
after:
  store i32 %x, ptr %b
  ret void
}

; $ ursa-opt dead liveness
; @two_loads:
; b0:
;   v0: i32 = load Argument(0)
;   v1: i32 = load Argument(8)
;   v2: i1 = eq Argument(16), 0
;   if v2 b1 else b2
; b1:
;   v3: void = store Argument(0), v1
;   jump b2
; b2:
;   v4: void = store Argument(8), v0
;   return
; b0: live []
; b1: live [v0, v1]
; b2: live [v0]
