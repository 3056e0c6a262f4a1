; The whole function for the least kernel: the outer loop runs between two fields of the frame, and
; the inner one takes a group's 64 items 8 at a time.

define void @store(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  ret void
}

; $ ursa-opt --width 8 emit
; @store:
; define void @ursa.run(ptr noalias readonly %args, ptr noalias readonly %frame, ptr %local, ptr noalias %state) nounwind "min-legal-vector-width"="256" "prefer-vector-width"="256" {
; b0:
;   %t0 = alloca [0 x i8], align 16
;   %t1 = alloca i64, align 8
;   %t2 = alloca i32, align 4
;   %t3 = alloca i64, align 8
;   %t4 = alloca i1, align 1
;   %t5 = load ptr, ptr %args, align 1
;   %t6 = getelementptr i8, ptr %frame, i64 16
;   %t7 = load i64, ptr %t6, align 1
;   %t8 = getelementptr i8, ptr %frame, i64 24
;   %t9 = load i64, ptr %t8, align 1
;   store i64 %t7, ptr %t1, align 1
;   br label %b9
; b9:
;   %t10 = load i64, ptr %t1, align 1
;   br label %b11
; b11:
;   store i32 0, ptr %t2, align 1
;   store i64 0, ptr %t3, align 1
;   br label %b16
; b16:
;   %t11 = load i64, ptr %t3, align 1
;   store i1 -1, ptr %t4, align 1
;   br label %b19
; b19:
;   %t12 = mul i64 %t11, 4
;   %t13 = getelementptr i8, ptr %t5, i64 %t12
;   store <8 x i32> splat (i32 1), ptr %t13, align 1
;   br label %b14
; b14:
;   %t14 = load i64, ptr %t3, align 1
;   %t15 = add nuw i64 %t14, 8
;   store i64 %t15, ptr %t3, align 1
;   %t16 = icmp ult i64 %t15, 64
;   %t17 = load i1, ptr %t4, align 1
;   %t18 = and i1 %t16, %t17
;   br i1 %t18, label %b16, label %b15
; b15:
;   %t19 = load i32, ptr %t2, align 1
;   br label %b8
; b8:
;   %t20 = load i64, ptr %t1, align 1
;   %t21 = add nuw i64 %t20, 1
;   store i64 %t21, ptr %t1, align 1
;   %t22 = icmp ult i64 %t21, %t9
;   br i1 %t22, label %b9, label %b31
; b31:
;   ret void
; }
; !0 = !{!"branch_weights", i32 200, i32 1}
; !1 = !{i32 1}
; !2 = distinct !{!2, !{!"llvm.loop.unroll.count", i32 4}}
; !3 = distinct !{!3, !{!"llvm.loop.vectorize.enable", i1 false}}
