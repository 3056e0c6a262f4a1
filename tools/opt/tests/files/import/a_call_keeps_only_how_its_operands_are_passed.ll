; Promises go, since they were made for the kernel's own control flow. The emitted text names no
; type, so it can be added to the module whatever that calls its structs.

%big = type { [9 x i64] }
%small = type { i32, [2 x half] }

define internal fastcc %small @"f<a, b>"(i8 signext %x, ptr byval(%big) %y) {
  ret %small zeroinitializer
}

define void @call(ptr %a, i8 %x) {
  %y = call fastcc noundef %small @"f<a, b>"(i8 noundef signext range(i8 0, 9) %x, ptr nonnull byval(%big) %a)
  store %small %y, ptr %a
  ret void
}

; $ ursa-opt --width 1 emit --only 'call '
; @call: %t0 = call cc 8 { i32, [2 x half] } @"f\3Ca\2C\20b\3E"(i8  signext %t1, ptr  byval([72 x i8]) align 8 %t2)
