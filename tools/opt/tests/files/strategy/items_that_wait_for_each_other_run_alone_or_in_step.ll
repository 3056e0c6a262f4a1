; A lane that spins would starve a masked one, so a wait takes width 1. With sub-groups that is not
; allowed, unless all lanes leave the loop together. Volatile local memory needs a warp.

declare void @ursa.sub_group_barrier()

define void @lock(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  br label %spin
spin:
  %flag = load atomic i32, ptr %own acquire, align 4
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  ret void
}

define void @lock_in_a_sub_group(ptr %a, i64 %id) {
  %own = getelementptr i32, ptr %a, i64 %id
  br label %spin
spin:
  %flag = load atomic i32, ptr %own acquire, align 4
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  call void @ursa.sub_group_barrier()
  ret void
}

define void @one_flag_in_a_sub_group(ptr %a) {
  br label %spin
spin:
  %flag = load atomic i32, ptr %a acquire, align 4
  %again = icmp eq i32 %flag, 0
  br i1 %again, label %spin, label %done
done:
  call void @ursa.sub_group_barrier()
  ret void
}

define void @warp(ptr %local, i64 %id) {
  %slot = getelementptr i32, ptr %local, i64 %id
  store volatile i32 1, ptr %slot
  %x = load volatile i32, ptr %local
  ret void
}

; $ ursa-opt --width 8 summary
; @lock: width 1 (Locks)
; @lock_in_a_sub_group: error: it has sub-group operations, and an item may wait for another of its sub-group
; @one_flag_in_a_sub_group: width 16 (SubGroups)
; @warp: width 32 (Warps)
; [exit status 1]
