; Few chunks straddle the bound, and the others save a masked store. A scalar store has no mask to
; save.

define void @vector(ptr %a, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i64 %id, %n
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  ret void
}

define void @scalar(ptr %b, i64 %n, i64 %id) {
  %test = icmp ult i64 %id, %n
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %b
  br label %after
after:
  ret void
}

; $ ursa-opt --width 8 lockstep
; @vector: region 0: a lockstep copy, in which [b0] are uniform
; @scalar: region 0: no lockstep copy
