; Hot code gathers in a loop over the lanes if it has no tactics, and quick code uses the instruction if it may.

define void @gather(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %from = getelementptr i32, ptr %b, i32 %index
  %x = load i32, ptr %from
  store i32 %x, ptr %own
  ret void
}

; $ ursa-opt --cpu x86-64-v4 --strategy lanes,16 emit --only 'cttz|gather'
; @gather: %t0 = call i64 @llvm.cttz(i64 %t1, i1 true)

; $ ursa-opt --cpu x86-64-v4 --tier quick --strategy lanes,16,straight-gathers,gather-instructions emit --only 'cttz|gather'
; @gather: %t0 = call <16 x i32> @llvm.masked.gather(<16 x ptr> %t1, <16 x i1> splat (i1 -1), <16 x i32> zeroinitializer)
