; A sieve needs a test of data, own vectors need vectors, and sub-groups need their own width.

declare void @ursa.sub_group_barrier()

define void @regular(ptr %a, i64 %n, i64 %id) {
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %then, label %after
then:
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  br label %after
after:
  ret void
}

define void @flagged(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %flag = load i32, ptr %own
  %test = icmp ne i32 %flag, 0
  br i1 %test, label %then, label %after
then:
  %to = getelementptr i32, ptr %b, i64 %id
  store i32 %flag, ptr %to
  br label %after
after:
  ret void
}

define void @sub_groups() {
  call void @ursa.sub_group_barrier()
  ret void
}

; $ ursa-opt --strategy lanes,2 summary
; @regular: width 2 (Requested)
; @flagged: width 2 (Requested)
; @sub_groups: error: it cannot be run as 2 lanes
; [exit status 1]

; $ ursa-opt --strategy sieve,16 summary
; @regular: error: it cannot be run as a sieve of 16 lanes
; @flagged: width 16 (Requested)
; @sub_groups: error: it cannot be run as a sieve of 16 lanes
; [exit status 1]

; $ ursa-opt --strategy own-vectors,1 summary
; @regular: width 1 (Requested)
; @flagged: width 1 (Requested)
; @sub_groups: error: it cannot be run as its own vectors
; [exit status 1]
