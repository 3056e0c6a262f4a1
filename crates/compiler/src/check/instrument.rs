//! Runs the steps that put the checks into a kernel.

use std::collections::HashMap;
use std::rc::Rc;

use ursa_ir::Result;
use ursa_ir::debug::is_users_file;
use ursa_ir::intrinsics::{HOST_GRID_BARRIER, Scope};
use ursa_llvm::Operand::{Null, Number};
use ursa_llvm::{Module, Target, Value};

use super::flow::{self, Flow};
use super::helpers::{HELPER_PREFIX, helpers};
use super::origins::{self, checked_functions};
use super::pass::{Access, Pass};
use super::sites::{Base, Role, Site, Sites, Table};
use super::twins::Twins;
use super::{convergence, guards, phases, taints, unset, watches};
use crate::config::Level;
use crate::traits::synchronises;

/// A kernel with more would take longer to vectorise than it is likely to run.
const MOST_VECTORISED_GUARDS: usize = 2000;

pub fn instrument(
    module: &mut Module,
    level: Level,
    table: &Table,
    target: &Target,
) -> Result<Sites> {
    let mut sites = Sites::default();
    sites.counts_by_groups = level == Level::Full || synchronises(module);
    sites.has_unchecked_calls =
        (module.functions().flat_map(Value::instructions)).any(Value::is_indirect_call);
    module.link_ir(helpers(sites.counts_by_groups))?;
    let is_inlined = origins::expose(module, level, &mut sites, target)?;
    for function in checked_functions(module) {
        let mut pass = Pass {
            module,
            function,
            table,
            sites: &mut sites,
            lines: with_lines(function).into_iter().collect(),
            prologue: HashMap::new(),
        };
        instrument_function(&mut pass, level);
    }
    let guards = sites.all.iter().filter(|site| site.role == Role::Guard);
    sites.may_be_vectorised = is_inlined && guards.count() <= MOST_VECTORISED_GUARDS;
    if !module.is_debugged() {
        module.strip_debug_info();
    }
    module.erase_calls(unset::MARKER_PREFIX);
    origins::keep_maths_out(module, false);
    for function in module.functions() {
        if function.name().starts_with(HELPER_PREFIX) {
            function.force_inlining();
            function.make_internal();
        }
    }
    module.run_passes(target, "always-inline,globaldce,function(mem2reg,adce)")?;
    Ok(sites)
}

fn instrument_function<'m>(pass: &mut Pass<'_, 'm>, level: Level) {
    let flow = Flow::of(pass.function);
    let listed = flow
        .in_order()
        .map(|it| (it, Vec::from_iter(it.instructions())));
    let blocks = Vec::from_iter(listed);
    let instructions = || blocks.iter().flat_map(|(_, list)| list).copied();
    let mut accesses = HashMap::<_, _>::from_iter(instructions().map(|it| (it, pass.accesses(it))));
    accesses.retain(|_, list| !list.is_empty());
    let are_sure = pass.is_kernel()
        && !pass.sites.has_unchecked_calls
        && convergence::barriers_are_sure(pass.module, pass.function, &flow);

    if level == Level::Full {
        let has_local = (pass.sites.bases.iter()).any(|base| !matches!(base, Base::Argument(_)));
        // As late as can be, since private variables have to stay in the first block.
        let needs_host = |it: &Value<'m>| {
            (accesses.get(it)).is_some_and(|list| list.iter().any(watches::is_watched))
                || flow::meeting(*it).is_some()
                || it.callee().is_some_and(origins::is_checked)
                || it.next_instruction().is_none()
        };
        if let Some(first) = instructions()
            .find(needs_host)
            .filter(|_| has_local && pass.is_kernel())
        {
            lead(pass, Role::Start, first);
        }
        watches::distrust_volatile(pass, &mut accesses);
        let ordered = are_sure.then(|| phases::ordered_reads(pass, &accesses));
        for instruction in ordered.iter().flatten() {
            let list = accesses.get_mut(instruction).into_iter().flatten();
            list.for_each(|access| access.site.may_race = access.site.writes);
        }
        let (twins, mut loaded) = (Twins::new(pass), taints::Loaded::new());
        for load in instructions().filter(|it| it.loaded_from().is_some()) {
            if let Some([access]) = accesses.get(&load).map(Vec::as_slice)
                && watches::is_watched(access)
            {
                loaded.insert(load, watches::load(pass, &flow, load, access));
            }
        }
        taints::follow(pass, &blocks, &accesses, &loaded, twins);
    }
    // Last to first, as a guard gives a load's users another value, and an address may be that load.
    for instruction in instructions().rev() {
        match (flow::meeting(instruction), accesses.get(&instruction)) {
            (Some(scope), _) => watch_meeting(pass, instruction, scope, level, are_sure),
            (_, Some(accesses)) => guard(pass, instruction, accesses, level),
            _ if level == Level::Full && origins::calls(instruction, HOST_GRID_BARRIER) => {
                watch_grid_barrier(pass, instruction)
            }
            _ => {}
        }
    }
    unset::clear_markers(pass.function);
}

