; Both are one vector store. Under the branch it is masked, unless all lanes turn out to be active.

define void @always(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  ret void
}

define void @sometimes(ptr %a, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  ret void
}

; $ ursa-opt --width 8 emit --only 'store.*splat'
; @always: store <8 x i32> splat (i32 1), ptr %t0, align 1
; @sometimes:
;   store <8 x i32> splat (i32 1), ptr %t0, align 1
;   call void @llvm.masked.store(<8 x i32> splat (i32 1), ptr %t0, <8 x i1> %t1)
