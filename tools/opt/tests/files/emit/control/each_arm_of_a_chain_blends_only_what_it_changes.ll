; Three edges meet, and two bring each variable as it was. So each variable takes one blend.

define void @chain(ptr %a, ptr %b, i64 %id) {
entry:
  %p = getelementptr i32, ptr %a, i64 %id
  %q = getelementptr i32, ptr %b, i64 %id
  %x = load i32, ptr %p
  %y = load i32, ptr %q
  %small = icmp ult i32 %x, 5
  br i1 %small, label %first, label %other
first:
  %x1 = add i32 %x, 1
  br label %done
other:
  %large = icmp ugt i32 %x, 9
  br i1 %large, label %second, label %done
second:
  %y1 = add i32 %y, 1
  br label %done
done:
  %x2 = phi i32 [%x1, %first], [%x, %other], [%x, %second]
  %y2 = phi i32 [%y, %first], [%y, %other], [%y1, %second]
  store i32 %x2, ptr %p
  store i32 %y2, ptr %q
  ret void
}

; $ ursa-opt --width 8 emit --only select
; @chain:
;   %t0 = select <8 x i1> %t1, <8 x i32> %t2, <8 x i32> %t3
;   %t4 = select <8 x i1> %t5, <8 x i32> %t6, <8 x i32> %t7
