; The one division is of scalars, and LLVM can hoist it.

define void @scale(ptr %a, i32 %n, i64 %id) {
  %p = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %p
  %y = udiv i32 %x, %n
  store i32 %y, ptr %p
  ret void
}

; $ ursa-opt --width 8 emit --only 'fdiv|fmul'
; @scale:
;   %t0 = fdiv double 0x3FF0000000000004, %t1
;   %t2 = fmul <8 x double> %t3, %t4
