; The sum is made in 64 bits, and so is linear with no guard.

define void @signed(ptr %a, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %sum = add nsw i32 %i, %m
  %wide = sext i32 %sum to i64
  store i64 %wide, ptr %a
  ret void
}

define void @unsigned(ptr %a, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %sum = add nuw i32 %i, %m
  %wide = zext i32 %sum to i64
  store i64 %wide, ptr %a
  ret void
}

; $ ursa-opt widen dead shapes
; @signed:
; b0:
;   v0: i32 = trunc Item  ; stride 1
;   v1: i64 = sext v0  ; stride 1
;   v2: i64 = sext Argument(8)  ; uniform
;   v3: i64 = add v1, v2  ; stride 1
;   v4: void = store Argument(0), v3
;   return
; @unsigned:
; b0:
;   v0: i32 = trunc Item  ; stride 1
;   v1: i64 = zext v0  ; stride 1
;   v2: i64 = zext Argument(8)  ; uniform
;   v3: i64 = add v1, v2  ; stride 1
;   v4: void = store Argument(0), v3
;   return
