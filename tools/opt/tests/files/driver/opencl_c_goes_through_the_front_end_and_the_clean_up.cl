// The id is defined from the loops' counters, which shows that the store is contiguous.

kernel void fill(global int *a) { a[get_global_id(0)] = 7; }

// $ ursa-opt --width 8 emit --only 'store.*i32 7'
// @fill: store <8 x i32> splat (i32 7), ptr %t0, align 1
