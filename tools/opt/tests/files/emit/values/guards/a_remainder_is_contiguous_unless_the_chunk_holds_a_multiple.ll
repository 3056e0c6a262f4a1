; The divisor less the first remainder tells whether 7 more lanes fit, and the first id whether they
; wrap. If so the store is one vector.

define void @wrap(ptr %a, i64 %n, i64 %id) {
  %column = urem i64 %id, %n
  %p = getelementptr i32, ptr %a, i64 %column
  store i32 1, ptr %p
  ret void
}

; $ ursa-opt --width 8 emit --only 'icmp (ugt|ule)|sub i64 .*, %|store <8 x i32> splat'
; @wrap:
;   %t0 = sub i64 %t1, %t2
;   %t3 = icmp ugt i64 %t0, 7
;   %t4 = icmp ule i64 %t5, -8
;   store <8 x i32> splat (i32 1), ptr %t6, align 1
