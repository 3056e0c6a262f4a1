; Two rows of 4 lanes. The index may wrap within a row, so the tile has a test and keeps the old
; address. In local memory it needs neither, and nor does an address that was linear under a guard.

define void @global(ptr %a, i32 %pitch, i64 %id) {
  %i = trunc i64 %id to i32
  %x = and i32 %i, 3
  %y = lshr i32 %i, 2
  %row = mul i32 %y, %pitch
  %index = add i32 %row, %x
  %wide = zext i32 %index to i64
  %p = getelementptr i32, ptr %a, i64 %wide
  store i32 0, ptr %p
  ret void
}

define void @local(ptr %local, i32 %n, i64 %id) {
  %i = trunc i64 %id to i32
  %index = add i32 %i, %n
  %wide = zext i32 %index to i64
  %p = getelementptr i32, ptr %local, i64 %wide
  store i32 0, ptr %p
  ret void
}

; $ ursa-opt tiles dead
; @global:
; b0:
;   v0: i32 = trunc Item
;   v1: i32 = and v0, 3
;   v2: i32 = lshr v0, 2
;   v3: i32 = mul v2, Argument(8)
;   v4: i32 = add v3, v1
;   v5: i64 = zext v4
;   v6: i64 = mul v5, 4
;   v7: ptr = ptradd Argument(0), v6
;   v8: i32 = pick(0) v0
;   v9: i32 = lshr v8, 2
;   v10: i32 = mul v9, Argument(8)
;   v11: i32 = add v10, 0
;   v12: i64 = zext v11
;   v13: i64 = mul v12, 4
;   v14: ptr = ptradd Argument(0), v13
;   v15: i1 = ule v11, -4
;   v16: i32 = pick(4) v0
;   v17: i32 = lshr v16, 2
;   v18: i32 = mul v17, Argument(8)
;   v19: i32 = add v18, 0
;   v20: i64 = zext v19
;   v21: i64 = mul v20, 4
;   v22: ptr = ptradd Argument(0), v21
;   v23: i1 = ule v19, -4
;   v24: i1 = and v15, v23
;   v25: ptr = tiled [(0, 0), (0, 4), (0, 8), (0, 12), (1, 0), (1, 4), (1, 8), (1, 12)] v14, v22, v24, v7
;   v26: void = store v25, 0
;   return
; @local:
; b0:
;   v0: i32 = trunc Item
;   v1: i32 = add v0, Argument(8)
;   v2: i32 = pick(0) v1
;   v3: i64 = zext v2
;   v4: i64 = mul v3, 4
;   v5: i32 = trunc v4
;   v6: i64 = sext v5
;   v7: ptr = ptradd Local, v6
;   v8: i64 = mul Lane, 4
;   v9: ptr = ptradd v7, v8
;   v10: void = store v9, 0
;   return
