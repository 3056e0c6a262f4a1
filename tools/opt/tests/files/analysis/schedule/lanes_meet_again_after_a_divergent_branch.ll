; The arm has a mask of its own while the other lanes wait at the join, which has the entry's again.

define void @divergent(ptr %a, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i64 %id, %n
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  ret void
}

; $ ursa-opt schedule
; @divergent:
; b0: mask of b0, lanes wait at [], diverges: true
; b1: mask of b1, lanes wait at [b2], diverges: false
; b2: mask of b0, lanes wait at [], diverges: false
