; Only AVX-512's instructions beat going lane by lane, and they have no form for 16 bits. Quick code
; gathers with them too, since that is shorter than a loop.

define void @words(ptr %a, ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  %index = load i32, ptr %own
  %p = getelementptr i64, ptr %b, i32 %index
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  store i32 %y, ptr %p
  br label %after
after:
  ret void
}

define void @longs(ptr %a, ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  %index = load i32, ptr %own
  %p = getelementptr i64, ptr %b, i32 %index
  %x = load i64, ptr %p
  %y = add i64 %x, 1
  store i64 %y, ptr %p
  br label %after
after:
  ret void
}

define void @shorts(ptr %a, ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  %index = load i32, ptr %own
  %p = getelementptr i64, ptr %b, i32 %index
  %x = load i16, ptr %p
  %y = add i16 %x, 1
  store i16 %y, ptr %p
  br label %after
after:
  ret void
}

; $ ursa-opt --width 16 --cpu x86-64-v4 emit --only 'masked.(gather|scatter)'
; @words:
;   %t0 = call <16 x i32> @llvm.masked.gather(<16 x ptr> %t1, <16 x i1> %t2, <16 x i32> zeroinitializer)
;   call void @llvm.masked.scatter(<16 x i32> %t3, <16 x ptr> %t4, <16 x i1> %t2)
; @longs:
;   %t0 = call <16 x i64> @llvm.masked.gather(<16 x ptr> %t1, <16 x i1> %t2, <16 x i64> zeroinitializer)
;   call void @llvm.masked.scatter(<16 x i64> %t3, <16 x ptr> %t4, <16 x i1> %t2)
; @shorts:

; $ ursa-opt --width 16 --cpu x86-64-v4 --tier quick emit --only 'masked.(gather|scatter)'
; @words: %t0 = call <16 x i32> @llvm.masked.gather(<16 x ptr> %t1, <16 x i1> %t2, <16 x i32> zeroinitializer)
; @longs: %t0 = call <16 x i64> @llvm.masked.gather(<16 x ptr> %t1, <16 x i1> %t2, <16 x i64> zeroinitializer)
; @shorts:

; $ ursa-opt --width 16 --cpu x86-64-v3 emit --only 'masked.(gather|scatter)'
; @words:
; @longs:
; @shorts:
