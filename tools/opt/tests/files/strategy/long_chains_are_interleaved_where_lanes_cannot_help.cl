// Groups of one item leave no lanes to fill, so the items of two groups take turns. Vectors that
// fill the registers are kept, and AVX-512 has room for four items' worth. Larger groups have lanes.

#define LINK x = (x ^ x >> 7) * 0x2c1b3c6d;
#define FOUR LINK LINK LINK LINK
#define HASH(T) size_t i = get_global_id(0); T x = a[i]; FOUR FOUR FOUR FOUR a[i] = x;

kernel void scalars(global uint *a) { HASH(uint) }
kernel void vectors(global uint16 *a) { HASH(uint16) }
kernel void short_chain(global uint16 *a) { uint16 x = a[get_group_id(0)]; LINK a[get_group_id(0)] = x; }

// $ ursa-opt --cpu x86-64-v4 --loops 1x1x1 strategies
// @scalars: 2 items interleaved; 4 items interleaved; scalar code
// @vectors: 4 items interleaved; 2 items interleaved; its own vectors
// @short_chain: its own vectors

// $ ursa-opt --cpu x86-64-v4 summary
// @scalars: width 64 (Registers)
// @vectors: width 16 (Registers)
// @short_chain: width 64 (Registers)
