; In the first, 1 comes only from where `%n` is 1, so `%n` is stored. In the second it comes from
; the other arm, and the phi stays.

define void @same(ptr %a, i32 %n, i64 %id) {
entry:
  %is_one = icmp eq i32 %n, 1
  br i1 %is_one, label %one, label %join
one:
  %is_low = icmp ult i64 %id, 5
  br i1 %is_low, label %low, label %join
low:
  br label %join
join:
  %m = phi i32 [ %n, %entry ], [ 1, %one ], [ 1, %low ]
  store i32 %m, ptr %a
  ret void
}

define void @other(ptr %a, i32 %n) {
entry:
  %is_one = icmp eq i32 %n, 1
  br i1 %is_one, label %one, label %join
one:
  br label %join
join:
  %m = phi i32 [ 1, %entry ], [ %n, %one ]
  store i32 %m, ptr %a
  ret void
}

; $ ursa-opt equalities --only 'phi|store'
; @same: v0: void = store Argument(0), Argument(8)
; @other:
;   v0: i32 = phi [b0, b1] 1, Argument(8)
;   v1: void = store Argument(0), v0
