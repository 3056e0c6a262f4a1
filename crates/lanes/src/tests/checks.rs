//! The operations of checked code.

use super::*;

/// A load from `address` that goes to `ursa.redirect` unless it is inside, and a store of its value.
fn checked_load(address: &str) -> String {
    format!(
        "%at = {address}
        %inside = call i1 @ursa.inside(ptr %at, i64 %n, i64 4096, i64 4)
        br i1 %inside, label %quick, label %slow
        quick:
        %plain = load i32, ptr %at, align 4
        br label %join
        slow:
        %safe = call ptr @ursa.redirect(ptr %at, ptr %b, i64 %id)
        %judged = load i32, ptr %safe, align 4
        br label %join
        join:
        %value = phi i32 [ %plain, %quick ], [ %judged, %slow ]
        store i32 %value, ptr %own, align 4"
    )
}

#[test]
fn a_contiguous_access_is_tested_at_its_ends_and_needs_no_mask() {
    let body = checked_load("getelementptr i32, ptr %b, i64 %id");
    let code = vectorised(&body, &variant(Some(8))).text;
    assert_counts(
        code,
        &[("masked", 0), ("ptrtoint <", 0), ("ptrtoint ptr", 2)],
    );
}

#[test]
fn a_checked_load_of_a_uniform_address_stays_uniform() {
    for (index, is_uniform) in [("%n", true), ("%id", false)] {
        let body = checked_load(&format!("getelementptr i32, ptr %b, i64 {index}"));
        let kernel = lowered(&body, 8);
        let value = last_store(&kernel.function)[1];
        assert_eq!(kernel.shapes[value].is_uniform(), is_uniform);
    }
}
