; The first sum is stored once, after its loop. The second may be in local memory, so its loop stores it.

declare ptr @ursa.local_base() memory(none)

define void @ursa.kernel(ptr noalias readonly %args) {
entry:
  %global = load ptr, ptr %args
  %n.at = getelementptr i8, ptr %args, i64 8
  %n = load i32, ptr %n.at
  %tile = call ptr @ursa.local_base()
  br label %apart
apart:
  %i = phi i32 [ 0, %entry ], [ %i.next, %apart ]
  %p = getelementptr i32, ptr %tile, i32 %i
  %x = load i32, ptr %p
  %old = load i32, ptr %global
  %sum = add i32 %old, %x
  store i32 %sum, ptr %global
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %apart, label %between
between:
  %is.long = icmp sgt i32 %n, 9
  %generic = select i1 %is.long, ptr %global, ptr %tile
  br label %either
either:
  %j = phi i32 [ 0, %between ], [ %j.next, %either ]
  %q = getelementptr i16, ptr %tile, i32 %j
  %y = load i16, ptr %q
  %was = load i16, ptr %generic
  %total = add i16 %was, %y
  store i16 %total, ptr %generic
  %j.next = add nsw i32 %j, 1
  %again = icmp slt i32 %j.next, %n
  br i1 %again, label %either, label %exit
exit:
  ret void
}

; $ ursa-opt dead --only '^b|load|store|if'
; @ursa.kernel:
; b0:
;   v0: i32 = load Argument(0)
; b1:
;   v1: i32 = load v2
;   if v3 b1 else b2
; b2:
;   v4: void = store Argument(0), v5
;   v6: i16 = load v7
; b3:
;   v8: i16 = load v9
;   v10: void = store v7, v11
;   if v12 b3 else b4
; b4:
