; The addresses need 64 bits in each lane anyway, so the extension stays.

define void @scatter(ptr %a, i64 %n, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %loaded = load ptr, ptr %own, align 4
  %wide = zext i32 %index to i64
  %p = getelementptr [3 x i32], ptr %loaded, i64 %wide, i64 %n
  store i32 0, ptr %p
  ret void
}

; $ ursa-opt indexed dead --only 'indexed|zext'
; @scatter: v0: i64 = zext v1
