//! Finds the atomic updates that a thread may add up on its own, and make when it has run all of
//! its groups.
//!
//! Those are updates of global memory whose results are unused and after which the item neither
//! touches global memory in another way nor signals. Making them later is then only a different
//! interleaving of the items, unless one waits for another; so a kernel with any other atomic on
//! global memory has none.

use super::cfg::Cfg;
use super::roots::Roots;
use crate::ir::{Function, Op, Ordering, RmwOp, Source, Type, Value};

/// What all of a kernel's deferred updates are, so that they commute.
#[derive(Clone, Copy, PartialEq)]
pub struct Deferred {
    pub update: RmwOp,
    pub ordering: Ordering,
    pub ty: Type,
}

/// If there is one, it describes every update of the kernel that is not of scratch memory.
pub fn find(function: &Function, cfg: &Cfg) -> Option<Deferred> {
    let (roots, uses) = (Roots::new(function), function.use_counts());
    let is_own = |access: Value| roots.is_scratch(function, function[access].args[0]);
    let (mut found, mut follows) = (None, vec![false; cfg.len()]);
    // A node is visited again once it is known to follow an update.
    let mut work: Vec<_> = cfg.nodes().collect();
    while let Some(node) = work.pop() {
        let mut is_after = follows[node];
        for &value in &function.blocks[cfg.blocks[node]].body {
            let inst = &function[value];
            match inst.op {
                // These could tell another item, or the host, that the update has been made.
                Op::Fence(_) | Op::CompareExchange(..) if is_after => return None,
                Op::AtomicRmw(_, ordering)
                    if is_after && (is_own(value) || ordering != Ordering::Relaxed) =>
                {
                    return None;
                }
                Op::Store(access) if is_after && !access.is_plain() => return None,
                ref op if op.accesses_memory() && is_own(value) => {}
                Op::AtomicRmw(update, ordering) => {
                    let ty = inst.ty;
                    let this = Deferred {
                        update,
                        ordering,
                        ty,
                    };
                    // A pointer of unknown origin may be into local memory, which the next group reuses.
                    let root = &function[roots.of(inst.args[0])].op;
                    let is_global = matches!(root, Op::Source(Source::Argument(_)));
                    let combines = update.operator().is_some() && !ty.is_float();
                    if !is_global
                        || !combines
                        || uses[value] > 0
                        || *found.get_or_insert(this) != this
                    {
                        return None;
                    }
                    is_after = true;
                }
                Op::Load(access) | Op::LoadFields(access, ..) | Op::Store(access)
                    if is_after || !access.is_plain() =>
                {
                    return None;
                }
                Op::CompareExchange(..) | Op::Call(_) => return None,
                _ => {}
            }
        }
        for &next in cfg.successors[node].iter().filter(|_| is_after) {
            if !std::mem::replace(&mut follows[next], true) {
                work.push(next);
            }
        }
    }
    found
}
