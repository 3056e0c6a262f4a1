; Most chunks span the end of a row of 20, and few that of a row of 1001. The split address keeps its stride.

define void @short_rows(ptr %a, i64 %id) {
  %i = trunc i64 %id to i32
  %column = urem i32 %i, 20
  %p = getelementptr i32, ptr %a, i32 %column
  store i32 1, ptr %p
  ret void
}

define void @long_rows(ptr %a, i64 %id) {
  %i = trunc i64 %id to i32
  %column = urem i32 %i, 1001
  %p = getelementptr i32, ptr %a, i32 %column
  store i32 1, ptr %p
  ret void
}

; $ ursa-opt --width 8 indexed dead shapes --only ': ptr'
; @short_rows: v0: ptr = indexed { lane_stride: 0, scale: 4, signed: true } Argument(0), v1  ; stride 4, guarded
; @long_rows: v0: ptr = ptradd Argument(0), v1  ; stride 4, guarded
