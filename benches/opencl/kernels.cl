// Kernels that an interpreter can finish. Each runs as N x N work-items in groups of TILE x TILE, on
// arrays of N * N elements, and its result is exact.
#define KERNEL(name) kernel void name(global const uint *a, global const uint *b, global uint *out)
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define LX ((int)get_local_id(0))
#define LY ((int)get_local_id(1))
#define AT (Y * N + X)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define DEPTH 32

KERNEL(triad) { out[AT] = a[AT] + 3 * b[AT]; }

KERNEL(stencil) {
  const bool is_edge = X == 0 || Y == 0 || X == N - 1 || Y == N - 1;
  out[AT] = is_edge ? a[AT] : 4 * a[AT] - a[AT - 1] - a[AT + 1] - a[AT - N] - a[AT + N];
}

KERNEL(gather) {
  uint at = AT;
  for (int step = 0; step < 8; ++step) at = a[at] % (N * N);
  out[AT] = b[at];
}

KERNEL(transpose) {
  local uint tile[TILE][TILE + 1];
  tile[LY][LX] = a[AT];
  SYNC;
  out[(X - LX + LY) * N + Y - LY + LX] = tile[LX][LY];
}

KERNEL(gemm_naive) {
  uint sum = 0;
  for (int k = 0; k < DEPTH; ++k) sum += a[Y * DEPTH + k] * b[k * N + X];
  out[AT] = sum;
}

KERNEL(gemm_tiled) {
  local uint rows[TILE][TILE], columns[TILE][TILE];
  uint sum = 0;
  for (int base = 0; base < DEPTH; base += TILE) {
    rows[LY][LX] = a[Y * DEPTH + base + LX];
    columns[LY][LX] = b[(base + LY) * N + X];
    SYNC;
    for (int k = 0; k < TILE; ++k) sum += rows[LY][k] * columns[k][LX];
    SYNC;
  }
  out[AT] = sum;
}

KERNEL(mandelbrot) {
  const float cr = fma(X, 3.0f / N, -2.0f), ci = fma(Y, 3.0f / N, -1.5f);
  float zr = 0, zi = 0;
  uint count = 0;
  for (; count < 64 && fma(zr, zr, zi * zi) <= 4; ++count) {
    const float next = fma(zr, zr, fma(-zi, zi, cr));
    zi = fma(2 * zr, zi, ci);
    zr = next;
  }
  out[AT] = count;
}

KERNEL(histogram) {
  local uint counts[TILE * TILE];
  const int own = LY * TILE + LX;
  counts[own] = 0;
  SYNC;
  for (int shift = 0; shift < 32; shift += 8) atomic_inc(counts + (a[AT] >> shift) % (TILE * TILE));
  SYNC;
  atomic_add(out + own, counts[own]);
}

KERNEL(tree_reduce) {
  local uint partial[TILE * TILE];
  const int own = LY * TILE + LX;
  partial[own] = a[AT];
  for (int stride = TILE * TILE / 2; stride > 0; stride /= 2) {
    SYNC;
    if (own < stride) partial[own] += partial[own + stride];
  }
  if (own == 0) out[AT] = partial[0];
}
