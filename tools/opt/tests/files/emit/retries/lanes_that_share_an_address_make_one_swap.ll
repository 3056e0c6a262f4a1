; The addition is scalar, and only its last result is swapped in. A loop that hands on what it
; found is left to the lanes, which each swap in turn.

define void @sum(ptr %total, ptr %a, i64 %id) {
entry:
  %own = getelementptr float, ptr %a, i64 %id
  %x = load float, ptr %own
  br label %loop
loop:
  %expected = phi i32 [ 0, %entry ], [ %found, %loop ]
  %old = bitcast i32 %expected to float
  %sum = fadd float %old, %x
  %new = bitcast float %sum to i32
  %pair = cmpxchg ptr %total, i32 %expected, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = icmp eq i32 %found, %expected
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @ticket(ptr %total, ptr %a, i64 %id) {
entry:
  br label %loop
loop:
  %expected = phi i32 [ 0, %entry ], [ %found, %loop ]
  %new = add i32 %expected, 3
  %pair = cmpxchg ptr %total, i32 %expected, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %done = icmp eq i32 %found, %expected
  br i1 %done, label %exit, label %loop
exit:
  %mine = phi i32 [ %found, %loop ]
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 %mine, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit --only 'fadd float|load atomic|cmpxchg'
; @sum:
;   %t0 = load atomic i32, ptr %t1 monotonic, align 4
;   %t2 = fadd float %t3, %t4
;   %t5 = cmpxchg ptr %t1, i32 %t0, i32 %t6 monotonic monotonic
; @ticket: %t0 = cmpxchg ptr %t1, i32 %t2, i32 %t3 monotonic monotonic
