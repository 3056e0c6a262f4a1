; With `nsw`, the 1 joins the constant as 12 more bytes. Without it the sum stays one term.

define void @no_wrap(ptr %a, i32 %m) {
  %next = add nsw i32 %m, 1
  %p = getelementptr [3 x i32], ptr %a, i32 %next, i64 2
  store i32 0, ptr %p
  ret void
}

define void @may_wrap(ptr %a, i32 %m) {
  %next = add i32 %m, 1
  %p = getelementptr [3 x i32], ptr %a, i32 %next, i64 2
  store i32 0, ptr %p
  ret void
}

; $ ursa-opt addresses --only '= add|store'
; @no_wrap:
;   v0: i32 = add Argument(8), 1
;   v1: void = store v2, 0  ; Argument(0) + [12 * sext Argument(8)] + 20
; @may_wrap:
;   v0: i32 = add Argument(8), 1
;   v1: void = store v2, 0  ; Argument(0) + [12 * sext v0] + 8
