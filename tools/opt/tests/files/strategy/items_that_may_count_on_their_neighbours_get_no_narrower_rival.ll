; The first reads its neighbour's slot with no barrier, which works only while the two run in step. So
; it is offered no fewer lanes than it starts with, or than a warp has. The second may run at any width.

declare void @ursa.barrier()

define void @race(ptr %a, ptr %local, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %slot = getelementptr i32, ptr %local, i64 %id
  %beside = getelementptr i32, ptr %slot, i64 1
  store i32 1, ptr %slot
  %x = load i32, ptr %beside
  store i32 %x, ptr %own
  ret void
}

define void @barrier(ptr %a, ptr %local, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %slot = getelementptr i32, ptr %local, i64 %id
  %beside = getelementptr i32, ptr %slot, i64 1
  store i32 1, ptr %slot
  call void @ursa.barrier()
  %x = load i32, ptr %beside
  store i32 %x, ptr %own
  ret void
}

; $ ursa-opt --cpu x86-64-v4 strategies
; @race: 64 lanes; 32 lanes
; @barrier: 64 lanes; 16 lanes; 32 lanes; 8 lanes; scalar code
