; In tuned code lanes 0 and 7 that give one answer lead to a store with no mask. The masked copy
; follows, for the chunk that straddles the bound.

define void @bounded(ptr %a, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i64 %id, %n
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  ret void
}

; $ ursa-opt --width 8 --tier tuned emit --only 'icmp eq i1|add i64 .*, 7$|store.*\(i32 1\)'
; @bounded:
;   %t0 = add i64 %t1, 7
;   %t2 = icmp eq i1 %t3, %t4
;   store <8 x i32> splat (i32 1), ptr %t5, align 1
;   store <8 x i32> splat (i32 1), ptr %t6, align 1
;   call void @llvm.masked.store(<8 x i32> splat (i32 1), ptr %t6, <8 x i1> %t7)
