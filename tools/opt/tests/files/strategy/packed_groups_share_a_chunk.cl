// The groups' ids follow from the items', so the store is contiguous over four groups.

kernel void pairs(global int *a) {
    a[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 7;
}

// $ ursa-opt --loops packed-2x1x1 --width 8 emit --only 'store.*i32 7'
// @pairs:
//   store <8 x i32> splat (i32 7), ptr %t0, align 1
//   call void @llvm.masked.store(<8 x i32> splat (i32 7), ptr %t0, <8 x i1> %t1)
