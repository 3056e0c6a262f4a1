; A function that returns a value is a helper, and no kernel.

define i32 @helper() {
  ret i32 0
}

; $ ursa-opt
; error: a_file_without_a_kernel_is_refused.ll has no kernel
; [exit status 1]
