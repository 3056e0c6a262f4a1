// Each kernel runs as one group of 10 x 4, and reports the line of a check that fails.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define TEST(NAME) kernel void NAME(global int *failed, global int *memory, int zero)
#define CHECK(CONDITION) if (!(CONDITION)) atomic_max(failed, __LINE__)
#define ID ((int)get_local_linear_id())

TEST(exact_cases_that_programs_rely_on) {
  float one = zero + 1;
  CHECK(exp(one - 1) == 1 && cos(one - 1) == 1 && log(one) == 0 && erf(one * INFINITY) == 1);
  // Array libraries take 5 ** 3 this way, and expect it within one place.
  CHECK(exp(0x1.350318p+2f * one) == 0x1.f40002p+6f);
  CHECK(exp2(one * (ID - 20)) == ldexp(one, ID - 20) && log2(ldexp(one, ID - 149)) == ID - 149);
  CHECK(pow(one * ID, 3 * one) == ID * ID * ID && pow(1.0 * ID, 5.0 * one) == (long)ID * ID * ID * ID * ID);
  CHECK(pow(10 * one, 7 * one) == 1e7f && pown(10.0 * one, 22) == 1e22 && rootn(-243 * one, 5) == -3);
  CHECK(log10(1000 * one) == 3 && log10(1e15 * one) == 15 && cbrt(one * ID * ID * ID) == ID);
  CHECK(tgamma(11.0 * one) == 3628800 && lgamma(2.0 * one) == 0 && hypot(3 * one, 4 * one) == 5);
  CHECK(tanpi(one / 4) == 1 && tanpi(one / 8) == (float)(M_SQRT2 - 1) && tanpi(one / 2) == INFINITY);
  CHECK(isnan(half_sin(one / zero)) && isnan(half_cos(one / zero)) && isnan(half_tan(-one / zero)));
  CHECK(atan2(one, one) == M_PI_4_F && atan2pi(one, -one) == 0.75f && acos(-one) == M_PI_F);
}

TEST(doubles_nearest_to_a_multiple_of_half_pi) {
  double x = ldexp(6381956970095103.0 + zero, 797);
  CHECK(fabs(cos(x) / -4.687165924254627611e-19 - 1) < 4 * DBL_EPSILON);
  CHECK(fabs(tan(x) * -4.687165924254627611e-19 - 1) < 5 * DBL_EPSILON);
}

TEST(common_and_bitwise_float_functions) {
  float one = zero + 1;
  CHECK(all(clamp((float4)(-1, 0.5f, 3, NAN), 0.0f, one) == (float4)(0, 0.5f, 1, 0)));
  CHECK(all(step(one, (float2)(0.5f, 1)) == (float2)(0, 1)) && mix(2.0f, 6.0f, one / 4) == 3);
  CHECK(all(smoothstep(0.0f, 4 * one, (float3)(-1, 1, 9)) == (float3)(0, 0.15625f, 1)));
  CHECK(max(one, 2.0f) == 2 && min(one, 2.0f) == 1 && mad(one, 2.0f, 3.0f) == 5 && copysign(2.0f, -one) == -2);
  CHECK(as_int(nextafter(one - 1, -1.0f)) == 0x80000001 && nextafter(one * INFINITY, 0.0f) == FLT_MAX);
  CHECK(nextafter(-1.0 * one, -2.0) == -1 - DBL_EPSILON && nextafter((half)one, 2.0h) == 1.0009765625h);
  CHECK(isnan(nextafter(one, NAN)) && isnan(nan((uint)zero)) && isnan(nan(~0ul)) && isnan(nan((ushort)1)));
  CHECK(fma(one + 0x1p-12f, 1 + 0x1p-12f, -1 - 0x1p-11f) == 0x1p-24f);
  // A tie that only the addend breaks, far below a float's last bit.
  CHECK(fma((half)(683 * one), 3.0h, 0x1p-24h) == 2050);
}

