; A group of 60 leaves 4 items for the last chunk, so each chunk compares its lanes with the number
; that are left.

define void @store(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  ret void
}

; $ ursa-opt --width 8 --loops 60x1x1 emit --only 'umin|icmp slt|masked'
; @store:
;   %t0 = call i64 @llvm.umin(i64 %t1, i64 8)
;   %t2 = icmp slt <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, %t3
;   %t4 = icmp slt <8 x i32> %t5, splat (i32 0)
;   %t6 = icmp slt <8 x i32> %t5, splat (i32 0)
;   call void @llvm.masked.store(<8 x i32> splat (i32 1), ptr %t7, <8 x i1> %t4)
