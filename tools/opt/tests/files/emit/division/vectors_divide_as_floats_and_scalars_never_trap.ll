; There is no vector divider for integers, and a double holds any 32-bit quotient exactly. A scalar
; divisor is kept from 0.

define void @varying(ptr %a, i32 %m, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %y = udiv i32 %m, %x
  store i32 %y, ptr %own
  ret void
}

define void @uniform(ptr %a, i32 %m) {
  %x = load i32, ptr %a
  %y = udiv i32 %x, %m
  store i32 %y, ptr %a
  ret void
}

; $ ursa-opt --width 8 emit --only 'div|fp|umax'
; @varying:
;   %t0 = uitofp <8 x i32> %t1 to <8 x double>
;   %t2 = uitofp <8 x i32> %t3 to <8 x double>
;   %t4 = fdiv <8 x double> %t0, %t2
;   %t5 = fptoui <8 x double> %t4 to <8 x i32>
; @uniform:
;   %t0 = call i32 @llvm.umax(i32 %t1, i32 1)
;   %t2 = udiv i32 %t3, %t0
