; AVX2's comparisons and blends work on whole lanes, so the mask is widened, and its signs are
; tested. AVX-512 keeps the bits.

define void @choose(ptr %a, i32 %m, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %test = icmp ult i32 %x, %m
  %y = select i1 %test, i32 %x, i32 7
  store i32 %y, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit --only 'icmp ... <|x i1>'
; @choose:
;   %t0 = icmp ult <8 x i32> %t1, %t2
;   %t3 = sext <8 x i1> %t0 to <8 x i32>
;   %t4 = icmp slt <8 x i32> %t3, splat (i32 0)
;   %t5 = select <8 x i1> %t4, <8 x i32> %t1, <8 x i32> splat (i32 7)

; $ ursa-opt --width 8 --cpu x86-64-v4 emit --only 'icmp ... <|x i1>'
; @choose:
;   %t0 = icmp ult <8 x i32> %t1, %t2
;   %t3 = select <8 x i1> %t0, <8 x i32> %t1, <8 x i32> splat (i32 7)
