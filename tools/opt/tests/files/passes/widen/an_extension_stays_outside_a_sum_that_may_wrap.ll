; The promise is of the other signedness, so the extension stays last and needs its guard.

define void @signed(ptr %a, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %sum = add nuw i32 %i, %m
  %wide = sext i32 %sum to i64
  store i64 %wide, ptr %a
  ret void
}

define void @unsigned(ptr %a, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %sum = add nsw i32 %i, %m
  %wide = zext i32 %sum to i64
  store i64 %wide, ptr %a
  ret void
}

; $ ursa-opt widen dead shapes
; @signed:
; b0:
;   v0: i32 = trunc Item  ; stride 1
;   v1: i32 = add v0, Argument(8)  ; stride 1
;   v2: i64 = sext v1  ; stride 1, guarded
;   v3: void = store Argument(0), v2
;   return
; @unsigned:
; b0:
;   v0: i32 = trunc Item  ; stride 1
;   v1: i32 = add v0, Argument(8)  ; stride 1
;   v2: i64 = zext v1  ; stride 1, guarded
;   v3: void = store Argument(0), v2
;   return
