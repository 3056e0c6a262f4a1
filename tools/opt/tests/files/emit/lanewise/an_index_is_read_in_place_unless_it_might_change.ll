; In the first two the lanes take their indices straight from `%a`. The others need a copy on the
; stack, since a store may change the array or the vector is wanted anyway.

define void @gather(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %far = getelementptr i32, ptr %b, i32 %index
  %found = load i32, ptr %far
  store i32 %found, ptr %own
  ret void
}

define void @histogram(ptr %a, ptr %local, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %bin = getelementptr i32, ptr %local, i32 %index
  %old = atomicrmw add ptr %bin, i32 1 monotonic
  ret void
}

define void @store_between(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %far = getelementptr i32, ptr %b, i32 %index
  store i32 1, ptr %own
  %found = load i32, ptr %far
  store i32 %found, ptr %own
  ret void
}

define void @scatter(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %far = getelementptr i32, ptr %b, i32 %index
  store i32 1, ptr %far
  ret void
}

define void @other_use(ptr %a, ptr %b, ptr %local, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %index = load i32, ptr %own
  %far = getelementptr i32, ptr %b, i32 %index
  %found = load i32, ptr %far
  store i32 %found, ptr %own
  store i32 %index, ptr %local
  ret void
}

; $ ursa-opt --width 8 emit --only 'alloca <8 x i32>'
; @gather:
; @histogram:
; @store_between: %t0 = alloca <8 x i32>, align 32
; @scatter: %t0 = alloca <8 x i32>, align 32
; @other_use: %t0 = alloca <8 x i32>, align 32
