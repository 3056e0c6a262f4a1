; Sixteen lanes take four additions, each of the vector and itself moved up by 1, 2, 4 and 8 lanes
; over zeros.

declare i32 @ursa.sub_group.inclusive.add.i32(i32)

define void @scan(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %sums = call i32 @ursa.sub_group.inclusive.add.i32(i32 %x)
  store i32 %sums, ptr %own
  ret void
}

; $ ursa-opt emit --only 'shufflevector|add <'
; @scan:
;   %t0 = shufflevector <16 x i32> zeroinitializer, <16 x i32> %t1, <16 x i32> <i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30>
;   %t2 = add <16 x i32> %t0, %t1
;   %t3 = shufflevector <16 x i32> zeroinitializer, <16 x i32> %t2, <16 x i32> <i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29>
;   %t4 = add <16 x i32> %t3, %t2
;   %t5 = shufflevector <16 x i32> zeroinitializer, <16 x i32> %t4, <16 x i32> <i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27>
;   %t6 = add <16 x i32> %t5, %t4
;   %t7 = shufflevector <16 x i32> zeroinitializer, <16 x i32> %t6, <16 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23>
;   %t8 = add <16 x i32> %t7, %t6
