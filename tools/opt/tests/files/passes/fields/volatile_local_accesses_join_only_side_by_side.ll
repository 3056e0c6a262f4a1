; The parts of one vector join. A neighbour's element is not read before the store that hands it over.

define void @parts(ptr %local, i64 %id) {
  %own = getelementptr <4 x float>, ptr %local, i64 %id
  %x = load volatile <4 x float>, ptr %own
  store volatile <4 x float> %x, ptr %own
  ret void
}

define void @hand_over(ptr %local, i64 %id) {
  %own = getelementptr <4 x float>, ptr %local, i64 %id
  %second = getelementptr i8, ptr %own, i64 4
  %next = getelementptr i8, ptr %own, i64 20
  %x = load volatile float, ptr %own
  store volatile float %x, ptr %next
  %y = load volatile float, ptr %second
  ret void
}

; $ ursa-opt fields dead --only 'load|store'
; @parts:
;   v0: void = load 4 x float v1
;   v2: void = store v3, v4, v5, v6, v7
; @hand_over:
;   v0: float = load volatile v1
;   v2: void = store v3, v0
;   v4: float = load volatile v5
