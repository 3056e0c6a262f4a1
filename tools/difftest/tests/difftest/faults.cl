// Kernels with one bug each. BUG(wrong, right) gives the bug or its mend, and the comment on a line
// names the fault that checked mode has to report there.
//
// Each runs as 4 groups of 16. `a` and `b` are neighbouring buffers of n = 64 ints, `tile` and
// `next` have 32, `freed` has been freed, and `host` was never given to the device. `fresh` has
// never been written, and `fixed` is read-only.
#define BUG(wrong, right) (MENDED ? (right) : (wrong))
#define KERNEL(name) kernel void name(global int *a, global int *b, local int *tile, local int *next, \
                                      global int *freed, global int *host, int n, \
                                      global int *fresh, global int *fixed)
#define ID ((int)get_global_id(0))
#define LID ((int)get_local_id(0))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

typedef struct { int key, value, spare; } Record;
constant int primes[4] = {2, 3, 5, 7};
global int totals[16];

__attribute__((noinline)) void put(int *to, int index) {
    to[index] = 1; // helper
}
int put_below(global int *to, int index, int depth) {
    if (depth < 1) put(to, index);
    return depth < 1 ? 0 : put_below(to, index, depth - 1) / 2 + depth;
}

KERNEL(write_one_past_the_end) {
    a[ID + BUG(1, 0)] = 1; // out-of-bounds access
}
KERNEL(read_one_before_the_start) {
    a[ID] = b[ID - BUG(1, 0)]; // out-of-bounds access
}
KERNEL(index_into_the_neighbouring_buffer) {
    a[ID + BUG(b - a, 0)] = 1; // out-of-bounds access
}
KERNEL(write_far_away) {
    a[(long)ID << BUG(34, 0)] = 1; // out-of-bounds access
}
KERNEL(loop_that_includes_its_bound) {
    for (global int *at = b; at < b + n + BUG(1, 0); at++)
        a[ID] += *at; // out-of-bounds access
}
KERNEL(vector_that_straddles_the_end) {
    a[ID] = vload4(0, b + min(ID, n - BUG(3, 4))).x; // out-of-bounds access
}
KERNEL(struct_copied_past_the_end) {
    global Record *to = (global Record *)a, *from = (global Record *)b;
    if (ID < BUG(22, 21)) to[ID] = from[0]; // out-of-bounds access
}
KERNEL(fill_of_a_length_from_the_host) {
    if (ID == 0) __builtin_memset(a, 1, 4 * n + BUG(1, 0)); // out-of-bounds access
}
KERNEL(overrun_in_a_recursion) {
    put_below(a, ID + BUG(1, 0), n % 5); // out-of-bounds access in helper
}
KERNEL(atomic_on_a_bin_that_is_not_there) {
    atomic_inc(a + BUG(ID * 2, ID / 2)); // out-of-bounds access
}
KERNEL(overrun_of_the_chosen_buffer) {
    global int *chosen = ID % 2 ? a : b;
    chosen[ID + BUG(1, 0)] = 1; // out-of-bounds access
}
KERNEL(local_argument_overrun_into_the_next) {
    tile[LID + BUG(17, 16)] = 1; // out-of-bounds access
}
KERNEL(local_argument_underrun_into_the_one_before) {
    next[LID - BUG(1, 0)] = 1; // out-of-bounds access
}
KERNEL(local_variable_overrun_into_the_next) {
    local int first[16], second[16];
    second[LID] = 0;
    SYNC;
    first[LID + BUG(1, 0)] = 1; // out-of-bounds access
}
KERNEL(local_variable_indexed_by_the_global_id) {
    local int row[16];
    row[BUG(ID, LID)] = 1; // out-of-bounds access
}
KERNEL(private_array_overrun) {
    int scratch[4];
    for (int i = 0; i < BUG(5, 4); i++) scratch[i] = i; // out-of-bounds access
    a[ID] = scratch[ID % 4];
}
KERNEL(private_array_overrun_by_a_constant) {
    int scratch[4] = {0};
    a[ID] = scratch[BUG(4, 3)]; // out-of-bounds access
}
KERNEL(private_array_overrun_in_a_helper) {
    int scratch[4];
    put(scratch, ID % BUG(5, 4)); // out-of-bounds access in helper
}
KERNEL(constant_table_overrun) {
    a[ID] = primes[ID % BUG(5, 4)]; // out-of-bounds access
}
KERNEL(program_variable_overrun) {
    if (ID < BUG(17, 16)) totals[ID] = 1; // out-of-bounds access
}
KERNEL(read_after_free) {
    a[ID] = BUG(freed, b)[ID]; // use after free
}
KERNEL(write_after_free_through_a_stored_pointer) {
    global int *volatile kept = BUG(freed, b);
    kept[ID] = 1; // use after free
}
KERNEL(null_read) {
    a[ID] = *(ID == 40 ? BUG(0, b) : b); // null pointer
}
KERNEL(null_array_written) {
    global int *volatile to = BUG(0, a);
    to[ID] = 1; // null pointer
}
KERNEL(misaligned_int) {
    a[ID] = *(global int *)((global char *)b + BUG(2, 4)); // misaligned access
}
KERNEL(misaligned_vector) {
    if (ID == 0) *(global int4 *)(a + BUG(1, 4)) = 1; // misaligned access
}
KERNEL(host_memory_read) {
    a[ID] = BUG(host, b)[ID]; // pointer to plain host memory
}
KERNEL(neighbour_read_with_no_barrier) {
    tile[LID] = ID;
    if (BUG(0, 1)) SYNC;
    a[ID] = tile[max(LID - 1, 0)]; // data race
}
KERNEL(tile_reused_with_no_barrier) {
    tile[LID] = ID;
    SYNC;
    a[ID] = tile[min(LID + 1, 15)];
    if (BUG(0, 1)) SYNC;
    tile[LID] = 0; // data race
}
KERNEL(reduction_that_trusts_lock_step) {
    tile[LID] = ID;
    SYNC;
    for (int span = 8; span > 0; span /= 2) {
        int other = LID < span ? tile[LID + span] : 0;
        if (LID < span) tile[LID] += other; // data race
        if (span > BUG(2, 0)) SYNC;
    }
}
KERNEL(local_counter_that_is_not_atomic) {
    if (LID == 0) tile[0] = 0;
    SYNC;
    if (BUG(0, 1)) atomic_inc(tile); else tile[0]++; // data race
}
KERNEL(global_sum_that_is_not_atomic) {
    if (BUG(0, 1)) atomic_add(a, ID); else a[0] += ID; // data race
}
KERNEL(groups_that_write_one_place) {
    a[BUG(LID, ID)] = ID; // data race
}
KERNEL(first_item_updates_what_all_have_read) {
    int seen = a[get_group_id(0)]; // data race
    if (BUG(0, 1)) SYNC;
    if (LID == 0) a[get_group_id(0)] = seen + 1;
    b[ID] = seen;
}
KERNEL(barrier_taken_to_order_groups) {
    a[ID] = 1;
    SYNC;
    b[ID] = a[BUG(LID, ID ^ 1)]; // data race
}
KERNEL(stencil_in_place) {
    int left = a[max(ID - 1, 0)]; // data race
    BUG(a, b)[ID] = left + 1;
}
KERNEL(wide_store_over_a_neighbours_byte) {
    if (ID == 0) ((global char *)a)[BUG(3, 4)] = 5;
    if (ID == 1) a[0] = 0; // data race
}
KERNEL(plain_read_of_an_atomic_counter) {
    atomic_inc(a);
    b[ID] = ID == 63 ? a[BUG(0, 1)] : 0; // data race
}
KERNEL(result_taken_without_waiting_for_the_last_group) {
    if (LID == 0) {
        a[get_group_id(0)] = ID;
        if (BUG(ID == 48, atomic_inc(b) == 3)) a[4] = a[0] + a[1] + a[2]; // data race
    }
}
KERNEL(local_memory_never_written) {
    if (BUG(0, 1)) tile[LID] = 0;
    a[ID] = tile[LID]; // uninitialised local memory
}
KERNEL(halo_never_written) {
    local int row[17];
    row[LID] = ID;
    if (BUG(0, 1) && LID == 0) row[16] = 0;
    SYNC;
    a[ID] = row[LID + 1]; // uninitialised local memory
}
KERNEL(histogram_cleared_by_the_first_group_only) {
    if (BUG(ID, LID) < 16) tile[LID] = 0;
    SYNC;
    atomic_inc(tile + ID % 5); // uninitialised local memory
}
KERNEL(barrier_after_an_early_return) {
    if (ID >= BUG(60, 48)) return;
    SYNC; // divergent barrier
}
KERNEL(barrier_in_each_arm_of_a_branch) {
    if (BUG(LID, get_group_id(0)) < 2)
        SYNC; // divergent barrier
    else
        SYNC;
}
KERNEL(barrier_in_a_loop_of_uneven_length) {
    for (int i = LID; i < BUG(40, 48); i += 16) SYNC; // divergent barrier
}
KERNEL(collective_under_a_varying_condition) {
    if (BUG(LID, n) > 3) a[ID] = work_group_reduce_add(ID); // divergent barrier
}
KERNEL(reduction_that_trusts_volatile) {
    volatile local int sums[16];
    sums[LID] = ID;
    SYNC;
    for (int span = 8; span > 0; span /= 2) {
        if (LID < span) sums[LID] += sums[LID + span]; // data race
        if (BUG(0, 1)) SYNC;
    }
}
KERNEL(component_that_a_neighbour_writes_too) {
    if (ID < 2) ((global int2 *)a)[BUG(0, ID)].y = ID + 1; // data race
}
KERNEL(racy_read_under_a_condition_that_holds) {
    local int flag;
    if (LID == 0) flag = 1;
    int seen = flag; // data race
    a[ID] = LID == BUG(1, 0) ? seen : 0;
}
KERNEL(sum_that_starts_unset) {
    int sum;
    if (BUG(0, 1)) sum = 0;
    for (int i = 0; i < n; i++) sum += b[i];
    a[ID] = sum; // uninitialised private memory
}
KERNEL(variable_set_in_one_arm) {
    int limit;
    if (ID < BUG(60, n)) limit = 5;
    if (limit > 3) a[ID] = 1; // uninitialised private memory
}
KERNEL(private_element_never_set) {
    int table[12];
    for (int i = 0; i < BUG(11, 12); i++) table[i] = i;
    a[ID] = table[ID % 12]; // uninitialised private memory
}
KERNEL(unset_field_copied_and_then_used) {
    Record one, other;
    one.key = 1;
    if (BUG(0, 1)) one.value = 2;
    other = one;
    a[ID] = other.key + other.value; // uninitialised private memory
}
KERNEL(unset_component) {
    float4 point;
    point.xy = 1;
    a[ID] = sin(BUG(point.z, point.y)); // uninitialised private memory
}
KERNEL(unset_value_passed_on_through_local_memory) {
    tile[LID] = BUG(fresh, b)[ID] + 1;
    SYNC;
    a[ID] = tile[LID ^ 1] * 2; // uninitialised local memory
}
KERNEL(buffer_never_written) {
    a[ID] = BUG(fresh, b)[ID]; // uninitialised global memory
}
KERNEL(index_from_a_buffer_half_written) {
    if (BUG(ID % 2, 1)) fresh[ID] = ID;
    a[ID] = b[fresh[ID]]; // uninitialised global memory
}
KERNEL(counter_never_cleared) {
    atomic_inc(BUG(fresh, a)); // uninitialised global memory
}
KERNEL(overrun_of_a_chosen_buffer_into_the_one_chosen_before) {
    for (int round = 0; round < 2; round++) {
        global int *chosen = round * n ? a : b;
        chosen[ID + BUG(round * (b - a), 0)] = 1; // out-of-bounds access
    }
}
KERNEL(field_that_a_later_item_reads) {
    if (ID < 16) a[3 * ID] = ID + 1;
    if (ID >= 16 && ID < 32) b[ID] = a[BUG(45, 46) - 3 * (ID - 16)]; // data race
}
KERNEL(write_to_a_read_only_buffer) {
    BUG(fixed, a)[ID] = 1; // write to a read-only buffer
}