/// A copy is guarded at its source first, so that the host may read what it will write.
fn guard<'m>(
    pass: &mut Pass<'_, 'm>,
    instruction: Value<'m>,
    accesses: &[Access<'m>],
    level: Level,
) {
    let mut copies = vec![instruction];
    for access in accesses {
        let is_watched = level == Level::Full && watches::is_watched(access);
        if guards::is_long(access) && (is_watched || !pass.is_plainly_inside(&access.used)) {
            let role = if is_watched { Role::Block } else { Role::Guard };
            let site = pass.sites.add(Site {
                role,
                ..access.site.clone()
            });
            let value = match is_watched {
                true => watches::value(pass, instruction, &access.site),
                false => Null,
            };
            guards::block(pass, instruction, access, site, value);
            continue;
        }
        if is_watched && instruction.loaded_from().is_none() {
            (copies.iter()).for_each(|&copy| watches::other(pass, copy, access));
        }
        if !pass.is_plainly_inside(&access.used) {
            let site = pass.sites.add(access.site.clone());
            let guard = |&copy: &Value<'m>| guards::guard(pass, copy, access, site);
            let slow = Vec::from_iter(copies.iter().filter_map(guard));
            copies.extend(slow);
        }
    }
}

fn watch_meeting<'m>(
    pass: &mut Pass<'_, 'm>,
    call: Value<'m>,
    scope: Scope,
    level: Level,
    barriers_are_sure: bool,
) {
    let (whole_group, next) = (scope == Scope::Group, call.next_instruction());
    let (next, is_sure) = (
        next.expect("a call ends no block"),
        whole_group && barriers_are_sure,
    );
    if level == Level::Memory && (is_sure || !whole_group) {
        return;
    }
    if is_sure {
        return lead(pass, Role::SureBarrier, next);
    }
    let site = pass.site(Role::Meeting { whole_group }, call);
    let site = Number(pass.sites.add(site) as u64);
    let waiting = pass.in_table("pointer", pass.table.waiting(whole_group), None);
    pass.call("arrive", call, &[waiting, site]);
    pass.call("depart", next, &[waiting, site]);
}

fn watch_grid_barrier<'m>(pass: &mut Pass<'_, 'm>, call: Value<'m>) {
    for before in std::iter::once(call).chain(call.next_instruction()) {
        let site = Site {
            is_atomic: true,
            writes: before == call,
            observes: before != call,
            ..pass.site(Role::Signal, call)
        };
        pass.watch(before, Number(1), site, &[]);
    }
}

/// Has the group's first item call the host.
fn lead<'m>(pass: &mut Pass<'_, 'm>, role: Role, before: Value<'m>) {
    let site = pass.sites.add(pass.site(role, before));
    pass.call("lead", before, &[Number(site as u64)]);
}

/// Each instruction, with the last of the user's lines. Inlined code lies just after its call, so
/// code from a library gets the line of that.
fn with_lines(function: Value<'_>) -> Vec<(Value<'_>, Rc<str>)> {
    let mut last = Rc::<str>::default();
    let mut lines = Vec::new();
    for instruction in function.instructions() {
        if let Some(at) = instruction.location().filter(|at| is_users_file(&at.file)) {
            last = format!("{}:{}", at.file, at.line).into();
        }
        lines.push((instruction, last.clone()));
    }
    lines
}
