//! Checks the bodies of all functions, which is most of a build. Those of a large module are
//! shared among threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::error::{Error, Fault, Result};
use crate::function::{self, Context, LocalLayout, Uses};
use crate::index::{FunctionInfo, Index};
use crate::limits;
use ursa_ir::Writer;

/// Fewer words than this are checked sooner than a thread is started.
const LEAST_SHARE: usize = 1 << 16;
const MOST_SHARES: usize = 8;

/// What a function uses, or its first fault.
pub(crate) type Verdict = Result<Uses, Fault>;

/// The verdict on each function. It fails only if together they are too large.
pub(crate) fn check(index: &Index) -> Result<Vec<Verdict>, Error> {
    let (shares, next) = (shares(&index.functions), AtomicUsize::new(0));
    let outcomes: Vec<_> = shares.iter().map(|_| OnceLock::new()).collect();
    let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&n| n < shares.len());
    (index.options.on_threads)(shares.len(), &|| {
        for number in std::iter::from_fn(claim) {
            outcomes[number].get_or_init(|| check_share(index, shares[number]));
        }
    });
    let (mut uses, mut operations) = (Vec::new(), 0);
    for (outcome, share) in outcomes.into_iter().zip(&shares) {
        let (found, spent) = (outcome.into_inner()).unwrap_or_else(|| check_share(index, share))?;
        uses.extend(found);
        limits::OPERATIONS.spend(&mut operations, spent)?;
    }
    Ok(uses)
}

/// At least one run of functions. All are about equally long.
fn shares(functions: &[FunctionInfo]) -> Vec<&[FunctionInfo]> {
    let (mut rest, mut shares) = (functions, Vec::new());
    let words: usize = functions.iter().map(|function| function.words.len()).sum();
    let count = (words / LEAST_SHARE).min(MOST_SHARES);
    for _ in 1..count {
        let end = rest.first().map_or(0, |first| first.words.start) + words / count;
        let (share, later) = rest.split_at(rest.partition_point(|f| f.words.start < end));
        shares.push(share);
        rest = later;
    }
    shares.push(rest);
    shares
}

/// Also gives the size of the IR that the functions would make.
fn check_share(index: &Index, functions: &[FunctionInfo]) -> Result<(Vec<Verdict>, u64), Error> {
    let ir = Writer::dry();
    let mut context = Context::new(index, &ir, LocalLayout::default(), false);
    let mut verdicts = Vec::with_capacity(functions.len());
    for info in functions {
        verdicts.push(function::translate(&mut context, info));
        limits::OPERATIONS.admit(context.operations())?;
    }
    Ok((verdicts, context.operations()))
}
