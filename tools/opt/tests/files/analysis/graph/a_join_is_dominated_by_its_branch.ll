; Neither arm dominates the block where they meet, and both come before it.

define void @diamond(i32 %m) {
  %test = icmp eq i32 %m, 0
  br i1 %test, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  ret void
}

; $ ursa-opt cfg
; @diamond:
; b0: to [b1, b2], under b0, in loops []
; b1: to [b3], under b0, in loops []
; b2: to [b3], under b0, in loops []
; b3: to [], under b0, in loops []