TEST(geometric_functions) {
  float one = zero + 1;
  float3 p = (float3)(1, 2, 2) * one;
  CHECK(dot(p, (float3)(3, 4, 5)) == 21 && length(p) == 3 && fast_length(p) == 3 && distance(p, 2 * p) == 3);
  CHECK(all(cross((float4)(p, 9), (float4)(3, 4, 5, 9)) == (float4)(2, 1, -2, 0)));
  CHECK(length(p * 0x1p120f) == 0x3p120f && length(p * 0x1p-149f) == 0x3p-149f && length(-one) == 1);
  CHECK(length(convert_double3(p) * 0x1p1000) == 0x3p1000 && length(convert_half3(p * 4096)) == 12288);
  CHECK(all(normalize((float4)(one * 0x1p-140f)) == 0.5f) && normalize(-3 * one) == -1);
  CHECK(all(normalize((float2)(0x1p50f * one, 0x1.8p-70f)) == (float2)(1, 0x1.8p-120f)));
  CHECK(all(normalize((double2)(0x1p500 * one, 0x1.8p-500)) == (double2)(1, 0x1.8p-1000)));
  CHECK(all(normalize((float2)(-INFINITY, one)) == (float2)(-1, 0)) && all(isnan(normalize((float2)(NAN, one)))));
  CHECK(all(normalize(p * 0) == 0) && all(fast_normalize(p * 0x1p-70f) == p * 0x1p-70f) && fast_distance(p, -p) == 6);
}

TEST(relational_and_lane_functions) {
  float4 x = (float4)(zero + 1, -INFINITY, NAN, 0x1p-140f);
  CHECK(all(isnormal(x) == (int4)(-1, 0, 0, 0)) && all(isfinite(x) == (int4)(-1, 0, 0, -1)));
  CHECK(isinf(x.y) == 1 && signbit(x.y) == 1 && all(isnan(convert_double4(x)) == (long4)(0, 0, -1, 0)));
  CHECK(all(islessgreater(x, (float4)1) == (int4)(0, -1, 0, -1)) && all(isnotequal(x, (float4)1) == (int4)(0, -1, -1, -1)));
  CHECK(any((char2)(1, -1)) && !any((int2)(1, zero)) && !all((long2)(-1, zero)));
  CHECK(select(1, 2, zero + 1) == 2 && all(select((int2)1, (int2)2, (uint2)(1, 1u << 31)) == (int2)(1, 2)));
  CHECK(bitselect(x.x, -2.0f, -0.0f) == -1 && bitselect(0xF0, 0x0F, zero + 0x3C) == 0xCC);
  CHECK(all(shuffle((int4)(5, 6, 7, 8), (uint2)(ID, 6)) == (int2)(5 + ID % 4, 7)));
  CHECK(shuffle2((char2)(0, 1), (char2)(2, 3), (uchar8)ID).s7 == ID % 4);
  CHECK(upsample((char)(zero - 2), (uchar)255) == -257 && upsample(1u, zero + 2u) == 0x100000002);
  CHECK(mad24(zero - 3, 1000, 5) == -2995 && convert_int(x.x * -2.5f) == -2 && convert_uchar(zero + 257) == 1);
}

TEST(vector_loads_and_stores) {
  global short *mine = (global short *)memory + 32 * ID + 1;
  vstore3((short3)(1, 2, 3), 1, mine);
  CHECK(all(vload8(0, mine) == (short8)(0, 0, 0, 1, 2, 3, 0, 0)) && all(vload3(1, mine + 1) == (short3)(2, 3, 0)));
  global half *halves = (global half *)(mine + 7);
  float3 x = (float3)(1.0001f, -1.0001f, 1e9f + zero);
  vstorea_half3_rtp(x, 1, halves);
  CHECK(all(vload_half4(1, halves) == (float4)(1 + 0x1p-10f, -1, INFINITY, 0)));
  vstore_half3_rtz(x, 3, halves);
  CHECK(all(vloada_half3(2, halves) == (float3)(0, 1, -1)) && vload_half(11, halves) == 65504);
  vstore_half(1 + 0x1p-11 + 0x1p-40 + zero, 0, halves);
  CHECK(vload_half(0, halves) == 1 + 0x1p-10f);
}

TEST(work_item_functions_and_address_spaces) {
  local int shared;
  int own;
  CHECK(ID == get_local_id(1) * 10 + get_local_id(0) && get_global_linear_id() == ID && get_work_dim() == 2);
  CHECK(get_global_size(zero + 1) == 4 && get_num_groups(zero + 7) == 1 && get_global_id(zero + 3) == 0);
  CHECK(get_enqueued_local_size(0) == 10 && get_enqueued_num_sub_groups() == 3 && get_max_sub_group_size() == 16);
  CHECK(get_sub_group_size() == (ID < 32 ? 16 : 8) && get_sub_group_id() * 16 + get_sub_group_local_id() == ID);
  int *any_space = ID % 3 == 0 ? (int *)memory : ID % 3 == 1 ? (int *)&shared : (int *)&own;
  CHECK(!!to_global(any_space) + 2 * !!to_local(any_space) + 4 * !!to_private(any_space) == 1 << ID % 3);
  CHECK(get_fence((int *)&shared) == CLK_LOCAL_MEM_FENCE);
}

