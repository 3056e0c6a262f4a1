; Lanes that came by different edges hold different constants.

define void @uniform(i32 %m) {
entry:
  %test = icmp eq i32 %m, 1
  br i1 %test, label %then, label %after
then:
  br label %after
after:
  %x = phi i32 [ 1, %then ], [ 2, %entry ]
  ret void
}

define void @divergent(i64 %id) {
entry:
  %i = trunc i64 %id to i32
  %test = icmp eq i32 %i, 1
  br i1 %test, label %then, label %after
then:
  br label %after
after:
  %x = phi i32 [ 1, %then ], [ 2, %entry ]
  ret void
}

; $ ursa-opt shapes --only phi
; @uniform: v0: i32 = phi [b1, b0] 1, 2  ; uniform
; @divergent: v0: i32 = phi [b1, b0] 1, 2  ; varying
