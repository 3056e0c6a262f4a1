; A fourth byte may lie past the end, so a pixel takes two gathers.

define void @pixel(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr <4 x i8>, ptr %a, i64 %id
  %index = load i32, ptr %own
  %at = getelementptr i8, ptr %b, i32 %index
  %x = load <3 x i8>, ptr %at
  store <3 x i8> %x, ptr %own
  ret void
}

; $ ursa-opt fields dead --only 'load'
; @pixel:
;   v0: i32 = load v1
;   v2: i16 = load v3
;   v4: i8 = load v5
