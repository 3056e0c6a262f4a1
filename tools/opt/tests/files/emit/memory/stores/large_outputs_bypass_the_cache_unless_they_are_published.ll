; 64 MiB would only push itself out of the cache. But a release does not order streaming stores, so
; the last two kernels have none.

define void @plain(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  ret void
}

define void @fence(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  fence release
  ret void
}

define void @release(ptr %a, ptr %b, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  store atomic i32 1, ptr %b release, align 4
  ret void
}

; $ ursa-opt --width 16 --items 16777216 emit --only 'store <16|sfence'
; @plain:
;   store <16 x i32> splat (i32 1), ptr %t0, align 64, !nontemporal !1
;   store <16 x i32> splat (i32 1), ptr %t0, align 1
;   call void @llvm.x86.sse.sfence()
; @fence: store <16 x i32> splat (i32 1), ptr %t0, align 1
; @release: store <16 x i32> splat (i32 1), ptr %t0, align 1
