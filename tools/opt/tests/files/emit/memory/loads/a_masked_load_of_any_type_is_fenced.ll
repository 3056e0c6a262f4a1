; With AVX-512, LLVM could fold the load into a multiply-add of halves, and unfold it with no mask.

define void @halves(ptr %a, i64 %n, i64 %id) {
entry:
  %inside = icmp ult i64 %id, %n
  br i1 %inside, label %then, label %done
then:
  %p = getelementptr half, ptr %a, i64 %id
  %x = load half, ptr %p
  store half %x, ptr %p
  br label %done
done:
  ret void
}

; $ ursa-opt --cpu x86-64-v4 --width 16 emit --only 'masked.load|fence'
; @halves:
;   %t0 = call <16 x half> @llvm.masked.load(ptr %t1, <16 x i1> %t2, <16 x half> zeroinitializer)
;   %t3 = call <8 x float> @llvm.arithmetic.fence(<8 x float> %t4)
