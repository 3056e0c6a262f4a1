; Both loaded values are live at the sum. `%n` is the same in all lanes, and stays scalar.

define void @narrow(ptr %a, ptr %b, i32 %n, i64 %id) {
  %from = getelementptr i32, ptr %a, i64 %id
  %to = getelementptr i32, ptr %b, i64 %id
  %x = load i32, ptr %from
  %y = load i32, ptr %to
  %sum = add i32 %x, %y
  %z = mul i32 %sum, %n
  store i32 %z, ptr %to
  ret void
}

define void @wide(ptr %a, ptr %b, i64 %id) {
  %from = getelementptr i64, ptr %a, i64 %id
  %to = getelementptr i64, ptr %b, i64 %id
  %x = load i64, ptr %from
  %y = load i64, ptr %to
  %sum = add i64 %x, %y
  store i64 %sum, ptr %to
  ret void
}

; $ ursa-opt pressure
; @narrow: registers: 2
; @wide: registers: 4
