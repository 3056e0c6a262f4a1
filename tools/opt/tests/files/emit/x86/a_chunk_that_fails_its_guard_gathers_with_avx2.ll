; At an edge the clamped index is not contiguous. One instruction for each 8 lanes then takes the
; narrow indices, where a CPU without it has a loop.

define void @clamped(ptr %a, ptr %b, i32 %last, i64 %id) {
  %i = trunc i64 %id to i32
  %clamped = call i32 @llvm.smin.i32(i32 %i, i32 %last)
  %from = getelementptr float, ptr %b, i32 %clamped
  %x = load float, ptr %from
  %own = getelementptr float, ptr %a, i64 %id
  store float %x, ptr %own
  ret void
}

; $ ursa-opt --width 16 emit --only 'load <16 x float>|gather|cttz'
; @clamped:
;   %t0 = load <16 x float>, ptr %t1, align 1
;   %t2 = call <8 x i32> @llvm.x86.avx2.gather.d.d.256(<8 x i32> zeroinitializer, ptr %t3, <8 x i32> %t4, <8 x i32> %t5, i8 4)
;   %t6 = call <8 x i32> @llvm.x86.avx2.gather.d.d.256(<8 x i32> zeroinitializer, ptr %t3, <8 x i32> %t7, <8 x i32> %t8, i8 4)

; $ ursa-opt --width 16 --cpu neon emit --only 'gather|cttz'
; @clamped: %t0 = call i64 @llvm.cttz(i64 %t1, i1 true)
