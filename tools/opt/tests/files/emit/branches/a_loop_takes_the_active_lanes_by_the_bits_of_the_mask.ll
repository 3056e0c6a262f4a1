; The lowest set bit picks a lane's operand from an array, and is cleared after the call. Inactive
; lanes cost nothing.

declare void @f(float)

define void @call(ptr %a, i32 %m, i64 %id) {
  %i = trunc i64 %id to i32
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load float, ptr %own
  %test = icmp ult i32 %i, %m
  br i1 %test, label %then, label %after
then:
  call void @f(float %x)
  br label %after
after:
  ret void
}

; $ ursa-opt --width 8 emit --only 'cttz|@"f"|(sub|and|icmp ne) i64|alloca <8 x float>'
; @call:
;   %t0 = alloca <8 x float>, align 32
;   %t1 = alloca <8 x float>, align 32
;   %t2 = call i64 @llvm.cttz(i64 %t3, i1 true)
;   call  void @"f"(float  %t4)
;   %t5 = sub i64 %t3, 1
;   %t6 = and i64 %t3, %t5
;   %t7 = icmp ne i64 %t6, 0
