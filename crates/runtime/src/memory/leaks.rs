//! Reports the memory that a checked program does not free.

use std::collections::BTreeMap;

use ursa_exec::check::FaultKind;

use super::watched;
use crate::check::{self, Report, Stack};

/// For the allocations at these addresses, whose context has been released without them.
pub fn report_orphans(starts: impl Iterator<Item = usize>) {
    if check::is_enabled() {
        let orphans = watched::take_unfreed(Some(starts.collect()));
        report(orphans, "before the release of the context");
    }
}

/// Many programs leave their memory to the end of the process, so this has to be asked for.
pub fn report_at_exit() {
    if check::wants_leaks() {
        report(watched::take_unfreed(None), "before the process ended");
    }
}

/// One report for each place in the program that allocated some.
fn report(allocations: Vec<(Stack, usize)>, when: &str) {
    let mut by_place = BTreeMap::<_, Vec<_>>::new();
    for (stack, bytes) in allocations {
        by_place.entry(stack).or_default().push(bytes);
    }
    for (stack, sizes) in by_place {
        check::print_if_new((FaultKind::Leak, String::new(), Ok(stack.place())), || {
            Report::of_leak(sizes.len(), sizes.iter().sum(), when)
                .with_stack("allocated", Some(&stack))
        });
    }
}
