; The gathers keep this kernel scalar. Its lists are too short for the processor to run ahead, so
; each item asks for two lines further on.

define void @lists(ptr %a, ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %flag = add i32 %i, 0
  %test = icmp eq i32 %flag, %m
  br i1 %test, label %then, label %after
then:
  %length = load i32, ptr %own
  br label %walk
walk:
  %at = phi i32 [ %i, %then ], [ %next, %walk ]
  %link = getelementptr i32, ptr %b, i32 %at
  %index = load i32, ptr %link
  %target = getelementptr i32, ptr %a, i32 %index
  store i32 0, ptr %target
  %next = add nsw i32 %at, 1
  %more = icmp slt i32 %next, %length
  br i1 %more, label %walk, label %walked
walked:
  br label %after
after:
  ret void
}

; $ ursa-opt summary
; @lists: width 1 (Gathers)

; $ ursa-opt emit --only 'prefetch'
; @lists:
;   call void @llvm.prefetch(ptr %t0, i32 0, i32 3, i32 1)
;   call void @llvm.prefetch(ptr %t1, i32 0, i32 3, i32 1)
