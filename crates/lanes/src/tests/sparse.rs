use super::*;
use crate::WidthReason;

/// A loop of the item's own length that gathers through a list.
const GATHERS: &str = "%length = load i32, ptr %own, align 4
    br label %walk
    walk:
    %at = phi i32 [ %i, %then ], [ %after.at, %walk ]
    %entry.at = getelementptr i32, ptr %b, i32 %at
    %index = load i32, ptr %entry.at, align 4
    %target = getelementptr i32, ptr %a, i32 %index
    store i32 0, ptr %target, align 4
    %after.at = add nsw i32 %at, 1
    %goes.on = icmp slt i32 %after.at, %length
    br i1 %goes.on, label %walk, label %walked
    walked:";

const READ_FLAG: &str = "%flag = load i32, ptr %own, align 4";

fn frontier(start: &str) -> Vectorised {
    let body = format!("{start}\n{}", when("icmp eq i32 %flag, %m", GATHERS));
    vectorised(&body, &variant(None))
}

#[test]
fn a_test_of_own_data_is_made_in_lanes() {
    let sieved = frontier(READ_FLAG);
    assert_eq!((sieved.width, sieved.reason), (16, WidthReason::Sieve));
    assert_counts(sieved.text, &[("@ursa.run.item(", 2)]);
}

#[test]
fn a_start_with_an_effect_is_not_run_twice() {
    let start = format!("{READ_FLAG}\nstore i32 %i, ptr %own, align 4");
    assert_eq!(frontier(&start).reason, WidthReason::Gathers);
}

#[test]
fn a_lone_item_prefetches_its_list_for_those_after_it() {
    let scalar = frontier("%flag = add i32 %i, 0");
    assert_eq!(scalar.reason, WidthReason::Gathers);
    assert_counts(scalar.text, &[("@llvm.prefetch", 2)]);
}

fn defers(body: &str) -> bool {
    vectorised(body, &variant(Some(8))).facts.defers_atomics
}

const COUNT: &str = "%old = atomicrmw add ptr %b, i32 1 monotonic, align 4";

#[test]
fn closing_atomics_are_deferred() {
    assert!(defers(&format!("{STORE}\n{COUNT}")));
    assert!(defers(&repeated("%n", COUNT)));
    assert!(defers(&format!(
        "{COUNT}\nstore i32 1, ptr %local, align 4"
    )));
}

#[test]
fn atomics_that_anything_could_notice_are_made_at_once() {
    let poll = "%seen = load atomic i32, ptr %a monotonic, align 4";
    for body in [
        format!("{COUNT}\n{STORE}"),
        format!("{poll}\n{COUNT}"),
        format!("{COUNT}\nstore atomic i32 1, ptr %local release, align 4"),
        format!("{COUNT}\n%flag = atomicrmw add ptr %local, i32 1 monotonic, align 4"),
        format!("{COUNT}\nfence release\n{}", COUNT.replace("%old", "%done")),
        format!("{COUNT}\n{}", COUNT.replace("%old", "%done")).replace("monotonic", "seq_cst"),
        format!("{COUNT}\n%other = atomicrmw umax ptr %a, i32 1 monotonic, align 4"),
        format!("{COUNT}\nstore i32 %old, ptr %local, align 4"),
        repeated("%n", &format!("{STORE}\n{COUNT}")),
        "%p = load ptr, ptr %a, align 8\n%old = atomicrmw add ptr %p, i32 1 monotonic, align 4"
            .into(),
        "%old = atomicrmw fadd ptr %b, float 1.0 monotonic, align 4".into(),
    ] {
        assert!(!defers(&body), "{body}");
    }
}

/// Whether the lanes of `access`, which uses the item's own `%index`, read it from `%a` again.
fn reads_in_place(access: &str) -> bool {
    let body = format!(
        "%index = load i32, ptr %own, align 4
        %far = getelementptr i32, ptr %b, i32 %index
        %bin = getelementptr i32, ptr %local, i32 %index
        {access}"
    );
    !vectorised(&body, &variant(Some(8)))
        .text
        .contains("alloca <8 x i32>")
}

const GATHER: &str = "%found = load i32, ptr %far, align 4
    store i32 %found, ptr %own, align 4";

#[test]
fn an_index_is_read_in_place_unless_it_might_change() {
    assert!(reads_in_place(GATHER));
    assert!(reads_in_place(
        "%old = atomicrmw add ptr %bin, i32 1 monotonic, align 4"
    ));
    assert!(!reads_in_place(&format!("{STORE}\n{GATHER}")));
    assert!(!reads_in_place("store i32 1, ptr %far, align 4"));
    assert!(!reads_in_place(&format!(
        "{GATHER}\nstore i32 %index, ptr %local, align 4"
    )));
}
