; The chunk is the sub-group, so 16 lanes are summed in four steps with no memory.

declare i32 @ursa.sub_group.reduce.add.i32(i32)

define void @reduce(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %sum = call i32 @ursa.sub_group.reduce.add.i32(i32 %x)
  store i32 %sum, ptr %a
  ret void
}

; $ ursa-opt emit --only 'add <|extractelement'
; @reduce:
;   %t0 = add <8 x i32> %t1, %t2
;   %t3 = add <4 x i32> %t4, %t5
;   %t6 = add <2 x i32> %t7, %t8
;   %t9 = add <1 x i32> %t10, %t11
;   %t12 = extractelement <1 x i32> %t9, i64 0
