//! Barriers in awkward places, and control flow of every shape.

use crate::harness::{Array, Source, tabulate};

/// What the assembly kernels share: they take a buffer and an `int`, and know their ids.
fn kernel_with_barriers(declarations: &str, body: &str) -> Source {
    Source::assembly(&format!(
        "%ints = OpTypePointer CrossWorkgroup %int
         %signature = OpTypeFunction %void %ints %int
         %0i = OpConstant %int 0
         %1i = OpConstant %int 1
         %group = OpConstant %int 2
         %fence = OpConstant %int 0x110
         {declarations}
         %test = OpFunction %void None %signature
         %out = OpFunctionParameter %ints
         %n = OpFunctionParameter %int
         %entry = OpLabel
         %local_ids = OpLoad %ids %local_id
         %wide_lid = OpCompositeExtract %long %local_ids 0
         %lid = OpUConvert %int %wide_lid
         %global_ids = OpLoad %ids %global_id
         %gid = OpCompositeExtract %long %global_ids 0
         %mine = OpInBoundsPtrAccessChain %ints %out %gid
         {body}
         OpReturn
         OpFunctionEnd"
    ))
}

#[test]
fn a_barrier_in_only_the_shared_iterations_of_an_uneven_loop_changes_nothing() {
    let source = Source::opencl_c(
        "kernel void test(global int *out, int shared) {
             int lid = get_local_id(0), sum = 0;
             for (int i = 0; i < 2 + lid % 5; i++) {
                 sum = sum * 3 + i + lid;
                 if (i < shared) barrier(CLK_LOCAL_MEM_FENCE);
                 sum ^= 1;
             }
             out[get_global_id(0)] = sum;
         }",
    );
    let expected = tabulate(40, |id| {
        (0..2 + id % 20 % 5).fold(0, |sum, i| (sum * 3 + i + id % 20) ^ 1)
    });
    for runner in source.everywhere() {
        for shared in [0, 2] {
            assert_eq!(runner.output::<i32>(&[40], &[20], &[shared]), expected);
        }
    }
}

#[test]
fn code_after_conditional_barriers_runs_once_for_each_iteration() {
    let source = Source::opencl_c(
        "kernel void test(global int *count, int a, int b) {
             for (int i = 0; i < 2; i++)
                 for (int j = 0; j < 2; j++) {
                     if (b > a) barrier(CLK_LOCAL_MEM_FENCE);
                     if (a > 0) barrier(CLK_LOCAL_MEM_FENCE);
                     count[get_global_id(0)]++;
                 }
             if (a > 0) barrier(CLK_LOCAL_MEM_FENCE);
         }",
    );
    for runner in source.everywhere() {
        for args in [[0, 0], [0, 1], [1, 0], [1, 2]] {
            assert_eq!(runner.output::<i32>(&[22], &[11], &args), [4; 22]);
        }
    }
}

/// As an optimiser leaves it: both arms of the varying branch lead back to the barrier by themselves.
#[test]
fn a_reduction_whose_barrier_only_looks_divergent_is_right() {
    let source = kernel_with_barriers(
        "%4i = OpConstant %int 4
         %array = OpTypeArray %int %4i
         %local_array = OpTypePointer Workgroup %array
         %local_int = OpTypePointer Workgroup %int
         %tile = OpVariable %local_array Workgroup",
        "%value = OpLoad %int %mine
         %own = OpInBoundsAccessChain %local_int %tile %lid
         OpStore %own %value
         OpBranch %head
         %head = OpLabel
         %d = OpPhi %int %1i %entry %doubled %combine %doubled %idle
         OpControlBarrier %group %group %fence
         %doubled = OpShiftLeftLogical %int %d %1i
         %more = OpSLessThan %bool %doubled %n
         %left = OpIMul %int %doubled %lid
         %right = OpIAdd %int %left %d
         %in_range = OpSLessThan %bool %right %n
         OpBranchConditional %in_range %combine %idle
         %combine = OpLabel
         %at_left = OpInBoundsAccessChain %local_int %tile %left
         %at_right = OpInBoundsAccessChain %local_int %tile %right
         %a = OpLoad %int %at_left
         %b = OpLoad %int %at_right
         %sum = OpIAdd %int %a %b
         OpStore %at_left %sum
         OpBranchConditional %more %head %done
         %idle = OpLabel
         OpBranchConditional %more %head %done
         %done = OpLabel
         OpControlBarrier %group %group %fence
         %first = OpInBoundsAccessChain %local_int %tile %0i
         %total = OpLoad %int %first
         OpStore %mine %total",
    );
    for runner in source.everywhere() {
        let values = Array::new([1, 2, 4, 8, 16, 32, 64, 128]);
        runner.run(&[8], &[4], &[values.address(), 4]);
        assert_eq!(values.to_vec(), [15, 15, 15, 15, 240, 240, 240, 240]);
    }
}

