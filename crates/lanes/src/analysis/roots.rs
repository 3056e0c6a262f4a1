//! The object that each pointer points into.

use crate::ir::{Function, Op, PerValue, Source, Type, Value};

pub struct Roots(PerValue<Option<Value>>);

/// The operands that a pointer is derived from.
pub fn parents(function: &Function, pointer: Value) -> &[Value] {
    let inst = &function[pointer];
    match inst.op {
        _ if inst.ty != Type::Ptr => &[],
        Op::PtrAdd | Op::Indexed(_) | Op::Tiled(_) | Op::Pick(_) | Op::Spread | Op::Freeze => {
            &inst.args[..1]
        }
        Op::Select => &inst.args[1..],
        Op::Phi(_) => &inst.args,
        _ => &[],
    }
}

impl Roots {
    pub fn new(function: &Function) -> Roots {
        let is_derived = |value| !parents(function, value).is_empty();
        let mut roots: PerValue<_> = function
            .values
            .indices()
            .map(|value| (!is_derived(value)).then_some(value))
            .collect();
        let mut derived: Vec<_> = function
            .placed()
            .filter(|&value| is_derived(value))
            .collect();
        // A pointer of mixed origin is its own root. Whatever was derived from it starts afresh.
        while let Some(mixed) = propagate(function, &derived, &mut roots) {
            derived.retain(|value| !mixed.contains(value));
            derived.iter().for_each(|&value| roots[value] = None);
            mixed
                .into_iter()
                .for_each(|value| roots[value] = Some(value));
        }
        Roots(roots)
    }

    pub fn of(&self, pointer: Value) -> Value {
        self.0.get(pointer).copied().flatten().unwrap_or(pointer)
    }

    /// Whether `pointer` is surely in local or private memory, which only this thread touches and
    /// which has a margin around it.
    pub fn is_scratch(&self, function: &Function, pointer: Value) -> bool {
        let root = &function[self.of(pointer)].op;
        matches!(
            root,
            Op::Source(Source::Local | Source::Private(_) | Source::Exchange(_))
        )
    }

    pub fn may_alias(&self, function: &Function, a: Value, b: Value) -> bool {
        let is_named = |pointer| matches!(function[self.of(pointer)].op, Op::Source(_));
        let either_is_scratch = self.is_scratch(function, a) || self.is_scratch(function, b);
        self.of(a) == self.of(b) || !(is_named(a) && is_named(b) && either_is_scratch)
    }
}

/// Gives each derived pointer the root of a parent, and returns those whose parents disagree.
fn propagate(
    function: &Function,
    derived: &[Value],
    roots: &mut PerValue<Option<Value>>,
) -> Option<Vec<Value>> {
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &value in derived {
            if roots[value].is_none() {
                roots[value] = parents(function, value)
                    .iter()
                    .find_map(|&parent| roots[parent]);
                changed |= roots[value].is_some();
            }
        }
    }
    let disagrees =
        |&value: &Value| (parents(function, value).iter()).any(|&p| roots[p] != roots[value]);
    let mixed: Vec<_> = derived.iter().copied().filter(disagrees).collect();
    (!mixed.is_empty()).then_some(mixed)
}
