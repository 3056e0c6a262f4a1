; Hot code scatters in a loop over the lanes if it has no tactics, and quick code does without the loop if it may.

define void @scatter(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %to = getelementptr i32, ptr %b, i32 %index
  store i32 1, ptr %to
  ret void
}

; $ ursa-opt --cpu x86-64-v4 --strategy lanes,16 emit --only cttz
; @scatter: %t0 = call i64 @llvm.cttz(i64 %t1, i1 true)

; $ ursa-opt --cpu x86-64-v4 --tier quick --strategy lanes,16,straight-gathers,gather-instructions emit --only cttz
; @scatter:
