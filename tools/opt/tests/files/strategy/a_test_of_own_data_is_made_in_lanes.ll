; The walk is best left scalar, but few items come to it. A sieve tests 16 at a time, and calls the
; kernel for those that pass.

define void @frontier(ptr %a, ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %flag = load i32, ptr %own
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
; @frontier: width 16 (Sieve)

; $ ursa-opt emit --only 'icmp eq <|@ursa.run.item'
; @frontier:
;   %t0 = icmp eq <16 x i32> %t1, %t2
;   call void @ursa.run.item(ptr noalias readonly %args, ptr noalias readonly %frame, ptr %local, ptr noalias %state, i64 %t3, i64 %t4)
; define internal void @ursa.run.item(ptr noalias readonly %args, ptr noalias readonly %frame, ptr %local, ptr noalias %state, i64 %outer, i64 %item) alwaysinline nounwind "min-legal-vector-width"="256" "prefer-vector-width"="256" {
