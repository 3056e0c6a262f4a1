; One prefetch is for 8 iterations on. The other is for a later chunk, since this one reads only
; half a line.

define void @grid(ptr %a, i64 %n, i64 %id) {
entry:
  %own = getelementptr i32, ptr %a, i64 %id
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = mul i64 %k, %n
  %p = getelementptr i32, ptr %own, i64 %row
  %x = load i32, ptr %p
  store i32 %x, ptr %own
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt --width 8 emit --only 'prefetch|mul i64 .*, 8$|i64 64$'
; @grid:
;   %t0 = mul i64 1, 8
;   call void @llvm.prefetch(ptr %t1, i32 0, i32 3, i32 1)
;   %t2 = getelementptr i8, ptr %t3, i64 64
;   call void @llvm.prefetch(ptr %t2, i32 0, i32 3, i32 1)