TEST(atomics) {
  local atomic_uint greatest;
  global atomic_int *counter = (global atomic_int *)memory + 8;
  global atomic_float *total = (global atomic_float *)memory + 9;
  if (ID == 0)
    atomic_init(&greatest, 0);
  work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_device);
  atomic_inc(memory), atomic_min(memory + 1, -ID), atomic_or(memory + 2, 1 << ID % 8);
  atom_sub((global long *)memory + 2, 1l << 32);
  atomic_fetch_max_explicit(&greatest, (uint)-ID, memory_order_relaxed, memory_scope_work_group);
  int seen = atomic_load_explicit(counter, zero ? memory_order_relaxed : memory_order_acquire);
  while (!atomic_compare_exchange_weak(counter, &seen, seen + 2)) {}
  float sum = 0;
  while (!atomic_compare_exchange_strong(total, &sum, sum + 0.5f)) {}
  int first = !atomic_flag_test_and_set((global atomic_flag *)memory + 10);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
  CHECK(work_group_reduce_add(first + (atomic_cmpxchg(memory + 11, 0, 7) == 0)) == 2);
  CHECK(memory[0] == 40 && memory[1] == -39 && memory[2] == 255 && memory[5] == -40 && memory[11] == 7);
  CHECK(atomic_load(&greatest) == UINT_MAX && atomic_load(counter) == 80 && atomic_load(total) == 20);
}

TEST(asynchronous_copies) {
  local int3 tile[50];
  for (int i = ID; i < 400; i += 40)
    memory[i] = i;
  barrier(CLK_GLOBAL_MEM_FENCE);
  event_t event = async_work_group_strided_copy(tile, (global int3 *)memory, 50, 2, 0);
  wait_group_events(1, &event);
  CHECK(all(tile[49 - ID] == (int3)(0, 1, 2) + 8 * (49 - ID)));
  event = async_work_group_copy((global int3 *)memory + 100, tile, 49, 0);
  event = async_work_group_strided_copy(memory + 700, (local int *)tile, 3, 5, event);
  wait_group_events(1, &event);
  CHECK(memory[400 + 4 * 48] == 8 * 48 && memory[400 + 4 * 49] == 0 && memory[710] == 2);
}

TEST(work_group_collectives) {
  CHECK(work_group_all(ID + 1) && !work_group_all(ID) && work_group_any(ID == 39) && !work_group_any(zero));
  CHECK(work_group_broadcast(ID, 3, 2) == 23 && work_group_broadcast(0.5 * ID, 3, 1, 0) == 6.5);
  CHECK(work_group_scan_exclusive_add(ID) == ID * (ID - 1) / 2 && work_group_scan_inclusive_max(1.0f * ID) == ID);
  CHECK(work_group_reduce_min(ID - 5) == -5 && work_group_reduce_min((uint)ID - 5) == 0);
}

