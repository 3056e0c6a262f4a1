; An item that passes a sieve starts again, and would make the store twice.

define void @frontier(ptr %a, ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %flag = load i32, ptr %own
  store i32 %i, ptr %own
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
; @frontier: width 1 (Gathers)
