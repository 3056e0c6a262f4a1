use super::*;
use crate::analysis::cfg::Cfg;

/// Whether a loop that goes round while `%again` holds is taken to wait. `%old` is 0 at first, and
/// then the last iteration's `%got`.
fn waits(body: &str) -> bool {
    let function = prepared(&format!(
        "br label %loop
        loop:
        %old = phi i32 [ 0, %entry ], [ %got, %latch ]
        {body}
        br label %latch
        latch:
        br i1 %again, label %loop, label %exit
        exit:"
    ));
    crate::analysis::waiting::Waits::of(&function, &Cfg::of(&function).unwrap()).any
}

const UNTIL_ZERO: &str = "%again = icmp ne i32 %got, 0";

/// Defines `%found` and `%failed`.
fn swap(expected: &str) -> String {
    format!(
        "%pair = cmpxchg ptr %a, i32 {expected}, i32 %i acquire monotonic, align 4
        %found = extractvalue {{ i32, i1 }} %pair, 0
        %failed = icmp ne i32 %found, {expected}"
    )
}

/// Tries to swap `expected`, which `before` defines, until that succeeds.
fn retries(before: &str, expected: &str) -> bool {
    let end = "%got = freeze i32 %found\n%again = freeze i1 %failed";
    waits(&[before, &swap(expected), end].join("\n"))
}

const PEEK: &str = "%seen = load atomic i32, ptr %a monotonic, align 4";

#[test]
fn locks_and_polled_flags_wait() {
    assert!(retries("", "0"));
    for poll in [
        "atomicrmw xchg ptr %a, i32 1 acquire",
        "atomicrmw add ptr %a, i32 0 acquire",
        "load volatile i32, ptr %a",
    ] {
        assert!(
            waits(&format!("%got = {poll}, align 4\n{UNTIL_ZERO}")),
            "{poll}"
        );
    }
}

#[test]
fn a_retry_with_the_value_that_was_found_does_not_wait() {
    assert!(!retries("", "%old"));
    assert!(!retries(PEEK, "%seen"));
}

#[test]
fn taking_work_from_a_counter_does_not_wait() {
    let take = "%got = atomicrmw add ptr %a, i32 1 monotonic, align 4";
    assert!(!waits(&[take, UNTIL_ZERO].join("\n")));
}

#[test]
fn a_lock_whose_address_is_loaded_each_time_waits() {
    let take = "%lock = load ptr, ptr %b, align 8
        %got = atomicrmw xchg ptr %lock, i32 1 acquire, align 4";
    assert!(waits(&[take, UNTIL_ZERO].join("\n")));
}

#[test]
fn a_lock_that_is_one_bit_of_a_word_waits() {
    assert!(retries(
        &format!("{PEEK}\n%free = and i32 %seen, -2"),
        "%free"
    ));
    assert!(retries("%free = and i32 %old, -2", "%free"));
}

#[test]
fn a_semaphore_that_swaps_only_when_it_is_free_waits() {
    let attempt = when("icmp sgt i32 %seen, 0", &swap("%seen"));
    let end = "%again = phi i1 [ %failed, %then ], [ true, %loop ]\n%got = freeze i32 %seen";
    assert!(waits(&[PEEK, &attempt, end].join("\n")));
}

#[test]
fn a_semaphore_that_takes_and_gives_back_waits() {
    let take = "%got = atomicrmw add ptr %a, i32 1 acquire, align 4";
    let undo = when(
        "icmp ne i32 %got, 0",
        "%x = atomicrmw sub ptr %a, i32 1 monotonic, align 4",
    );
    assert!(waits(&[take, &undo, UNTIL_ZERO].join("\n")));
}

#[test]
fn a_lock_whose_outcome_is_kept_in_a_flag_waits() {
    let take = "%got = atomicrmw xchg ptr %a, i32 1 acquire, align 4";
    let flag = "%again = phi i1 [ false, %then ], [ true, %loop ]";
    assert!(waits(
        &[take, &when("icmp eq i32 %got, 0", STORE), flag].join("\n")
    ));
}
