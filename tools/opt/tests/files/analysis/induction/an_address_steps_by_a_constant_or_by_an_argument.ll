; The first load moves 4 bytes in each iteration, the second by an amount known at run time, and the
; third not at all. The last goes where the data says.

define void @steps(ptr %a, ptr %b, i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i64 %k
  %x = load i32, ptr %p
  %row = mul i64 %k, %n
  %q = getelementptr i32, ptr %a, i64 %row
  %y = load i32, ptr %q
  %z = load i32, ptr %b
  %r = getelementptr i32, ptr %b, i32 %x
  %w = load i32, ptr %r
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt induction --only load
; @steps:
;   v0: i32 = load v1  ; step Constant(4), repeated: false, chases: false
;   v2: i32 = load v3  ; step Steady, repeated: false, chases: false
;   v4: i32 = load Argument(8)  ; step Constant(0), repeated: false, chases: false
;   v5: i32 = load v6  ; step unknown, repeated: false, chases: false