TEST(sub_group_collectives) {
  int lane = get_sub_group_local_id(), size = get_sub_group_size();
  CHECK(sub_group_reduce_add(1) == size && sub_group_scan_exclusive_add((char)1) == lane && sub_group_all(lane + 2));
  CHECK(all(sub_group_broadcast((float2)(lane, 1), 3) == (float2)(3, 1)) && sub_group_shuffle_xor(lane, 5) == (lane ^ 5));
  int up = sub_group_shuffle_up(lane, 2), down = sub_group_shuffle_down(lane, 2), turned = sub_group_rotate(lane, -1);
  CHECK((lane < 2 || up == lane - 2) && (lane + 2 >= size || down == lane + 2) && (size < 16 || turned == (lane + 15) % 16));
  CHECK(sub_group_clustered_rotate(lane, 1, 4) == lane / 4 * 4 + (lane + 1) % 4);
  CHECK(sub_group_clustered_reduce_min(1.0f * lane, 4) == lane / 4 * 4);
  CHECK(get_sub_group_ge_mask().x == (1 << 16) - (1 << lane) && get_sub_group_lt_mask().x == (1 << lane) - 1);
  if (lane % 2) {
    uint4 odd = sub_group_ballot(7);
    CHECK(odd.x == (0xAAAA >> 16 - size) && sub_group_ballot_bit_count(odd) == size / 2 && sub_group_inverse_ballot(odd));
    CHECK(sub_group_ballot_find_lsb(odd) == 1 && sub_group_ballot_find_msb(odd) == size - 1);
    CHECK(sub_group_ballot_exclusive_scan(odd) == lane / 2 && sub_group_ballot_inclusive_scan(odd) == lane / 2 + 1);
    CHECK(sub_group_elect() == (lane == 1) && sub_group_broadcast_first(lane) == 1 && !sub_group_ballot_bit_extract(odd, 2));
    CHECK(sub_group_non_uniform_all_equal(lane % 2) && !sub_group_non_uniform_all_equal(1.0f * lane));
    CHECK(sub_group_non_uniform_scan_exclusive_logical_and(lane - 3) == (lane <= 3));
    CHECK(sub_group_clustered_reduce_mul(3, 4) == 9 && sub_group_non_uniform_reduce_or(lane) == size - 1);
  }
}

TEST(fields_of_bits) {
  uint x = 0xabcd1234 + zero;
  CHECK(bitfield_extract_unsigned(x, 4 * (ID % 8), 4) == (x >> 4 * (ID % 8) & 15));
  CHECK(bitfield_extract_signed(x, 16, 8) == -0x33 && bitfield_extract_signed(x, 32, zero) == 0);
  CHECK(bitfield_extract_unsigned((char)(zero - 1), 0, 8) == 255 && bitfield_extract_signed((uchar)x, 2, 4) == -3);
  CHECK(all(bitfield_insert((long2)(zero, -1), (long2)(0x1f5, 0), 56, 8) == (long2)(0xf5ul << 56, ~0ul >> 8)));
  CHECK(bitfield_insert(x, 7u, 0, 32) == 7 && bitfield_insert(x, 7u, 32, zero) == x);
  CHECK(bit_reverse(x) == 0x2c48b3d5 && all(bit_reverse((char3)(1, 6, zero)) == (char3)(-128, 96, 0)));
}

TEST(intel_shuffles_and_blocks) {
  int lane = get_sub_group_local_id() + zero, size = get_max_sub_group_size(), first = ID - lane;
  if (get_sub_group_size() < size) return;
  CHECK(all(intel_sub_group_shuffle((float2)(lane, ID), 3) == (float2)(3, first + 3)));
  CHECK(intel_sub_group_shuffle_xor((long)lane, 5) == (lane ^ 5));
  CHECK(intel_sub_group_shuffle_down(lane, size + lane, ID % 7) == lane + ID % 7);
  CHECK(intel_sub_group_shuffle_up((short)(lane - size), (short)lane, ID % 7) == lane - ID % 7);
  CHECK(intel_sub_group_broadcast((char)-lane, 2) == -2 && intel_sub_group_reduce_min((short)-lane) == 1 - size);
  CHECK(intel_sub_group_scan_exclusive_add((uchar)2) == 2 * lane);
  global uint *block = (global uint *)memory + 4 * first;
  intel_sub_group_block_write4(block, (uint4)(0, 1, 2, 3) * size + lane);
  sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
  CHECK(block[2 * lane] == 2 * lane && intel_sub_group_block_read(block + size) == size + lane);
  CHECK(intel_sub_group_block_read_ul2((global ulong *)block).y == upsample(2u * (size + lane) + 1, 2u * (size + lane)));
  CHECK(intel_sub_group_block_read_us2((global ushort *)block).y == (lane % 2 ? 0 : (size + lane) / 2));
}

TEST(empty_assembly_passes_its_operands_through) {
  int a = ID, b = zero;
  float c = 1.5f * ID;
  global int *own = memory + ID;
  __asm__ volatile("" : "+r"(a));
  __asm__ volatile("" : "+r"(c), "+r"(own), "=r"(b) : "2"(a + 1));
  *own = b;
  __asm__ volatile("" ::: "memory");
  CHECK(a == ID && c == 1.5f * ID && memory[ID] == ID + 1);
}
