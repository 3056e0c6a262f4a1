; In each of these, a later update could be seen, or could not be added up exactly.

define void @store_follows(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %old = atomicrmw add ptr %b, i32 1 monotonic
  store i32 1, ptr %own
  ret void
}

define void @polls(ptr %a, ptr %b) {
  %seen = load atomic i32, ptr %a monotonic, align 4
  %old = atomicrmw add ptr %b, i32 1 monotonic
  ret void
}

define void @local_release(ptr %b, ptr %local) {
  %old = atomicrmw add ptr %b, i32 1 monotonic
  store atomic i32 1, ptr %local release, align 4
  ret void
}

define void @local_update(ptr %b, ptr %local) {
  %old = atomicrmw add ptr %b, i32 1 monotonic
  %flag = atomicrmw add ptr %local, i32 1 monotonic
  ret void
}

define void @fenced(ptr %b) {
  %old = atomicrmw add ptr %b, i32 1 monotonic
  fence release
  %done = atomicrmw add ptr %b, i32 1 monotonic
  ret void
}

define void @ordered(ptr %b) {
  %old = atomicrmw add ptr %b, i32 1 seq_cst
  %done = atomicrmw add ptr %b, i32 1 seq_cst
  ret void
}

define void @two_kinds(ptr %a, ptr %b) {
  %old = atomicrmw add ptr %b, i32 1 monotonic
  %other = atomicrmw umax ptr %a, i32 1 monotonic
  ret void
}

define void @result_used(ptr %b, ptr %local) {
  %old = atomicrmw add ptr %b, i32 1 monotonic
  store i32 %old, ptr %local
  ret void
}

define void @store_in_the_loop(ptr %a, ptr %b, i64 %n, i64 %id) {
entry:
  %own = getelementptr i32, ptr %a, i64 %id
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  store i32 1, ptr %own
  %old = atomicrmw add ptr %b, i32 1 monotonic
  %next = add i64 %k, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @unknown_memory(ptr %a) {
  %p = load ptr, ptr %a
  %old = atomicrmw add ptr %p, i32 1 monotonic
  ret void
}

define void @rounds(ptr %b) {
  %old = atomicrmw fadd ptr %b, float 1.0 monotonic
  ret void
}

; $ ursa-opt prepare deferral
; @store_follows: defers nothing
; @polls: defers nothing
; @local_release: defers nothing
; @local_update: defers nothing
; @fenced: defers nothing
; @ordered: defers nothing
; @two_kinds: defers nothing
; @result_used: defers nothing
; @store_in_the_loop: defers nothing
; @unknown_memory: defers nothing
; @rounds: defers nothing
