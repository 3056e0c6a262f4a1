//! The results of barriers and collectives. Values are the bits of their type, zero-extended.

use ursa_ir::bits::{from_float, to_float};
use ursa_ir::intrinsics::{Combiner, Element, Scan, Scope};

use ursa_compiler::reference::Operation;

/// One work-item at an operation.
pub struct Arrival {
    /// Its place in the group or sub-group.
    pub index: usize,
    pub value: u64,
    /// The item that it names.
    pub source: u64,
    pub result: u64,
}

/// Gives a result to each of the arrivals, which are in the order of their indices.
pub fn apply(operation: Operation, arrivals: &mut [Arrival], sub_group_size: u32) {
    match operation {
        Operation::Barrier(_) => {}
        Operation::Combine(_, scan, how, element) => scan_values(arrivals, scan, how, element),
        Operation::Fetch(Scope::Group) => fetch(arrivals, u64::MAX),
        Operation::Fetch(Scope::SubGroup) => fetch(arrivals, u64::from(sub_group_size) - 1),
        Operation::Ballot => {
            let votes = arrivals
                .iter()
                .map(|arrival| arrival.value << arrival.index)
                .sum();
            arrivals
                .iter_mut()
                .for_each(|arrival| arrival.result = votes);
        }
    }
}

fn fetch(arrivals: &mut [Arrival], index_mask: u64) {
    for taker in 0..arrivals.len() {
        let wanted = (arrivals[taker].source & index_mask) as usize;
        let giver = arrivals.binary_search_by_key(&wanted, |arrival| arrival.index);
        arrivals[taker].result = arrivals[giver.unwrap_or(taker)].value;
    }
}

fn scan_values(arrivals: &mut [Arrival], scan: Scan, how: Combiner, element: Element) {
    // The identity is not folded in: adding it would lose the sign of a zero.
    let mut total = None;
    for arrival in arrivals.iter_mut() {
        let before = total.unwrap_or_else(|| identity(how, element));
        let after = total.map_or(arrival.value, |total| {
            combine(how, element, total, arrival.value)
        });
        arrival.result = if scan == Scan::Exclusive {
            before
        } else {
            after
        };
        total = Some(after);
    }
    if let (Scan::Reduce, Some(total)) = (scan, total) {
        arrivals
            .iter_mut()
            .for_each(|arrival| arrival.result = total);
    }
}

fn identity(how: Combiner, element: Element) -> u64 {
    let ones = u64::MAX >> (64 - element.bits());
    match how {
        Combiner::Add | Combiner::UMax | Combiner::Or | Combiner::Xor | Combiner::FAdd => 0,
        Combiner::Mul => 1,
        Combiner::UMin | Combiner::And => ones,
        Combiner::SMin => ones >> 1,
        Combiner::SMax => (ones >> 1) + 1,
        Combiner::FMul => from_float(1.0, element.bits()),
        Combiner::FMin => from_float(f64::INFINITY, element.bits()),
        Combiner::FMax => from_float(f64::NEG_INFINITY, element.bits()),
    }
}

/// The result may have stray bits above its type's, which the generated code drops.
fn combine(how: Combiner, element: Element, a: u64, b: u64) -> u64 {
    let signed = |value: &u64| (value << (64 - element.bits())) as i64;
    // A double has more than twice a float's precision, so rounding twice changes nothing.
    let float = |with: fn(f64, f64) -> f64| {
        let [a, b] = [a, b].map(|bits| to_float(bits, element.bits()));
        from_float(with(a, b), element.bits())
    };
    match how {
        Combiner::Add => a.wrapping_add(b),
        Combiner::Mul => a.wrapping_mul(b),
        Combiner::SMin => std::cmp::min_by_key(a, b, signed),
        Combiner::SMax => std::cmp::max_by_key(a, b, signed),
        Combiner::UMin => a.min(b),
        Combiner::UMax => a.max(b),
        Combiner::And => a & b,
        Combiner::Or => a | b,
        Combiner::Xor => a ^ b,
        Combiner::FAdd => float(|a, b| a + b),
        Combiner::FMul => float(|a, b| a * b),
        Combiner::FMin => float(f64::min),
        Combiner::FMax => float(f64::max),
    }
}
