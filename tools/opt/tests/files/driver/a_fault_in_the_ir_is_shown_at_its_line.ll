; LLVM parses and verifies each kernel on its own, so the others are still run. The line is the
; file's.

define void @undefined(ptr %a) {
  store i32 %x, ptr %a
  ret void
}

define void @unordered(i32 %m) {
  %x = add i32 %y, 1
  %y = add i32 %m, 1
  ret void
}

define void @sound(ptr %a, i32 %m) {
  store i32 %m, ptr %a
  ret void
}

; $ ursa-opt
; @undefined:
; error: code generation failed: module:5:13: error: use of undefined value '%x'
;   store i32 %x, ptr %a
;             ^
; @unordered:
; error: code generation failed: Instruction does not dominate all uses!
;   %y = add i32 %m, 1
;   %x = add i32 %y, 1
; @sound:
; b0:
;   v0: ptr = ptradd Arguments, 8
;   v1: void = store Argument(0), Argument(8)
;   return
; [exit status 1]
