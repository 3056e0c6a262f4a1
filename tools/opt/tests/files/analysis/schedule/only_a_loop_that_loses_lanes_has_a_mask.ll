; A loop that all lanes leave together keeps the entry's mask.

define void @together(ptr %a, i64 %n, i64 %id) {
entry:
  %own = getelementptr i32, ptr %a, i64 %id
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i32 1, ptr %own
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @apart(ptr %a, i64 %id) {
entry:
  %own = getelementptr i32, ptr %a, i64 %id
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i32 1, ptr %own
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %id
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt prepare schedule
; @together:
; b0: mask of b0, lanes wait at [], diverges: false
; b1: mask of b0, lanes wait at [], diverges: false
; b3: mask of b0, lanes wait at [], diverges: false
; b2: mask of b0, lanes wait at [], diverges: false
; @apart:
; b0: mask of b0, lanes wait at [], diverges: false
; b1: mask of b1, lanes wait at [b2], diverges: true
; b3: mask of b3, lanes wait at [b2], diverges: false
; b2: mask of b0, lanes wait at [], diverges: false
