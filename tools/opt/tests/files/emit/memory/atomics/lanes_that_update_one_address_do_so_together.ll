; The operands are added up, so that one atomic serves the chunk. Local memory has one thread, and
; needs none.

define void @global(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %old = atomicrmw add ptr %b, i32 %x monotonic
  store i32 %old, ptr %own
  ret void
}

define void @local(ptr %a, ptr %local, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %x = load i32, ptr %own
  %old = atomicrmw add ptr %local, i32 %x monotonic
  ret void
}

; $ ursa-opt --width 8 emit --only 'atomicrmw|add <[124] x|(load|store) i32.*%local'
; @global:
;   %t0 = add <4 x i32> %t1, %t2
;   %t3 = add <2 x i32> %t4, %t5
;   %t6 = add <1 x i32> %t7, %t8
;   %t9 = atomicrmw add ptr %t10, i32 %t11 monotonic
; @local:
;   %t0 = add <4 x i32> %t1, %t2
;   %t3 = add <2 x i32> %t4, %t5
;   %t6 = add <1 x i32> %t7, %t8
;   %t9 = load i32, ptr %local, align 1
;   store i32 %t10, ptr %local, align 1
