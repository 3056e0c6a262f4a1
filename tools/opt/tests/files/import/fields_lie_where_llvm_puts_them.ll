; The struct takes 64 bytes, and its members start at 16, 32, 44 and 48.

%"a = b" = type { i8, <3 x i32>, <{ i8, i64 }>, i24, i128 }

define void @fields(ptr %a) {
  %p = getelementptr %"a = b", ptr %args, i64 1, i32 1
  %q = getelementptr %"a = b", ptr %args, i64 1, i32 2, i32 1
  %r = getelementptr %"a = b", ptr %args, i64 1, i32 3
  %s = getelementptr %"a = b", ptr %args, i64 1, i32 4
  %w = load i8, ptr %p
  %x = load i8, ptr %q
  %y = load i8, ptr %r
  %z = load i8, ptr %s
  store i8 %w, ptr %a
  store i8 %x, ptr %a
  store i8 %y, ptr %a
  store i8 %z, ptr %a
  ret void
}

; $ ursa-opt dead
; @fields:
; b0:
;   v0: void = store Argument(0), Argument(80)
;   v1: void = store Argument(0), Argument(97)
;   v2: void = store Argument(0), Argument(108)
;   v3: void = store Argument(0), Argument(112)
;   return
