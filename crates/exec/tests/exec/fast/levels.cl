// Operations whose vector code depends on what the CPU has.

#define KERNEL(name) kernel void name(global uint *out, global const uint *in, int n)

KERNEL(masked) {
    int i = get_global_id(0);
    if (i < n && in[i] % 3 != 0) {
        out[n - i] = in[in[i] % 512];
        ((global uchar *)(out + 100))[i] = ((global const ushort *)in)[i + 1] >> 3;
        ((global ulong *)(out + 200))[i] = (ulong)in[i] * in[i + 1];
    }
}

KERNEL(fields) {
    int i = get_global_id(0);
    vstore3(vload4(i, in).wxy + (uint3)(1, 2, 3), i, out);
    vstore4(vload4(i, (global const uchar *)in).zyxw, i, (global uchar *)(out + 300));
}

KERNEL(divided) {
    int i = get_global_id(0);
    ulong wide = (ulong)in[i] << (i & 16 ? 20 : 0);
    out[i] = in[i] / (in[i + 1] % 1000 + 1) + wide % (i + 1) + i / n + mul_hi(wide, wide << 9);
}

KERNEL(halves) {
    int i = get_global_id(0);
    float x = floor((in[i] % 4096) * 0.25f);
    vstore_half(fma(x, 0.5f, 1.0f), i, (global half *)out);
}

KERNEL(together) {
    local uint tile[40];
    int i = get_global_id(0), l = get_local_id(0);
    uint steps = 0;
    for (uint x = in[i] % 64; x != 0; x /= 2)
        steps += x;
    tile[l] = steps;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[39 - l] + sub_group_scan_inclusive_add(steps) + sub_group_broadcast(in[i], 3);
}
