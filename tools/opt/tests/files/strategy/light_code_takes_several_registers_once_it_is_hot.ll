; Four registers share the work of the loops. Quick code has one, which compiles sooner.

define void @store(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  ret void
}

; $ ursa-opt summary
; @store: width 32 (Registers)

; $ ursa-opt --tier quick summary
; @store: width 8 (Range)
