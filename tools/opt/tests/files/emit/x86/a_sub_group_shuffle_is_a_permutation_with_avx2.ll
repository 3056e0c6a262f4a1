; Each half of 16 lanes picks from both halves. A CPU without the instruction gets no x86 intrinsic.

declare i32 @ursa.sub_group.shuffle.i32(i32, i32)

define void @shuffle(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %y = call i32 @ursa.sub_group.shuffle.i32(i32 %x, i32 %x)
  store i32 %y, ptr %own
  ret void
}

; $ ursa-opt emit --only 'x86'
; @shuffle:
;   %t0 = call <8 x i32> @llvm.x86.avx2.permd(<8 x i32> %t1, <8 x i32> %t2)
;   %t3 = call <8 x i32> @llvm.x86.avx2.permd(<8 x i32> %t4, <8 x i32> %t2)
;   %t5 = call <8 x i32> @llvm.x86.avx2.permd(<8 x i32> %t1, <8 x i32> %t6)
;   %t7 = call <8 x i32> @llvm.x86.avx2.permd(<8 x i32> %t4, <8 x i32> %t6)

; $ ursa-opt --cpu neon emit --only 'x86'
; @shuffle:
