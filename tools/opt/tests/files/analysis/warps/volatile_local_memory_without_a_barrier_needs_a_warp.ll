; Only the first counts on its neighbour's store having run: the second has a barrier, and the third
; is a plain race.

declare void @ursa.barrier()

define void @volatile(ptr %a, ptr %local, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %slot = getelementptr i32, ptr %local, i64 %id
  %beside = getelementptr i32, ptr %slot, i64 1
  store volatile i32 1, ptr %slot
  %x = load volatile i32, ptr %beside
  store i32 %x, ptr %own
  ret void
}

define void @barrier(ptr %a, ptr %local, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %slot = getelementptr i32, ptr %local, i64 %id
  %beside = getelementptr i32, ptr %slot, i64 1
  store volatile i32 1, ptr %slot
  call void @ursa.barrier()
  %x = load volatile i32, ptr %beside
  store i32 %x, ptr %own
  ret void
}

define void @plain(ptr %a, ptr %local, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  %slot = getelementptr i32, ptr %local, i64 %id
  %beside = getelementptr i32, ptr %slot, i64 1
  store i32 1, ptr %slot
  %x = load i32, ptr %beside
  store i32 %x, ptr %own
  ret void
}

; $ ursa-opt prepare warps
; @volatile: warp-synchronous: true
; @barrier: warp-synchronous: false
; @plain: warp-synchronous: false
