; A chunk must be one sub-group, of 16, if the kernel can tell.

declare void @ursa.sub_group_barrier()

define void @store(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  store i32 1, ptr %own
  ret void
}

define void @sub_groups() {
  call void @ursa.sub_group_barrier()
  ret void
}

; $ ursa-opt --width 2 summary
; @store: width 2 (Forced)
; @sub_groups: width 16 (SubGroups)
