// A chunk of 16 lanes reads two rows of 32 bytes.

kernel void columns(global const float *a, global float *sums, int n) {
    int row = get_local_id(0) / 8, column = get_local_id(0) % 8;
    float sum = 0;
    for (int k = 0; k < n; k += 8) sum += a[(k + row) * 1024 + column];
    sums[get_global_id(0)] = sum;
}

// $ ursa-opt --width 16 emit --only prefetch
// @columns:
//   call void @llvm.prefetch(ptr %t0, i32 0, i32 3, i32 1)
//   call void @llvm.prefetch(ptr %t1, i32 0, i32 3, i32 1)
