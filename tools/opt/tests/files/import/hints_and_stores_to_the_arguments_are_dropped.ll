; Such a store only tells LLVM the value of an argument that a variant knows.

define void @hints(ptr %a) {
  store i32 7, ptr %args
  call void @llvm.assume(i1 true) [ "align"(ptr %a, i64 16) ]
  ret void
}

; $ ursa-opt dead
; @hints:
; b0:
;   return
