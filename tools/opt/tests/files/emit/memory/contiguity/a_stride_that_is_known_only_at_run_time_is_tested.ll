; It is often 1, so the indices are compared with a ramp, and one vector store does if they match.

define void @strided(ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %at = mul nsw i32 %i, %m
  %p = getelementptr i32, ptr %b, i32 %at
  store i32 1, ptr %p
  ret void
}

; $ ursa-opt --width 8 emit --only '(icmp eq|add) <8 x i32>|store <8 x i32> splat'
; @strided:
;   %t0 = add <8 x i32> %t1, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
;   %t2 = add <8 x i32> %t3, <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>
;   %t4 = icmp eq <8 x i32> %t5, %t2
;   store <8 x i32> splat (i32 1), ptr %t6, align 1
