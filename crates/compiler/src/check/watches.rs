//! Shows the host the accesses to memory that work-items share.

use std::collections::{HashMap, HashSet};

use ursa_ir::graph::closure;
use ursa_llvm::Operand::{self, Null, Number};
use ursa_llvm::{AtomicOrdering, Block, Opcode, Value};

use super::flow::{self, Flow};
use super::pass::{Access, Pass};
use super::sites::{Base, Origin, Role, Site};
use super::{components, demand};

pub fn is_watched(access: &Access) -> bool {
    !matches!(access.site.origin, Origin::Private(_)) && !access.base.is_constant_variable()
}

/// Takes `volatile` accesses to a local array for plain ones, unless the kernel may be polling it.
/// They order nothing, though on a GPU whose warps run in step they seem to.
pub fn distrust_volatile<'m>(
    pass: &Pass<'_, 'm>,
    accesses: &mut HashMap<Value<'m>, Vec<Access<'m>>>,
) {
    let is_only_volatile = |it: Value| {
        matches!(it.opcode(), Some(Opcode::LLVMLoad | Opcode::LLVMStore))
            && it.is_volatile()
            && it.ordering() == AtomicOrdering::LLVMAtomicOrderingNotAtomic
    };
    let mut trusted = HashSet::new();
    for (&instruction, list) in &*accesses {
        let is_local = |it: &&Access| pass.sites.is_local(it.site.origin);
        for Access { site, .. } in list.iter().filter(is_local) {
            if site.is_atomic && (!is_only_volatile(instruction) || may_poll(instruction)) {
                trusted.insert(site.origin);
            }
        }
    }
    for Access { site, .. } in accesses.values_mut().flatten() {
        if pass.sites.is_local(site.origin) && !trusted.contains(&site.origin) {
            (site.is_atomic, site.observes) = (false, false);
        }
    }
}

/// Whether it is in a loop, and a branch hangs on its value.
fn may_poll(access: Value) -> bool {
    let repeats = |block: Block| closure(block.successors(), Block::successors).contains(&block);
    let dependents = closure([access], |it| it.users().collect());
    dependents.iter().any(|&it| flow::condition(it).is_some())
        && access.block().is_some_and(repeats)
}

/// Watches a load, as far as its value is used. Gives the taint of each component.
pub fn load<'m>(
    pass: &mut Pass<'_, 'm>,
    flow: &Flow<'m>,
    load: Value<'m>,
    access: &Access<'m>,
) -> Vec<Option<Value<'m>>> {
    let is_variable = match access.site.origin {
        Origin::Base(index) => matches!(pass.sites.bases[index], Base::LocalVariable(_)),
        origin => matches!(origin, Origin::Variable(_)),
    };
    let may_have_moved = is_variable && access.site.may_race && !access.used.synchronises;
    let demands = may_have_moved.then(|| demand::of(pass.module, flow, load));
    let (demands, build) = (demands.flatten(), load.builder());
    let mut taints = vec![None; components::count(load)];
    for (run, offset, site) in used_parts(pass, load, &access.site) {
        let address = build.offset(access.used.address, build.int(64, offset as u64));
        let pointers = [address.into(), access.base.into()];
        for demand in demands.iter().flatten() {
            let wanted = demand.condition.map_or(Number(1), |(test, is)| match is {
                true => test.into(),
                false => demand.before.builder().is_zero(test).into(),
            });
            pass.watch(demand.before, wanted, site.clone(), &pointers);
        }
        let site = Site {
            gives_taint: true,
            may_race: site.may_race && demands.is_none(),
            ..site
        };
        let wanted = wanted(pass, load, &site);
        taints[run].fill(Some(pass.watch(load, wanted, site, &pointers)));
    }
    taints
}

/// Each run of components that are used, with its offset and a site for it.
fn used_parts(
    pass: &Pass,
    load: Value,
    whole: &Site,
) -> Vec<(std::ops::Range<usize>, usize, Site)> {
    let site = Site {
        role: Role::Watch,
        ..whole.clone()
    };
    let Some((count, size)) = components::layout(pass.module, load) else {
        return vec![(0..components::count(load), 0, site)];
    };
    let demanded = components::demanded(load);
    let is_used = Vec::from_iter((0..count).map(|index| (index, demanded >> index & 1 != 0)));
    let runs = is_used.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
    let part = |run: &[(usize, bool)]| {
        let (first, bytes) = (run[0].0, run.len() * size);
        let part = Site {
            bytes,
            align: site.align.min(size),
            ..site.clone()
        };
        (first..first + run.len(), first * size, part)
    };
    runs.map(part).collect()
}

/// Whether the host wants to see the access. It says so for each base, as far as it depends on what
/// is there.
fn wanted<'m>(pass: &mut Pass<'_, 'm>, before: Value<'m>, site: &Site) -> Operand<'m> {
    let is_recorded = site.may_race && pass.sites.is_local(site.origin);
    match site.origin {
        Origin::Base(index) if !(site.writes || site.is_atomic || is_recorded) => {
            let flags = pass.in_table("pointer", pass.table.wanted(), None);
            (pass.call("wanted", before, &[flags, Number(index as u64)])).into()
        }
        _ => Number(1),
    }
}

/// Watches any access but a load.
pub fn other<'m>(pass: &mut Pass<'_, 'm>, instruction: Value<'m>, access: &Access<'m>) {
    let site = Site {
        role: Role::Watch,
        ..access.site.clone()
    };
    let (wanted, value) = (
        wanted(pass, instruction, &site),
        value(pass, instruction, &site),
    );
    let pointers = [access.used.address.into(), access.base.into(), value];
    pass.watch(instruction, wanted, site, &pointers);
}

/// The bytes that a write will store, by which harmless races are told.
pub fn value<'m>(pass: &mut Pass<'_, 'm>, instruction: Value<'m>, site: &Site) -> Operand<'m> {
    if !site.writes || site.is_atomic {
        return Null;
    }
    let Some(value) = instruction.stored_value().or(instruction.filler()) else {
        return instruction.copied_from().map_or(Null, Operand::from);
    };
    let (bytes, start) = (if site.fills { 1 } else { site.bytes }, pass.start());
    let copy = pass.prologue.entry(("copy", bytes, 0));
    let copy = *copy.or_insert_with(|| start.insert_variable(bytes));
    instruction.insert_store(value, copy);
    copy.into()
}
