; One scalar subtraction gives how many lanes pass, so the comparison is of 32-bit lane numbers and
; needs no vector of 64-bit ids.

define void @below(ptr %a, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i64 %id, %n
  %x = zext i1 %test to i32
  store i32 %x, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit --only 'sub i64|umin|x i64>|icmp slt <8 x i32> <'
; @below:
;   %t0 = sub i64 %t1, %t2
;   %t3 = call i64 @llvm.umin(i64 %t0, i64 8)
;   %t4 = icmp slt <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, %t5