#[test]
fn an_abort_that_never_runs_leaves_a_varying_value_varying() {
    for abort in ["OpUnreachable", "OpBranch %abort"] {
        let body = format!(
            "%rest = OpUMod %int %lid %36i
             %is_first = OpIEqual %bool %rest %0i
             OpBranchConditional %is_first %check %done
             %check = OpLabel
             %never = OpINotEqual %bool %n %0i
             OpBranchConditional %never %abort %done
             %abort = OpLabel
             {abort}
             %done = OpLabel
             OpControlBarrier %group %group %fence
             OpStore %mine %rest"
        );
        for runner in kernel_with_barriers("%36i = OpConstant %int 36", &body).everywhere() {
            assert_eq!(
                runner.output::<i32>(&[144], &[72], &[0]),
                tabulate(144, |id| id % 36)
            );
        }
    }
}

#[test]
fn barriers_in_nested_loops_lose_no_work_item() {
    const ROWS: usize = 11;
    const COLUMNS: usize = 7;
    // Forward substitution in integers, four rows to a tile.
    let source = Source::opencl_c(
        "kernel void test(global int *x, int rows, int columns) {
             local int pivot[4];
             int lane = get_local_id(0), column = get_global_id(0), step = get_local_id(1);
             for (int top = 0; top < rows; top += 4) {
                 int row = top + step, inside = row < rows && column < columns;
                 int value = inside ? x[row * columns + column] : 0;
                 for (int k = 0; k < min(4, rows - top); k++) {
                     if (step == k) pivot[lane] = value;
                     barrier(CLK_LOCAL_MEM_FENCE);
                     if (step > k) value -= (row - top - k + 1) * pivot[lane];
                     barrier(CLK_LOCAL_MEM_FENCE);
                 }
                 if (inside) x[row * columns + column] = value;
                 barrier(CLK_GLOBAL_MEM_FENCE);
             }
         }",
    );
    let start = tabulate((ROWS * COLUMNS) as i32, |at| at * at % 19);
    let mut expected = start.clone();
    for at in 0..ROWS * COLUMNS {
        for back in 1..=at / COLUMNS % 4 {
            expected[at] -= (back as i32 + 1) * expected[at - back * COLUMNS];
        }
    }
    for runner in source.on([
        "reference",
        "auto-generic",
        "auto-specialised",
        "4-generic",
        "16-generic",
    ]) {
        let x = Array::new(start.clone());
        runner.run(
            &[8, 4],
            &[4, 4],
            &[x.address(), ROWS as u64, COLUMNS as u64],
        );
        assert_eq!(x.to_vec(), expected);
    }
}

#[test]
fn whole_groups_may_return_before_a_barrier() {
    let source = Source::opencl_c(
        "kernel void test(global int *out) {
             local int tile[4];
             int lid = get_local_id(2);
             if (get_group_id(1) % 128 > 4) return;
             tile[lid] = lid + 1;
             barrier(CLK_LOCAL_MEM_FENCE);
             out[get_global_id(1) * 4 + lid] = tile[3 - lid];
         }",
    );
    let expected = tabulate(1024, |at| if at / 4 % 128 > 4 { 0 } else { 4 - at % 4 });
    for runner in source.everywhere() {
        assert_eq!(
            runner.output::<i32>(&[1, 256, 4], &[1, 1, 4], &[]),
            expected
        );
    }
}

/// OpenCL leaves this undefined, but GPUs let the rest of the group go on, and programs rely on it.
#[test]
fn work_items_that_return_before_a_barrier_do_not_hold_up_the_rest() {
    let source = Source::opencl_c(
        "kernel void test(global int *out, int n) {
             int id = get_global_id(0);
             if (id % 3 == 0 || id >= n) return;
             barrier(CLK_LOCAL_MEM_FENCE);
             out[id] += id;
         }",
    );
    let expected = tabulate(96, |id| if id % 3 == 0 || id >= 70 { 0 } else { id });
    for runner in source.everywhere() {
        assert_eq!(runner.output::<i32>(&[96], &[48], &[70]), expected);
    }
}

