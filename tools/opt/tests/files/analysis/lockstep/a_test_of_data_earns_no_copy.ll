; Nothing says that neighbours will agree on it.

define void @data(ptr %a, i32 %m, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %test = icmp ult i32 %x, %m
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  ret void
}

; $ ursa-opt --width 8 lockstep
; @data: region 0: no lockstep copy
