use super::*;
use crate::ir::Terminator;

/// A private array `%p` of 64 `i32`s, of which element `%n` is stored to `%own` after `body`.
fn with_array(body: &str) -> String {
    format!(
        "%p = alloca [64 x i32], align 4
        {body}
        %q = getelementptr i32, ptr %p, i64 %n
        %x = load i32, ptr %q, align 4
        store i32 %x, ptr %own, align 4"
    )
}

/// `body`, with `%f0` to `%f3` the addresses of the four `i32`s of the item's own struct.
fn with_fields(body: &str) -> Function {
    let field = |f| format!("%f{f} = getelementptr [4 x i32], ptr %a, i64 %id, i64 {f}\n");
    lowered(&((0..4).map(field).collect::<String>() + body), 8).function
}

mod memory_calls {
    use super::*;

    #[test]
    fn a_short_move_reads_everything_before_it_writes() {
        let body =
            "call void @llvm.memmove.p0.p0.i64(ptr align 4 %a, ptr align 4 %b, i64 12, i1 false)";
        let text = prepared(body).to_string();
        assert_counts(&text, &[("i32 = load", 3), ("= store", 3)]);
        assert!(text.rfind("load") < text.find("store"), "{text}");
    }

    #[test]
    fn a_long_fill_of_a_private_array_is_a_loop_over_its_elements() {
        let body =
            with_array("call void @llvm.memset.p0.i64(ptr align 4 %p, i8 1, i64 256, i1 false)");
        assert_counts(
            prepared(&body),
            &[("= phi", 1), ("16843009", 1), ("call", 0)],
        );
    }

    #[test]
    fn a_copy_of_unknown_length_stays_a_call() {
        let body = "call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 %n, i1 false)";
        assert_counts(prepared(body), &[("call @llvm.memmove", 1)]);
    }
}

mod private {
    use super::*;

    /// The bytes between two lanes' copies of the element that is loaded.
    fn lane_stride(body: &str) -> i64 {
        let kernel = lowered(&with_array(body), 8);
        assert_eq!(kernel.slots.bytes, 8 * 256);
        let load = last_store(&kernel.function)[1];
        kernel.shapes[kernel.function[load].args[0]]
            .exact()
            .unwrap()
            .stride
    }

    #[test]
    fn an_array_that_is_only_loaded_and_stored_is_interleaved() {
        assert_eq!(lane_stride("store i32 %i, ptr %p, align 4"), 4);
    }

    #[test]
    fn the_narrowest_access_sets_the_size_of_the_pieces() {
        assert_eq!(lane_stride("store i64 %id, ptr %p, align 4"), 4);
        let kernel = lowered(&with_array("store i16 1, ptr %p, align 4"), 8);
        assert_counts(kernel.function, &[("i16 = load", 2)]);
    }

    #[test]
    fn an_array_whose_address_escapes_lies_lane_after_lane() {
        assert_eq!(lane_stride("call void @f(ptr %p)"), 256);
        assert_eq!(lane_stride("store ptr %p, ptr %b, align 8"), 256);
    }
}

mod barriers {
    use super::*;

    #[test]
    fn a_barrier_ends_its_block() {
        let function = prepared(&[STORE, BARRIER, STORE].join("\n"));
        assert_counts(function, &[("barrier b1\nb1:", 1), ("= store", 2)]);
    }

    #[test]
    fn a_collective_passes_its_values_through_two_arrays() {
        let body = "%sum = call i32 @ursa.group.reduce.add.i32(i32 %i)
            store i32 %sum, ptr %own, align 4";
        let counts = [
            ("Exchange(Input)", 1),
            ("barrier b1", 1),
            ("load Exchange(Output)", 1),
        ];
        assert_counts(prepared(body), &counts);
    }
}

#[test]
fn a_back_edge_gets_an_empty_block_of_its_own() {
    let kernel = lowered(&repeated("%n", STORE), 8);
    let latch = kernel.cfg.latches(1).next().unwrap();
    let latch = &kernel.function.blocks[kernel.cfg.blocks[latch]];
    assert!(latch.body.is_empty() && matches!(latch.terminator, Terminator::Jump(_)));
}

mod widen {
    use super::*;

    fn is_always_linear(flags: &str, extend: &str) -> bool {
        let body = format!(
            "%sum = add {flags} i32 %i, %m
            %wide = {extend} i32 %sum to i64
            store i64 %wide, ptr %a, align 8"
        );
        let kernel = lowered(&body, 8);
        kernel.shapes[last_store(&kernel.function)[1]]
            .exact()
            .is_some()
    }

    #[test]
    fn an_extension_moves_inside_a_sum_that_cannot_wrap() {
        assert!(is_always_linear("nsw", "sext") && is_always_linear("nuw", "zext"));
    }

