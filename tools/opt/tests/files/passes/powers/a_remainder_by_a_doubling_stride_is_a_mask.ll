; The stride doubles, so it has one bit. Once it triples, the remainder takes a division.

define void @doubles(ptr %a, i32 %x) {
entry:
  br label %loop
loop:
  %stride = phi i32 [ 1, %entry ], [ %next, %loop ]
  %rest = srem i32 %x, %stride
  store volatile i32 %rest, ptr %a
  %next = shl i32 %stride, 1
  %more = icmp slt i32 %next, %x
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @triples(ptr %a, i32 %x) {
entry:
  br label %loop
loop:
  %stride = phi i32 [ 1, %entry ], [ %next, %loop ]
  %rest = srem i32 %x, %stride
  store volatile i32 %rest, ptr %a
  %next = mul i32 %stride, 3
  %more = icmp slt i32 %next, %x
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; $ ursa-opt powers --only '= (srem|and|sub|add|ashr)'
; @doubles:
;   v0: i32 = sub v1, 1
;   v2: i32 = ashr Argument(8), 31
;   v3: i32 = and v2, v0
;   v4: i32 = add Argument(8), v3
;   v5: i32 = and v4, v0
;   v6: i32 = sub v5, v3
; @triples: v0: i32 = srem Argument(8), v1
