; The product of two arguments comes before the first branch. The address depends on the item, and
; is computed in the loop over chunks.

define void @square(ptr %a, i32 %m, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = mul i32 %m, %m
  store i32 %x, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit --only 'mul|br i1|br label'
; @square:
;   %t0 = mul i32 %t1, %t1
;   br label %b12
;   br label %b14
;   br label %b19
;   br label %b22
;   %t2 = mul i64 %t3, 4
;   br label %b17
;   br i1 %t4, label %b19, label %b18
;   br label %b11
;   br i1 %t5, label %b12, label %b36
