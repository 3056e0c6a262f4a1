; 16 pairs are two lines. A small launch's data is likely to be in the cache.

define void @pairs(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %pair = getelementptr <2 x i32>, ptr %b, i64 %id
  %x = load i32, ptr %pair, align 8
  store i32 %x, ptr %own
  ret void
}

; $ ursa-opt --width 16 emit --only 'prefetch'
; @pairs:

; $ ursa-opt --width 16 --items 1048576 emit --only 'prefetch'
; @pairs:
;   call void @llvm.prefetch(ptr %t0, i32 0, i32 3, i32 1)
;   call void @llvm.prefetch(ptr %t1, i32 0, i32 3, i32 1)
