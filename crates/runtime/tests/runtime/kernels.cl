kernel void nothing() {}

kernel void affine(global uint *data, uint factor, uint addend) {
  size_t i = get_global_id(0);
  data[i] = data[i] * factor + addend;
}

kernel void mix_in(global uint *to, global const uint *from) {
  size_t i = get_global_id(0);
  to[i] = to[i] * 31 + from[i];
}

kernel void churn(global uint *data, global const uint *rounds) {
  size_t i = get_global_id(0);
  uint value = data[i];
  for (uint round = 0; round < *rounds; ++round) value = value * 1664525 + 1013904223;
  data[i] = value;
}

kernel void await_flag(volatile global uint *flags) {
  flags[1] = 1;
  while (flags[0] == 0) {}
}

kernel void meet(volatile global uint *arrivals) {
  atomic_inc(arrivals);
  while (*arrivals < get_num_groups(0)) {}
}

kernel void two_locals(global uint *out, local uchar *small, local uint *wide) {
  size_t i = get_local_id(0), last = get_local_size(0) - 1;
  small[i] = i;
  wide[i] = 1000 * i;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = small[last - i] + wide[last - i];
}

kernel void divide(global float *values) {
  size_t i = 2 * get_global_id(0);
  values[i] /= values[i + 1];
}

kernel void divide_doubles(global double *a, global const double *b) {
  a[get_global_id(0)] /= b[get_global_id(0)];
}

kernel void deep(global uint *data) {
  volatile uint table[100000];
  for (uint i = 0; i < 100000; ++i) table[i] = 3 * i;
  *data = table[*data];
}

kernel void chain(volatile global uint *sums) {
  size_t i = get_global_id(0);
  while (i > 0 && sums[i - 1] == 0) {}
  sums[i] = i > 0 ? sums[i - 1] + 1 : 1;
}
