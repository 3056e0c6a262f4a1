; The first sum goes back where it came from. The second is used again, and the third is in global
; memory, so those stay as they are.

define void @counts(ptr %local, ptr %a, i64 %id) {
  %own = getelementptr i64, ptr %a, i64 %id
  %bin = load i64, ptr %own
  %p = getelementptr i32, ptr %local, i64 %bin
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  %old2 = load i32, ptr %p
  %new2 = add i32 %old2, 2
  store i32 %new2, ptr %p
  %q = getelementptr i32, ptr %a, i64 %bin
  %old3 = load i32, ptr %q
  %new3 = add i32 %old3, %new2
  store i32 %new3, ptr %q
  ret void
}

; $ ursa-opt updates dead --only 'load|store|atomic'
; @counts:
;   v0: i64 = load v1
;   v2: i32 = atomicrmw(add, relaxed) v3, 1
;   v4: i32 = load v3
;   v5: void = store v3, v6
;   v7: i32 = load v8
;   v9: void = store v8, v10
