// The first store is contiguous. The second variable is set again and again, and stays volatile.

kernel void copy(global int *a) {
    volatile int id = get_global_id(0);
    a[id] = 7;
}

kernel void busy(global int *a) {
    for (volatile int i = get_global_id(0); i < 1000; i++) {}
}

// $ ursa-opt dead --only 'store|load'
// @copy: v0: void = store v1, 7
// @busy:
//   v0: void = store v1, v2
//   v3: i32 = load volatile v1
//   v4: i32 = load volatile v1
//   v5: void = store v1, v6
//   v7: i32 = load volatile v1
