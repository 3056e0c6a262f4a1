; Inside the loop the active lanes agree on the counter. After it they do only if they left
; together.

define void @together(i64 %n) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %last = phi i64 [ %k, %loop ]
  ret void
}

define void @apart(i64 %id) {
entry:
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %id
  br i1 %more, label %loop, label %exit
exit:
  %last = phi i64 [ %k, %loop ]
  ret void
}

; $ ursa-opt shapes --only phi
; @together:
;   v0: i64 = phi [b0, b1] 0, v1  ; uniform
;   v2: i64 = phi [b1] v0  ; uniform
; @apart:
;   v0: i64 = phi [b0, b1] 0, v1  ; uniform
;   v2: i64 = phi [b1] v0  ; varying
