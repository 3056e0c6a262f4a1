; Each of the last four is linear unless the chunk holds a wrap, a multiple of `%m` or the bound.

define void @guarded(i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %sum = add i32 %i, %m
  %wide = sext i32 %sum to i64
  %column = urem i32 %i, %m
  %row = udiv i32 %i, %m
  %clamped = call i32 @llvm.smin.i32(i32 %i, i32 %m)
  ret void
}

; $ ursa-opt shapes
; @guarded:
; b0:
;   v0: i32 = trunc Item  ; stride 1
;   v1: i32 = add v0, Argument(0)  ; stride 1
;   v2: i64 = sext v1  ; stride 1, guarded
;   v3: i32 = urem v0, Argument(0)  ; stride 1, guarded
;   v4: i32 = udiv v0, Argument(0)  ; stride 0, guarded
;   v5: i32 = smin v0, Argument(0)  ; stride 1, guarded
;   return
