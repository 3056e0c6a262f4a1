// A quotient that is made after the load cannot be asked before it, so that prefetch has no bound. A test
// that no iteration changes is passed over for the one that counts.

kernel void late(global float *a, global int *stops, int n, uint d) {
    float sum = 0;
    for (long i = 0;; i++) {
        if (stops[i] == 7) break;
        stops[0] = 1;
        if (stops[i + 9] == 3) break;
        sum += a[i * n + get_global_id(0)];
        if (i >= (uint)get_group_id(0) / d * 3 + 1) break;
    }
    a[get_global_id(0)] = sum;
}

kernel void fixed(global float *a, global float *out, int n, int count) {
    int id = get_global_id(0);
    for (int i = 0; i < count; i++) {
        float x = a[(long)i * n + id];
        if (id > 2 * (int)get_local_id(0)) break;
        out[i * n + id] = x;
    }
}

// $ ursa-opt --width 16 emit --only 'prefetch|freeze i1'
// @late: call void @llvm.prefetch(ptr %t0, i32 0, i32 3, i32 1)
// @fixed:
//   %t0 = freeze i1 %t1
//   call void @llvm.prefetch(ptr %t2, i32 0, i32 3, i32 1)
