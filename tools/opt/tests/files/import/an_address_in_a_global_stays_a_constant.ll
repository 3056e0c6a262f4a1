; Any other constant expression is computed where it is used: for a phi, on the way in.

%pair = type { i32, i32 }
@"a table" = internal constant [2 x %pair] zeroinitializer
@0 = private global i64 0

define void @constants(ptr %a, i1 %test) {
entry:
  store ptr getelementptr ([2 x %pair], ptr @"a table", i64 0, i64 1, i32 1), ptr %a
  store i128 u0x10000000000000000, ptr @0
  br i1 %test, label %then, label %after
then:
  br label %after
after:
  %x = phi i64 [ 0, %entry ], [ ptrtoint (ptr @0 to i64), %then ]
  store i64 %x, ptr %a
  ret void
}

; $ ursa-opt dead
; @constants:
; b0:
;   v0: void = store Argument(0), getelementptr (i8, ptr @"a\20table", i64 12)
;   v1: void = store @"unnamed", 18446744073709551616
;   if v2 b1 else b2
; b1:
;   v3: i64 = ptrtoint @"unnamed"
;   jump b2
; b2:
;   v4: i64 = phi [b0, b1] 0, v3
;   v5: void = store Argument(0), v4
;   return

; $ ursa-opt --width 1 emit --only '@("|un)'
; @constants:
;   %t0 = ptrtoint ptr @"unnamed" to i64
;   store ptr getelementptr (i8, ptr @"a\20table", i64 12), ptr %t1, align 1
;   store i128 18446744073709551616, ptr @"unnamed", align 1
