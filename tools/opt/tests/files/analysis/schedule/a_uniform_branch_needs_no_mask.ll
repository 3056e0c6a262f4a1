; All lanes go one way, so every block has the entry's mask.

define void @uniform(ptr %a, i32 %m, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp eq i32 %m, 0
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  ret void
}

; $ ursa-opt schedule
; @uniform:
; b0: mask of b0, lanes wait at [], diverges: false
; b1: mask of b0, lanes wait at [], diverges: false
; b2: mask of b0, lanes wait at [], diverges: false
