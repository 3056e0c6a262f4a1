// Kernels whose size or shape earns them code that small ones do not get.

#define KERNEL(name) kernel void name(global uint *out, global const uint *in, int n)
#define FOUR(step, k) step(k) step(k + 1) step(k + 2) step(k + 3)
#define SIXTEEN(step, k) FOUR(step, k) FOUR(step, k + 4) FOUR(step, k + 8) FOUR(step, k + 12)

KERNEL(own_vectors) {
    size_t i = get_global_id(0);
    ((global float8 *)out)[i] = ((global const float8 *)in)[i + n];
}

#define LINK(k) x = fabs(x - (float)(k));

KERNEL(chains) {
    size_t i = get_global_id(0);
    float16 x = convert_float16(((global const int16 *)in)[i] & 1023);
    FOUR(LINK, 200) FOUR(LINK, 50)
    ((global float16 *)out)[i] = x;
}

#define STEP tile[l] = x; barrier(CLK_LOCAL_MEM_FENCE); x = 3 * tile[39 - l] + first; barrier(CLK_LOCAL_MEM_FENCE);
#define FIVE_STEPS STEP STEP STEP STEP STEP

KERNEL(many_barriers) {
    local uint tile[40];
    uint l = get_local_id(0), x = in[get_global_id(0)], first = in[get_group_id(0)];
    for (int round = 73; round < n; round++) {
        FIVE_STEPS FIVE_STEPS FIVE_STEPS
    }
    out[get_global_id(0)] = x;
}

#define BRANCH(k) if (in[k] & 1) out[i] = 3 * out[i] + k;

KERNEL(many_blocks) {
    size_t i = get_global_id(0);
    out[i] = in[i];
    SIXTEEN(BRANCH, 0) SIXTEEN(BRANCH, 16) SIXTEEN(BRANCH, 32) SIXTEEN(BRANCH, 48) FOUR(BRANCH, i)
}

KERNEL(streaming) {
    size_t i = get_global_id(0);
    out[i + n] = i + 1;
}

// Reading the stride from memory keeps it out of every variant.
KERNEL(strided) {
    int at = (int)get_global_id(0) * (int)(1 + ((n ^ in[0]) & 1));
    out[at] = in[at] + 1;
}

KERNEL(grid_stride) {
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = in[i] + 1;
}

KERNEL(hundred) {
    local uint tile[100];
    size_t i = get_global_id(0), l = get_local_id(0);
    tile[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[99 - l] + work_group_scan_inclusive_add(in[i]);
}

// LLVM takes the bit from a load of <128 x i1>.
KERNEL(packed_bits) {
    size_t i = get_global_id(0);
    bool is_odd = ((global const uint4 *)in)[i].z & 1;
    if (is_odd != (i < n))
        out[i] = 7;
}
