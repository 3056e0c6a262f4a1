//! Regroups the sums, minima and maxima of [walks](super::walks), so that they can be vectorised.

use std::collections::{BTreeSet, HashSet};

use ursa_ir::graph::closure;
use ursa_ir::intrinsics::{Intrinsic, Scope};
use ursa_llvm::{Module, Value};

use super::extremes::Extreme;
use super::liberties::Liberties;
use super::loops::{Loops, Simple, Variable, terminator};
use super::sums;
use super::walks::Walks;

/// A loop that carries more floats than this has no registers for their parts.
const MOST_REDUCTIONS: usize = 8;

enum Reduction<'m> {
    Sum,
    Extreme(Extreme<'m>),
}

/// Gives the definitions of the functions that the kernel now calls.
pub fn regroup<'m>(
    module: &'m Module,
    kernel: Value<'m>,
    loops: &Loops<'m>,
    liberties: Liberties,
) -> String {
    let scope = |function: Value| Intrinsic::from_name(&function.name())?.scope();
    let has_sub_groups = module
        .functions()
        .any(|f| scope(f) == Some(Scope::SubGroup));
    // With sub-group operations there is no scalar code.
    let Some(entry) = kernel.instructions().next().filter(|_| !has_sub_groups) else {
        return String::new();
    };
    let walks = std::cell::LazyCell::new(|| Walks::new(module.layout(), loops));
    let mut helpers = BTreeSet::new();
    for body in &loops.simple {
        let Some(reductions) = reductions(body, liberties).filter(|_| walks.is_walk(body)) else {
            continue;
        };
        for (variable, reduction) in reductions {
            // The exit's phis take the value out of the loop.
            let results: Vec<_> =
                (variable.next.users().filter(|&it| !body.contains(it))).collect();
            let places = [
                entry,
                terminator(body.preheader),
                terminator(body.latch),
                body.after(),
            ];
            let (result, definitions) = match reduction {
                Reduction::Sum => sums::split(variable, places),
                Reduction::Extreme(extreme) => extreme.rank(variable, places),
            };
            results.iter().for_each(|phi| phi.replace_with(result));
            variable.phi.replace_with(variable.phi.kind().real(-0.0));
            helpers.insert(definitions);
        }
    }
    helpers.into_iter().collect()
}

/// `None` if the loop carries no float, or one that would keep it from being vectorised anyway.
fn reductions<'m>(
    body: &Simple<'m>,
    liberties: Liberties,
) -> Option<Vec<(Variable<'m>, Reduction<'m>)>> {
    let is_float = |it: &Variable| it.phi.kind().scalar().float_bits().is_some();
    let variables: Vec<_> = body.variables().filter(is_float).collect();
    if !(1..=MOST_REDUCTIONS).contains(&variables.len()) {
        return None;
    }
    let classify = |variable: Variable<'m>| {
        variable.phi.kind().float_bits().filter(|&bits| bits > 16)?;
        let chain = chain(body, variable)?;
        let reduction = match sums::is_sum(variable, &chain) {
            true => Reduction::Sum,
            false => Reduction::Extreme(Extreme::new(variable, &chain, liberties)?),
        };
        Some((variable, reduction))
    };
    variables.into_iter().map(classify).collect()
}

/// The variable and all that the loop computes from it, if only its next value is kept.
fn chain<'m>(body: &Simple<'m>, variable: Variable<'m>) -> Option<HashSet<Value<'m>>> {
    let Variable { phi, next, .. } = variable;
    let chain = closure([phi], |value| match body.contains(value) {
        true => (value
            .users()
            .filter(|&it| value != next || body.contains(it)))
        .collect(),
        false => Vec::new(),
    });
    let is_carried = |value: Value<'m>| body.variables().any(|it| it.phi == value);
    let stays = |&value: &Value<'m>| body.contains(value) && (value == phi || !is_carried(value));
    (next != phi && chain.contains(&next) && chain.iter().all(stays)).then_some(chain)
}
