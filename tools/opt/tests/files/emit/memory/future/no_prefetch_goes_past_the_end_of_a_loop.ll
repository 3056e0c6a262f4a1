; The distance counts only if the loop's test will still hold in 7 iterations. With a barrier in the
; loop, the next iteration is far enough.

declare void @ursa.barrier()

define void @grid(ptr %a, i64 %n, i64 %size, i64 %id) {
entry:
  br label %loop
loop:
  %at = phi i64 [ %id, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i64 %at
  %x = load i32, ptr %p
  store i32 %x, ptr %a
  %next = add i64 %at, %size
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tiles(ptr %a, ptr %local, i64 %n, i64 %id) {
entry:
  %own = getelementptr i32, ptr %local, i64 %id
  br label %loop
loop:
  %row = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = add i64 %row, %id
  %p = getelementptr i32, ptr %a, i64 %at
  %x = load i32, ptr %p
  store i32 %x, ptr %own
  call void @ursa.barrier()
  %next = add i64 %row, 4096
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt --width 16 emit --only 'prefetch|select i1 .*, i64 0$|mul i64 (%\w+, [78]|4096, \d)$'
; @grid:
;   %t0 = mul i64 %t1, 8
;   %t2 = mul i64 %t1, 7
;   %t3 = select i1 %t4, i64 %t5, i64 0
;   call void @llvm.prefetch(ptr %t6, i32 0, i32 3, i32 1)
; @tiles:
;   %t0 = mul i64 4096, 0
;   %t1 = mul i64 4096, 1
;   %t2 = mul i64 4096, 0
;   %t3 = select i1 %t4, i64 %t5, i64 0
;   call void @llvm.prefetch(ptr %t6, i32 0, i32 3, i32 1)
;   %t7 = mul i64 4096, 0
;   %t8 = mul i64 4096, 1
;   %t9 = mul i64 4096, 0
;   %t10 = select i1 %t11, i64 %t12, i64 0
;   call void @llvm.prefetch(ptr %t13, i32 0, i32 3, i32 1)
