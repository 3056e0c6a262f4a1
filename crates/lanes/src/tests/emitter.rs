use super::*;

fn emitted(body: &str) -> String {
    vectorised(body, &variant(Some(8))).text
}

const SOME_ITEMS: &str = "icmp ult i32 %i, %m";

#[test]
fn a_contiguous_store_is_one_vector_store_with_a_mask_only_under_a_branch() {
    let whole = "store <8 x i32> splat (i32 1)";
    assert_counts(emitted(STORE), &[(whole, 1), ("masked.store", 0)]);
    assert_counts(emitted(&when(SOME_ITEMS, STORE)), &[("masked.store", 1)]);
}

#[test]
fn inactive_lanes_rewrite_local_memory_instead_of_being_masked() {
    let store = "%p = getelementptr i32, ptr %local, i64 %id\nstore i32 1, ptr %p, align 4";
    assert_counts(
        emitted(&when(SOME_ITEMS, store)),
        &[("masked.store", 0), ("cttz", 0)],
    );
}

#[test]
fn inactive_lanes_of_a_gather_take_an_active_lanes_index() {
    // The second index is linear, but wraps too often for its address to be.
    for index in ["load i16, ptr %own, align 4", "mul i16 %narrow, 9000"] {
        let gather = format!(
            "%narrow = trunc i64 %id to i16
            %index = {index}
            %wide = zext i16 %index to i64
            %p = getelementptr i64, ptr %b, i64 %wide
            %x = load i64, ptr %p, align 8
            store i64 %x, ptr %a, align 8"
        );
        assert_counts(
            emitted(&when(SOME_ITEMS, &gather)),
            &[("extractelement <8 x i16>", 1)],
        );
    }
}

#[test]
fn hot_code_gathers_and_scatters_whole_words_where_the_cpu_can() {
    let moved = |ty: &str, tier, machine| {
        let body = format!(
            "%index = load i32, ptr %own, align 4
            %p = getelementptr i64, ptr %b, i32 %index
            %x = load {ty}, ptr %p, align 8
            %y = add {ty} %x, 1
            store {ty} %y, ptr %p, align 8"
        );
        let variant = Variant {
            tier,
            ..variant(Some(16))
        };
        let text = module(&when(SOME_ITEMS, &body));
        let text = crate::vectorise(&mut parse(&text), &variant, machine)
            .unwrap()
            .text;
        ["masked.gather", "masked.scatter"].map(|call| text.contains(call))
    };
    assert_eq!(moved("i32", Tier::Hot, &AVX_512), [true; 2]);
    assert_eq!(moved("i64", Tier::Hot, &AVX_512), [true; 2]);
    assert_eq!(moved("i16", Tier::Hot, &AVX_512), [false; 2]);
    assert_eq!(moved("i32", Tier::Quick, &AVX_512), [false; 2]);
    assert_eq!(moved("i32", Tier::Hot, &AVX2), [false; 2]);
}

#[test]
fn a_constant_expression_can_be_a_mask() {
    let body = "%test = icmp ult i32 %i, %m
        %both = and i1 %test, trunc (i64 ptrtoint (ptr @g to i64) to i1)
        store i1 %both, ptr %own, align 1";
    assert_counts(emitted(body), &[("sext i1 ptrtoint (", 1)]);
}

#[test]
fn large_outputs_bypass_the_cache_unless_the_kernel_publishes_them() {
    let large = Variant {
        least_items: 16 << 20,
        ..variant(Some(16))
    };
    let streams = |after| {
        vectorised(&[STORE, after].join("\n"), &large)
            .facts
            .streaming_stores
    };
    assert_eq!(streams(""), 1);
    assert_eq!(streams("fence release"), 0);
    assert_eq!(streams("store atomic i32 1, ptr %b release, align 4"), 0);
}

#[test]
fn divisors_and_trip_counts_are_worth_specialising() {
    let body = repeated(
        "%n",
        "%x = udiv i32 %i, %m\nstore i32 %x, ptr %own, align 4",
    );
    let scalars = vectorised(&body, &variant(None)).scalars;
    assert_eq!(
        scalars
            .iter()
            .map(|s| (s.offset, s.bytes))
            .collect::<Vec<_>>(),
        [(16, 8), (24, 4)]
    );
}

#[test]
fn a_long_run_of_barriers_is_split_among_functions() {
    for (barriers, functions) in [(23, 1), (30, 3)] {
        let body = [STORE, BARRIER].repeat(barriers).join("\n");
        assert_counts(emitted(&body), &[("define ", functions)]);
    }
}

#[test]
fn the_loops_around_many_blocks_get_a_second_entry() {
    let branch = |k| {
        when("icmp eq i32 %m, 1", STORE)
            .replace("%test", &format!("%test{k}"))
            .replace("then", &format!("then{k}"))
            .replace("after", &format!("after{k}"))
    };
    let never_taken = format!("%frame, i64 {}\n", 8 * ursa_ir::Field::WorkDim.index());
    for (branches, entries) in [(8, 0), (68, 2)] {
        let body = (0..branches).map(branch).collect::<Vec<_>>().join("\n");
        assert_counts(emitted(&body), &[(&never_taken, entries)]);
    }
}

#[test]
fn a_stride_that_is_known_only_at_run_time_is_tested() {
    let body = "%at = mul nsw i32 %i, %m
        %p = getelementptr i32, ptr %b, i32 %at
        store i32 1, ptr %p, align 4";
    assert_counts(
        emitted(body),
        &[
            ("icmp eq <8 x i32>", 1),
            ("store <8 x i32> splat (i32 1)", 1),
        ],
    );
}

#[test]
fn a_grid_stride_loop_prefetches() {
    let body = "%row = mul i64 %k, %n
        %p = getelementptr i32, ptr %own, i64 %row
        %x = load i32, ptr %p, align 4
        store i32 %x, ptr %own, align 4";
    // One for a later iteration, and one for a later chunk, since this reads only half a line.
    assert_counts(emitted(&repeated("%n", body)), &[("llvm.prefetch", 2)]);
}

#[test]
fn tuned_code_unrolls_a_loop_that_hands_values_on() {
    let chain = "%x = phi i32 [ %i, %entry ], [ %new, %latch ]
        %y = phi i32 [ 1, %entry ], [ %x, %latch ]
        %z = phi i32 [ 2, %entry ], [ %y, %latch ]
        %w = phi i32 [ 3, %entry ], [ %z, %latch ]
        %new = xor i32 %x, %w
        store i32 %new, ptr %own, align 4";
    let (body, hot) = (repeated("%n", chain), variant(Some(8)));
    assert!(vectorised(&body, &hot).can_be_tuned);
    let tuned = Variant {
        tier: Tier::Tuned,
        ..hot
    };
    assert_counts(vectorised(&body, &tuned).text, &[(", !llvm.loop", 1)]);
}

#[test]
fn a_large_launch_prefetches_every_line_of_its_structs() {
    let body = "%pair = getelementptr <2 x i32>, ptr %b, i64 %id
        %x = load i32, ptr %pair, align 8
        store i32 %x, ptr %own, align 4";
    for (least_items, lines) in [(0, 0), (1 << 20, 2)] {
        let variant = Variant {
            least_items,
            ..variant(Some(16))
        };
        assert_counts(
            vectorised(body, &variant).text,
            &[("@llvm.prefetch", lines)],
        );
    }
}
