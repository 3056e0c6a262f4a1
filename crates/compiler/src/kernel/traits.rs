//! Facts about a kernel's whole call graph.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use ursa_spirv::intrinsics::Intrinsic;

use crate::llvm::{Module, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits {
    /// It has a barrier or a collective.
    pub synchronises: bool,
    pub calls_pointers: bool,
    /// It recurses, calls through pointers, or has private arrays of a size known only as it runs.
    pub unbounded_stack: bool,
    /// It has a loop and an atomic or volatile read, so it might wait for another thread.
    pub may_wait: bool,
}

impl Traits {
    pub fn of(module: &Module) -> Self {
        let instructions = || module.functions().flat_map(Value::instructions);
        let graph = CallGraph::of(module);
        let recurses = has_cycle(module.functions(), |f| graph.callees(f).to_vec());
        let loops = || {
            let mut functions = module.functions();
            recurses || functions.any(|f| has_cycle(f.blocks().take(1), |block| block.successors()))
        };
        let calls_pointers = instructions().any(Value::is_indirect_call);
        let is_meeting = |function: Value| {
            function.is_used() && Intrinsic::from_name(&function.name()).is_some_and(meets)
        };
        Self {
            synchronises: module.functions().any(is_meeting),
            calls_pointers,
            unbounded_stack: recurses || calls_pointers || instructions().any(Value::grows_stack),
            may_wait: calls_pointers
                || instructions().any(Value::observes_other_threads) && loops(),
        }
    }
}

fn meets(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        Barrier(_) | Collective(..) | Broadcast(_) | Shuffle(_) | Ballot
    )
}

/// The direct calls among a module's functions.
pub struct CallGraph<'m>(HashMap<Value<'m>, Vec<Value<'m>>>);

impl<'m> CallGraph<'m> {
    pub fn of(module: &'m Module) -> Self {
        let callees =
            |function: Value<'m>| function.instructions().filter_map(Value::callee).collect();
        Self(
            module
                .functions()
                .map(|function| (function, callees(function)))
                .collect(),
        )
    }

    pub fn callees(&self, function: Value<'m>) -> &[Value<'m>] {
        &self.0[&function]
    }

    /// `root` and all that it calls, directly or not.
    pub fn reached_from(&self, root: Value<'m>) -> HashSet<Value<'m>> {
        closure([root], |function| self.callees(function))
    }

    /// `targets` and all that call them, directly or not.
    pub fn reaching(&self, targets: impl IntoIterator<Item = Value<'m>>) -> HashSet<Value<'m>> {
        let mut callers: HashMap<_, Vec<_>> = HashMap::new();
        for (&caller, callees) in &self.0 {
            callees
                .iter()
                .for_each(|&callee| callers.entry(callee).or_default().push(caller));
        }
        closure(targets, |function| {
            callers.get(&function).map_or(&[][..], Vec::as_slice)
        })
    }
}

fn closure<'a, N: Copy + Eq + Hash + 'a>(
    roots: impl IntoIterator<Item = N>,
    next: impl Fn(N) -> &'a [N],
) -> HashSet<N> {
    let mut pending: Vec<N> = roots.into_iter().collect();
    let mut seen = HashSet::new();
    while let Some(node) = pending.pop() {
        if seen.insert(node) {
            pending.extend(next(node));
        }
    }
    seen
}

fn has_cycle<N: Copy + Eq + Hash>(
    roots: impl Iterator<Item = N>,
    next: impl Fn(N) -> Vec<N>,
) -> bool {
    let mut on_path: HashMap<N, bool> = HashMap::new();
    let mut path = vec![(None, roots.collect::<Vec<_>>())];
    while let Some((node, untried)) = path.last_mut() {
        match untried.pop().map(|child| (child, on_path.get(&child))) {
            Some((_, Some(true))) => return true,
            Some((_, Some(false))) => {}
            Some((child, None)) => {
                on_path.insert(child, true);
                path.push((Some(child), next(child)));
            }
            None => {
                on_path.extend(node.map(|node| (node, false)));
                path.pop();
            }
        }
    }
    false
}
