; Once a chunk passes the arm by, all later ones would, so the region can stop there.

declare void @ursa.barrier()

define void @below(ptr %a, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i64 %id, %n
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  call void @ursa.barrier()
  ret void
}

define void @first(ptr %a, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp eq i32 %i, 0
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  call void @ursa.barrier()
  ret void
}

; $ ursa-opt --width 8 regions --only 'region 0'
; @below: region 0: [b0, b1, b2], loops [], exits [b3], gates [b1]
; @first: region 0: [b0, b1, b2], loops [], exits [b3], gates [b1]
