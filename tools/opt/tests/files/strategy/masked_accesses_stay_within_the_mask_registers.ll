; Each register of a masked store needs a mask of its own, so both stop at four.

define void @words(ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  %p = getelementptr i32, ptr %b, i64 %id
  store i32 1, ptr %p
  br label %after
after:
  ret void
}

define void @longs(ptr %b, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  %p = getelementptr i64, ptr %b, i64 %id
  store i64 1, ptr %p
  br label %after
after:
  ret void
}

; $ ursa-opt --cpu x86-64-v4 summary
; @words: width 64 (Registers)
; @longs: width 32 (Registers)
