; Code gains from knowing `%n`, at offset 8, and `%m`, at 16.

define void @divide(ptr %a, i64 %n, i32 %m, i64 %id) {
entry:
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = udiv i32 %i, %m
  store i32 %x, ptr %own
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt scalars
; @divide: worth specialising: [8 bytes at 8, 4 bytes at 16]
