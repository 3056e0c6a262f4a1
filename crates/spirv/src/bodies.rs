//! Checks the bodies of all functions, which is most of a build. Those of a large module are
//! shared among threads.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::thread;

use crate::error::{Error, Result};
use crate::function::{self, Context, Uses};
use crate::index::{FunctionInfo, Index};
use crate::ir::Builder;
use crate::limits;
use crate::translation::LocalLayout;

/// Fewer words than this are checked sooner than a thread is started.
const LEAST_SHARE: usize = 1 << 16;
const MOST_THREADS: usize = 8;
/// Enough for the deepest nesting of types.
const STACK_BYTES: usize = 32 << 20;

/// What each function uses, or the first fault in the module's order.
pub(crate) fn check(index: &Index) -> Result<Vec<Uses>, Error> {
    let shares = shares(&index.functions);
    thread::scope(|scope| {
        let start = |&share| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder
                .spawn_scoped(scope, move || check_share(index, share))
                .ok()
        };
        let helpers: Vec<_> = shares[1..].iter().map(start).collect();
        let (mut uses, mut operations) = (Vec::new(), 0);
        for (share, helper) in shares.iter().zip([None].into_iter().chain(helpers)) {
            let (found, spent) = match helper {
                Some(helper) => helper.join().unwrap_or_else(|panic| resume_unwind(panic))?,
                None => check_share(index, share)?,
            };
            uses.extend(found);
            limits::OPERATIONS.spend(&mut operations, spent)?;
        }
        Ok(uses)
    })
}

/// At least one run of functions. All are about equally long.
fn shares(functions: &[FunctionInfo]) -> Vec<&[FunctionInfo]> {
    let (mut rest, mut shares) = (functions, Vec::new());
    let words: usize = functions.iter().map(|function| function.words.len()).sum();
    let count = match (words / LEAST_SHARE).min(MOST_THREADS) {
        0 | 1 => 1,
        most => most.min(thread::available_parallelism().map_or(1, NonZero::get)),
    };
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
fn check_share(index: &Index, functions: &[FunctionInfo]) -> Result<(Vec<Uses>, u64), Error> {
    let mut context = Context::new(index, Builder::default(), LocalLayout::default(), false);
    let checked = functions
        .iter()
        .map(|info| function::translate(&mut context, info));
    Ok((checked.collect::<Result<_, _>>()?, context.ir.operations()))
}
