; A test of ids is no reason to doubt lanes, and a test of data is: scalar code and a sieve come next. Only
; a large launch has streaming stores to do without. A fixed or forced width leaves no other.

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

; $ ursa-opt strategies
; @regular: 32 lanes; 8 lanes; 64 lanes; 16 lanes; 4 lanes; scalar code
; @flagged: 32 lanes; scalar code; a sieve of 16 lanes; 8 lanes; 64 lanes; 16 lanes; 4 lanes
; @sub_groups: 16 lanes

; $ ursa-opt --cpu x86-64-v4 --items 16777216 strategies
; @regular: 64 lanes; 16 lanes; 64 lanes without streaming stores; 32 lanes; 8 lanes; scalar code
; @flagged: 64 lanes; scalar code; a sieve of 32 lanes; 16 lanes; 64 lanes without streaming stores; 32 lanes; 8 lanes
; @sub_groups: 16 lanes

; $ ursa-opt --width 4 strategies
; @regular: 4 lanes
; @flagged: 4 lanes
; @sub_groups: 16 lanes