#[test]
fn an_irreducible_loop_is_entered_at_either_block() {
    let source = Source::opencl_c(
        "kernel void test(global int *out) {
             int id = get_global_id(0), x = id, left = id % 4;
             if (id % 3 == 0) goto second;
         first:
             x = x * 2 + 1;
         second:
             x += 7;
             if (left-- > 0) goto first;
             out[id] = x;
         }",
    );
    let round = |x, _| x * 2 + 8;
    let expected = tabulate(37, |id| {
        (0..id % 4).fold(if id % 3 == 0 { id + 7 } else { round(id, 0) }, round)
    });
    for runner in source.everywhere() {
        assert_eq!(runner.output::<i32>(&[37], &[], &[]), expected);
    }
}

#[test]
fn a_switch_in_a_loop_falls_through_continues_and_returns() {
    let source = Source::opencl_c(
        "kernel void test(global int *out) {
             int id = get_global_id(0);
             for (int i = id; i < id + 3; i++) {
                 switch (i % 7) {
                 case 0: out[id] += 1;
                 case 1: out[id] += 10; break;
                 case 3: continue;
                 case 6: return;
                 default: out[id] += 100;
                 }
                 out[id] += 1000;
             }
         }",
    );
    let gains = |id| {
        (id..id + 3)
            .map(|i: i32| i as usize % 7)
            .take_while(|&case| case != 6)
    };
    let expected = tabulate(45, |id| {
        gains(id)
            .map(|case| [1011, 1010, 1100, 0, 1100, 1100][case])
            .sum::<i32>()
    });
    for runner in source.everywhere() {
        assert_eq!(runner.output::<i32>(&[45], &[15], &[]), expected);
    }
}

#[test]
fn recursion_of_uneven_depth_runs_beside_a_barrier() {
    let source = Source::opencl_c(
        "int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
         kernel void test(global int *out) {
             local int tile[12];
             int lid = get_local_id(0);
             tile[lid] = fibonacci(lid);
             barrier(CLK_LOCAL_MEM_FENCE);
             out[lid] = tile[11 - lid];
         }",
    );
    for runner in source.everywhere() {
        assert_eq!(
            runner.output::<i32>(&[12], &[12], &[]),
            [89, 55, 34, 21, 13, 8, 5, 3, 2, 1, 1, 0]
        );
    }
}

/// Inlined in full, this would be 2²⁰ copies of the leaf.
#[test]
fn a_call_tree_too_large_to_inline_still_runs() {
    let mut text = "int f0(int x, int all) { return x * 3 + (int)get_local_id(0); }\n".to_owned();
    for level in 1..=20 {
        let below = level - 1;
        text += &format!(
            "__attribute__((noinline)) int f{level}(int x, int all) {{
                 x = f{below}(x + 1, all);
                 return all ? f{below}(x, all) : x;
             }}\n"
        );
    }
    text += "kernel void test(global int *out, int all) { out[get_global_id(0)] = f20(get_global_id(0), all); }";
    for runner in Source::opencl_c(&text).on(["reference", "auto-generic"]) {
        assert_eq!(
            runner.output::<i32>(&[20], &[10], &[0]),
            tabulate(20, |id| (id + 20) * 3 + id % 10)
        );
    }
}

#[test]
fn any_local_size_in_up_to_three_dimensions_sees_its_own_ids() {
    let source = Source::opencl_c(
        "kernel void test(global int *out, local int *tile) {
             int lid = get_local_linear_id(), size = get_local_size(0) * get_local_size(1) * get_local_size(2);
             tile[lid] = get_local_id(0) + 10000 * get_local_id(1) + 1000000 * get_local_id(2);
             barrier(CLK_LOCAL_MEM_FENCE);
             out[get_group_id(0) * size + lid] = tile[size - 1 - lid];
         }",
    );
    let shapes: [&[u64]; 9] = [
        &[1],
        &[7],
        &[129],
        &[8192],
        &[1, 9],
        &[3, 11],
        &[33, 2],
        &[1, 1, 5],
        &[5, 3, 7],
    ];
    for runner in source.everywhere() {
        for local in shapes {
            let side = |dim| local.get(dim).map_or(1, |&side| side as i32);
            let size = side(0) * side(1) * side(2);
            let name = |lid| {
                lid % side(0)
                    + 10_000 * (lid / side(0) % side(1))
                    + 1_000_000 * (lid / side(0) / side(1))
            };
            let global = [&[2 * local[0]], &local[1..]].concat();
            let found = runner.output::<i32>(&global, local, &[4 * size as u64]);
            assert_eq!(found, tabulate(2 * size, |at| name(size - 1 - at % size)));
        }
    }
}
