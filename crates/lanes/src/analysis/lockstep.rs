//! Plans a second copy of a region, for the chunks whose lanes all go the same way.
//!
//! Tests of ids, such as `i < n`, differ between lanes in few chunks, yet they put all that follows
//! under a mask. The lockstep copy treats them as uniform branches. A chunk whose lanes do disagree
//! leaves it at that branch and goes on in the masked copy, which uses the same variables.

use super::cfg::Cfg;
use super::schedule::Schedule;
use super::shape::Shapes;
use crate::ir::{Binary, Function, Op, PerValue, Type, Value};

/// The most operations in one test.
const LARGEST_TEST: u32 = 16;

/// Which values are varying booleans that a few scalar operations can decide for a whole chunk.
pub fn id_tests(function: &Function, cfg: &Cfg, shapes: &Shapes) -> PerValue<bool> {
    let mut sizes: PerValue<Option<u32>> = function.per_value(None);
    for value in cfg.values(function) {
        let inst = &function[value];
        let size = |&arg: &Value| {
            if shapes[arg].is_uniform() {
                Some(0)
            } else {
                sizes[arg]
            }
        };
        let stride = |index: usize| shapes[inst.args[index]].exact().map(|linear| linear.stride);
        let own = match inst.op {
            _ if inst.ty != Type::BOOL || shapes[value].is_uniform() => None,
            Op::Compare(predicate) => {
                let ty = function[inst.args[0]].ty;
                let largest = if predicate.is_equality() { 1 } else { 1 << 16 };
                let is_simple = match (stride(0), stride(1)) {
                    (Some(0), Some(stride)) | (Some(stride), Some(0)) => {
                        stride.unsigned_abs() <= largest
                    }
                    _ => false,
                };
                (is_simple && matches!(ty, Type::Int(32 | 64))).then_some(0)
            }
            Op::Binary(Binary::And | Binary::Or | Binary::Xor, _) | Op::Select | Op::Freeze => {
                inst.args.iter().map(size).sum()
            }
            _ => None,
        };
        sizes[value] = own
            .map(|size| size + 1)
            .filter(|&size| size <= LARGEST_TEST);
    }
    sizes.iter().map(Option::is_some).collect()
}

/// Whether each node ends in a divergent branch that is no test of ids.
pub fn divergent_by_data(
    function: &Function,
    cfg: &Cfg,
    masked: &Schedule,
    id_tests: &PerValue<bool>,
) -> Vec<bool> {
    let tests_data = |node| cfg.condition(function, node).is_some_and(|c| !id_tests[c]);
    let diverges = |node: usize| masked.divergent[node] && tests_data(node);
    cfg.nodes().map(diverges).collect()
}

/// The schedule of the lockstep copy, if it would take the mask off any vector access.
pub fn schedule(
    function: &Function,
    cfg: &Cfg,
    shapes: &Shapes,
    masked: &Schedule,
    id_tests: &PerValue<bool>,
    starts_masked: bool,
) -> Option<Schedule> {
    let mut divergent = divergent_by_data(function, cfg, masked, id_tests);
    // A chunk can change copies only while all of its lanes are together.
    let (lockstep, owners) = loop {
        let lockstep = Schedule::new(cfg, divergent.clone());
        let owners = lockstep.mask_owners(cfg);
        let lost = cfg
            .nodes()
            .filter(|&node| masked.divergent[node] && owners[node] != 0);
        lost.for_each(|node| divergent[node] = true);
        if divergent == lockstep.divergent {
            break (lockstep, owners);
        }
    };
    let masked_owners = masked.mask_owners(cfg);
    let is_vector_access = |&value: &Value| {
        function[value].op.accesses_memory() && !shapes[function[value].args[0]].is_uniform()
    };
    let gains = |node: usize| {
        let loses_mask = owners[node] == 0 && (starts_masked || masked_owners[node] != 0);
        loses_mask && cfg.block(function, node).body.iter().any(is_vector_access)
    };
    cfg.nodes().any(gains).then_some(lockstep)
}
