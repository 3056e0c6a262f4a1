; Each lane would need 4 MB of its own.

declare void @f(ptr)

define void @huge() {
  %p = alloca [1000000 x i32]
  call void @f(ptr %p)
  ret void
}

; $ ursa-opt summary
; @huge: width 1 (PrivateMemory)
