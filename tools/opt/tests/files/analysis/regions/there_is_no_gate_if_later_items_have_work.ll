; An idle chunk says nothing of the next one in these.

declare void @ursa.barrier()

define void @above(ptr %a, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ugt i64 %id, %n
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  call void @ursa.barrier()
  ret void
}

define void @ninth(ptr %a, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp eq i32 %i, 9
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  call void @ursa.barrier()
  ret void
}

define void @more_work(ptr %a, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i64 %id, %n
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  store i32 1, ptr %own
  call void @ursa.barrier()
  ret void
}

; $ ursa-opt --width 8 regions --only 'region 0'
; @above: region 0: [b0, b1, b2], loops [], exits [b3], gates []
; @ninth: region 0: [b0, b1, b2], loops [], exits [b3], gates []
; @more_work: region 0: [b0, b1, b2], loops [], exits [b3], gates []
