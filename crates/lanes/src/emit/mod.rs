//! Writes the work-group function as LLVM IR.
//!
//! Values that cross blocks go through stack variables, so the emitter is free to rearrange and
//! repeat the control flow; LLVM rebuilds the SSA form afterwards.
//!
//! Invariants of the code: a block with effects runs only while at least one lane is active; an
//! inactive lane holds an arbitrary value but never poison; and it touches no memory other than the
//! thread's own scratch.
//!
//! Each part takes the lowest of three layers that will do. A `Writer` knows text, `Lanes` also the
//! width and the active lanes, and `Values` also the plan and where the kernel's values are.

mod arithmetic;
mod barriers;
mod branches;
mod calls;
mod checks;
mod collectives;
mod control;
mod division;
mod lanewise;
mod lines;
mod loops;
mod masks;
mod memory;
mod reductions;
mod retries;
mod values;
mod writer;
mod x86;
mod yields;

use crate::plan::Plan;
use crate::{Counts, RUN};
pub use lines::{Cost, Costs};
use memory::{Memory, Prefetcher};
use values::Values;

const PARAMETERS: &str =
    "ptr noalias readonly %args, ptr noalias readonly %frame, ptr %local, ptr noalias %state";

/// LLVM takes quadratic time on a function with many loops.
const REGIONS_PER_FUNCTION: usize = 24;

/// The definition of [`RUN`], and a count of what in it is slow.
pub fn work_group_function(plan: &Plan) -> (String, Counts) {
    let (mut v, mut memory) = start(plan);
    lines::barriers(&mut v);
    let (regions, mut text) = (plan.regions.len(), String::new());
    if regions <= REGIONS_PER_FUNCTION {
        loops::whole(&mut v, &mut memory);
    } else {
        for (index, first) in (0..regions).step_by(REGIONS_PER_FUNCTION).enumerate() {
            let end = regions.min(first + REGIONS_PER_FUNCTION);
            loops::part(&mut v, &mut memory, first..end);
            let parameters = format!("{PARAMETERS}, ptr noalias %shared, i64 %outer, i32 %region");
            text += &define(&format!("internal i32 @{RUN}.{index}({parameters})"), &v);
            v = Values::new(plan, v.counts);
        }
        loops::over_parts(&mut v, REGIONS_PER_FUNCTION);
    }
    text += &define(&format!("void @{RUN}({PARAMETERS})"), &v);
    v.counts.barriers = regions as u32 - 1;
    (text + writer::METADATA, v.counts)
}

/// The function that a sieve calls for each item that passes, of a plan that is one lane wide.
pub fn item_function(plan: &Plan) -> String {
    let (mut v, mut memory) = start(plan);
    loops::one_item(&mut v, &mut memory);
    let signature = format!("@{RUN}.item({PARAMETERS}, i64 %outer, i64 %item)");
    define(&format!("internal void {signature} alwaysinline"), &v)
}

fn start(plan: &Plan) -> (Values<'_>, Memory<'_>) {
    let (prefetcher, tally) = (Prefetcher::new(&plan.kernel), None);
    (
        Values::new(plan, Counts::default()),
        Memory { prefetcher, tally },
    )
}

fn define(signature: &str, body: &Values) -> String {
    let (bits, body) = (body.plan.machine.vector_bits, body.out.text());
    format!(
        "define {signature} nounwind \"min-legal-vector-width\"=\"{bits}\" \
         \"prefer-vector-width\"=\"{bits}\" {{\n{body}}}\n"
    )
}
