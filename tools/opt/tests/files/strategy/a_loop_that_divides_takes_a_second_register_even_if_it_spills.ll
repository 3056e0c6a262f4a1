; Eight live doubles fill the registers at width 8. Only divisions are slow enough to hide the
; spills of 16.

define void @add(ptr %b, i64 %n, i64 %id) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = getelementptr double, ptr %b, i64 %id
  %p0 = getelementptr double, ptr %row, i64 0
  %x0 = load double, ptr %p0
  %p1 = getelementptr double, ptr %row, i64 1000
  %x1 = load double, ptr %p1
  %p2 = getelementptr double, ptr %row, i64 2000
  %x2 = load double, ptr %p2
  %p3 = getelementptr double, ptr %row, i64 3000
  %x3 = load double, ptr %p3
  %p4 = getelementptr double, ptr %row, i64 4000
  %x4 = load double, ptr %p4
  %p5 = getelementptr double, ptr %row, i64 5000
  %x5 = load double, ptr %p5
  %p6 = getelementptr double, ptr %row, i64 6000
  %x6 = load double, ptr %p6
  %p7 = getelementptr double, ptr %row, i64 7000
  %x7 = load double, ptr %p7
  %y0 = fadd double %x0, %x1
  %y1 = fadd double %x1, %x2
  %y2 = fadd double %x2, %x3
  %y3 = fadd double %x3, %x4
  %y4 = fadd double %x4, %x5
  %y5 = fadd double %x5, %x6
  %y6 = fadd double %x6, %x7
  %y7 = fadd double %x7, %x0
  store double %y0, ptr %p0
  store double %y1, ptr %p1
  store double %y2, ptr %p2
  store double %y3, ptr %p3
  store double %y4, ptr %p4
  store double %y5, ptr %p5
  store double %y6, ptr %p6
  store double %y7, ptr %p7
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @divide(ptr %b, i64 %n, i64 %id) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %row = getelementptr double, ptr %b, i64 %id
  %p0 = getelementptr double, ptr %row, i64 0
  %x0 = load double, ptr %p0
  %p1 = getelementptr double, ptr %row, i64 1000
  %x1 = load double, ptr %p1
  %p2 = getelementptr double, ptr %row, i64 2000
  %x2 = load double, ptr %p2
  %p3 = getelementptr double, ptr %row, i64 3000
  %x3 = load double, ptr %p3
  %p4 = getelementptr double, ptr %row, i64 4000
  %x4 = load double, ptr %p4
  %p5 = getelementptr double, ptr %row, i64 5000
  %x5 = load double, ptr %p5
  %p6 = getelementptr double, ptr %row, i64 6000
  %x6 = load double, ptr %p6
  %p7 = getelementptr double, ptr %row, i64 7000
  %x7 = load double, ptr %p7
  %y0 = fdiv double %x0, %x1
  %y1 = fdiv double %x1, %x2
  %y2 = fdiv double %x2, %x3
  %y3 = fdiv double %x3, %x4
  %y4 = fdiv double %x4, %x5
  %y5 = fdiv double %x5, %x6
  %y6 = fdiv double %x6, %x7
  %y7 = fdiv double %x7, %x0
  store double %y0, ptr %p0
  store double %y1, ptr %p1
  store double %y2, ptr %p2
  store double %y3, ptr %p3
  store double %y4, ptr %p4
  store double %y5, ptr %p5
  store double %y6, ptr %p6
  store double %y7, ptr %p7
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt summary
; @add: width 8 (Registers)
; @divide: width 16 (Registers)
