; Five chains of doubles are more than a batch. Three run to their end, each product using the third
; before it, and then the other two.

declare void @f(<5 x double>)

define void @squares(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x0 = load <5 x double>, ptr %own, align 4
  %x1 = fmul <5 x double> %x0, %x0
  %x2 = fmul <5 x double> %x1, %x1
  %x3 = fmul <5 x double> %x2, %x2
  %x4 = fmul <5 x double> %x3, %x3
  %x5 = fmul <5 x double> %x4, %x4
  %x6 = fmul <5 x double> %x5, %x5
  %x7 = fmul <5 x double> %x6, %x6
  %x8 = fmul <5 x double> %x7, %x7
  call void @f(<5 x double> %x8)
  ret void
}

; $ ursa-opt batches --only fmul
; @squares:
;   v0: double = fmul v1, v1
;   v2: double = fmul v3, v3
;   v4: double = fmul v5, v5
;   v6: double = fmul v0, v0
;   v7: double = fmul v2, v2
;   v8: double = fmul v4, v4
;   v9: double = fmul v6, v6
;   v10: double = fmul v7, v7
;   v11: double = fmul v8, v8
;   v12: double = fmul v9, v9
;   v13: double = fmul v10, v10
;   v14: double = fmul v11, v11
;   v15: double = fmul v12, v12
;   v16: double = fmul v13, v13
;   v17: double = fmul v14, v14
;   v18: double = fmul v15, v15
;   v19: double = fmul v16, v16
;   v20: double = fmul v17, v17
;   v21: double = fmul v18, v18
;   v22: double = fmul v19, v19
;   v23: double = fmul v20, v20
;   v24: double = fmul v21, v21
;   v25: double = fmul v22, v22
;   v26: double = fmul v23, v23
;   v27: double = fmul v28, v28
;   v29: double = fmul v30, v30
;   v31: double = fmul v27, v27
;   v32: double = fmul v29, v29
;   v33: double = fmul v31, v31
;   v34: double = fmul v32, v32
;   v35: double = fmul v33, v33
;   v36: double = fmul v34, v34
;   v37: double = fmul v35, v35
;   v38: double = fmul v36, v36
;   v39: double = fmul v37, v37
;   v40: double = fmul v38, v38
;   v41: double = fmul v39, v39
;   v42: double = fmul v40, v40
;   v43: double = fmul v41, v41
;   v44: double = fmul v42, v42
