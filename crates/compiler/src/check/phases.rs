//! Finds the reads of local memory that barriers order with every write of their array. They cannot
//! race, and need no record.

use std::collections::{HashMap, HashSet};

use ursa_ir::graph::closure;
use ursa_ir::intrinsics::Scope;
use ursa_llvm::Value;

use super::flow;
use super::pass::{Access, Pass};
use super::sites::Origin;

/// The search takes at most the kernel's instructions times its barriers.
const MOST_STEPS: usize = 4 << 20;

/// For a kernel whose barriers are [sure](super::convergence), so that a group's items are always
/// in one phase: the code from its start or a barrier up to the next barriers.
pub fn ordered_reads<'m>(
    pass: &Pass<'_, 'm>,
    accesses: &HashMap<Value<'m>, Vec<Access<'m>>>,
) -> HashSet<Value<'m>> {
    let is_barrier = |each: &Value| flow::meeting(*each) == Some(Scope::Group);
    let barriers: HashSet<_> = pass.function.instructions().filter(is_barrier).collect();
    let is_local_read = |access: &Access| {
        let site = &access.site;
        pass.sites.is_local(site.origin) && !(site.writes || site.is_atomic)
    };
    let reads = accesses.iter().filter(|it| it.1.iter().any(is_local_read));
    let mut ordered: HashSet<_> = reads.map(|(&instruction, _)| instruction).collect();
    if ordered.is_empty() || barriers.len() * pass.function.instructions().count() > MOST_STEPS {
        return HashSet::new();
    }
    let starts = barriers.iter().filter_map(|it| it.next_instruction());
    for start in starts.chain([pass.start()]) {
        let phase = closure([start], |each| match barriers.contains(&each) {
            true => Vec::new(),
            false => flow::following(each),
        });
        let made = || {
            let lists = phase.iter().filter_map(|it| Some((it, accesses.get(it)?)));
            lists.flat_map(|(instruction, list)| list.iter().map(move |it| (instruction, it)))
        };
        let writes = made().map(|(_, it)| &it.site).filter(|site| site.writes);
        let written: HashSet<_> = writes.map(|site| site.origin).collect();
        for (instruction, read) in made().filter(|(_, it)| is_local_read(it)) {
            if written.contains(&read.site.origin) || written.contains(&Origin::Unknown) {
                ordered.remove(instruction);
            }
        }
    }
    ordered
}
