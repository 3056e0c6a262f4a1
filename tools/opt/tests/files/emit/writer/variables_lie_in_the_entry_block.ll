; LLVM turns only those into registers. So the vector that the loop carries has its slot before the
; first branch, though it is first needed later.

define void @sum(ptr %a, i64 %n, i64 %id) {
entry:
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ %i, %entry ], [ %new, %loop ]
  %new = mul i32 %total, %total
  store i32 %new, ptr %own
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt --width 8 emit --only 'alloca <|^b0|br label'
; @sum:
; b0:
;   %t0 = alloca <8 x i32>, align 32
;   %t1 = alloca <8 x i32>, align 32
;   br label %b11
;   br label %b13
;   br label %b18
;   br label %b21
;   br label %b22
;   br label %b23
;   br label %b24
;   br label %b22
;   br label %b16
;   br label %b10
