; Each chunk clears a flag, the arm sets it, and the loop over the chunks goes on only if it is set.
; The second region has no gate, so there it starts out set.

declare void @ursa.barrier()

define void @gated(ptr %a, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %test = icmp ult i64 %id, %n
  br i1 %test, label %then, label %after
then:
  store i32 1, ptr %own
  br label %after
after:
  call void @ursa.barrier()
  ret void
}

; $ ursa-opt --width 8 emit --only '(store|load|and) i1'
; @gated:
;   store i1 0, ptr %t0, align 1
;   store i1 -1, ptr %t0, align 1
;   %t1 = load i1, ptr %t0, align 1
;   %t2 = and i1 %t3, %t1
;   store i1 -1, ptr %t0, align 1
;   %t4 = load i1, ptr %t0, align 1
;   %t5 = and i1 %t6, %t4
