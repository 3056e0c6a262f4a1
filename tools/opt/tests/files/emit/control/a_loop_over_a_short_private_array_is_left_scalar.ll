; It cannot run more than 20 times, so LLVM's tests for a vector loop would only cost time.

define void @board(i64 %n) {
entry:
  %board = alloca [20 x i8]
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %p = getelementptr i8, ptr %board, i64 %i
  store i8 1, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; $ ursa-opt --width 1 emit --only 'llvm.loop !|vectorize'
; @board:
;   br label %b20, !llvm.loop !3
; !3 = distinct !{!3, !{!"llvm.loop.vectorize.enable", i1 false}}