    #[test]
    fn an_extension_stays_outside_a_sum_that_may_wrap() {
        assert!(!is_always_linear("nuw", "sext") && !is_always_linear("nsw", "zext"));
    }
}

mod fields {
    use super::*;

    const USE_BOTH: &str = "call void @f(i32 %x, i32 %y)";

    /// How many bundles are made of two loads with `between` between them.
    fn bundles(between: &str) -> usize {
        let (first, second) = (
            "%x = load i32, ptr %f0, align 4",
            "%y = load i32, ptr %f1, align 4",
        );
        let function = with_fields(&[first, between, second, USE_BOTH].join("\n"));
        function.to_string().matches("loadfields").count()
    }

    #[test]
    fn neighbouring_loads_join_past_stores_to_other_places() {
        assert_eq!(bundles("store i32 0, ptr %f3, align 4"), 1);
        assert_eq!(bundles("store i32 0, ptr %local, align 4"), 1);
    }

    #[test]
    fn a_load_does_not_pass_what_may_write_to_it() {
        assert_eq!(bundles("store i8 0, ptr %f1, align 4"), 0);
        assert_eq!(bundles("store i32 0, ptr %b, align 4"), 0);
        assert_eq!(bundles("fence acquire"), 0);
    }

    #[test]
    fn stores_join_only_if_they_leave_no_gap() {
        for (second, stores) in [("%f1", 1), ("%f2", 2)] {
            let body = format!("store i32 1, ptr %f0, align 4\nstore i32 2, ptr {second}, align 4");
            assert_counts(with_fields(&body), &[("= store", stores)]);
        }
    }

    #[test]
    fn a_load_that_moves_up_and_a_store_that_moves_down_do_not_cross() {
        let body = format!(
            "store i32 1, ptr %f1, align 4
            %x = load i32, ptr %f0, align 4
            store i32 2, ptr %f2, align 4
            %y = load i32, ptr %f1, align 4
            {USE_BOTH}"
        );
        let text = with_fields(&body).to_string();
        assert!(text.find("= store") < text.rfind("= load"), "{text}");
    }
}

mod indexed {
    use super::*;

    fn scatter(base: &str) -> Function {
        let body = format!(
            "%index = load i32, ptr %own, align 4
            %loaded = load ptr, ptr %own, align 4
            %wide = zext i32 %index to i64
            %p = getelementptr [3 x i32], ptr {base}, i64 %wide, i64 %n
            store i32 0, ptr %p, align 4"
        );
        lowered(&body, 8).function
    }

    #[test]
    fn a_scatter_keeps_its_index_narrow() {
        assert_counts(
            scatter("%b"),
            &[("scale: 12, signed: false", 1), ("zext", 0)],
        );
    }

    #[test]
    fn a_varying_base_is_left_alone() {
        assert_counts(scatter("%loaded"), &[("indexed", 0), ("zext", 1)]);
    }
}

mod address_space {
    use super::*;

    fn answer(pointer: &str) -> Option<i64> {
        let body = format!(
            "%p = alloca i32, align 4
            %loaded = load ptr, ptr %a, align 8
            %space = call i32 @ursa.address_space(ptr {pointer})
            store i32 %space, ptr %own, align 4"
        );
        let function = prepared(&body);
        function.constant(last_store(&function)[1])
    }

    #[test]
    fn it_is_a_constant_where_the_origin_is_known() {
        assert_eq!(["%p", "%own", "%local"].map(answer), [0, 1, 3].map(Some));
    }

    #[test]
    fn it_is_found_as_the_kernel_runs_for_a_loaded_pointer() {
        assert_eq!(answer("%loaded"), None);
    }
}

#[test]
fn dead_values_go_and_effects_stay() {
    let body = "%x = load i32, ptr %own, align 4
        %y = udiv i32 %x, %m
        %z = load volatile i16, ptr %b, align 4";
    assert_counts(
        prepared(body),
        &[("i32 = load", 0), ("udiv", 0), ("i16 = load", 1)],
    );
}

#[test]
fn long_chains_are_ordered_a_few_at_a_time() {
    let step = |k| format!("%v{} = fmul <16 x float> %v{k}, %v{k}\n", k + 1);
    let body = format!(
        "%v0 = load <16 x float>, ptr %own, align 4\n{}call void @f(<16 x float> %v8)",
        (0..8).map(step).collect::<String>()
    );
    let function = lowered(&body, 8).function;
    let is_product = |&value: &Value| matches!(function[value].op, Op::Float(..));
    let products: Vec<_> = function.placed().filter(is_product).collect();
    assert_eq!(function[products[6]].args[0], products[0]);
}
