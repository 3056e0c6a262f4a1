use super::*;

fn emitted(body: &str) -> String {
    vectorised(body, &variant(Some(8))).module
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
fn a_constant_expression_can_be_a_mask() {
    let body = "%test = icmp ult i32 %i, %m
        %both = and i1 %test, trunc (i64 ptrtoint (ptr @g to i64) to i1)
        store i1 %both, ptr %own, align 1";
    assert_counts(emitted(body), &[("sext i1 trunc (", 1)]);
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
