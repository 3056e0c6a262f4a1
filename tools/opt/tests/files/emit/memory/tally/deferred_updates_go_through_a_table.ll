; Hot code clears a table of 16 entries, and has an atomic only where it evicts an entry and where
; it empties the table. Quick code updates at once.

define void @count(ptr %b) {
  %old = atomicrmw add ptr %b, i32 1 monotonic
  ret void
}

; $ ursa-opt --width 8 emit --only 'memset|atomicrmw|icmp eq ptr'
; @count:
;   call void @llvm.memset(ptr %t0, i8 0, i64 256, i1 false)
;   %t1 = icmp eq ptr %t2, %t3
;   %t4 = icmp eq ptr %t5, zeroinitializer
;   %t6 = atomicrmw add ptr %t5, i32 %t7 monotonic
;   %t8 = icmp eq ptr %t9, zeroinitializer
;   %t10 = atomicrmw add ptr %t9, i32 %t11 monotonic

; $ ursa-opt --width 8 --tier quick emit --only 'memset|atomicrmw|icmp eq ptr'
; @count: %t0 = atomicrmw add ptr %t1, i32 %t2 monotonic
