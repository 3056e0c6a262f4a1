//! Decides which functions are inlined into the kernel, and so vectorised with it.
//!
//! All are, but for the rare paths of built-ins, and for repeated ones in a kernel that
//! would otherwise grow too far. Those are called lane by lane.

use std::collections::HashMap;

use super::limits::{ALL_INLINED, Limits, OUTLINED_IF_PLAIN};
use crate::weight::Weight;
use ursa_llvm::{Module, Value};

#[derive(Clone, Copy)]
struct Inlined {
    weight: Weight,
    /// It uses an intrinsic that has a meaning only in the kernel, or it may wait for another item.
    needs_kernel: bool,
    stays_out: bool,
}

/// Gives the weight that the kernel will have, and whether that is after inlining as little as
/// can be, for plain code. The kernel must not recurse.
pub fn mark(module: &Module, kernel: Value, limits: &Limits) -> (Weight, bool) {
    let mut sizer = Sizer::new(module);
    let mut weigh = |outlined| {
        sizer.outlined = outlined;
        sizer.known.clear();
        sizer.size(kernel).weight
    };
    let mut weight = Weight::default();
    for &outlined in limits.outlined {
        weight = weigh(outlined);
        if !weight.is_longer_than(ALL_INLINED) {
            break;
        }
    }
    let is_plain = weight.exceeds(limits.cleaned);
    if weight.is_longer_than(limits.cleaned) {
        weight = weigh(OUTLINED_IF_PLAIN);
    }
    let is_helper = |function: &Value| *function != kernel && !function.is_declaration();
    for function in module.functions().filter(is_helper) {
        let stays_out = sizer.size(function).stays_out;
        function.make_internal();
        function.set_flag("optnone", false);
        function.set_flag("noinline", stays_out);
        function.set_flag("alwaysinline", !stays_out);
    }
    (weight, is_plain)
}

/// Whether a module still has functions that were [marked](mark) to stay out for their size.
pub fn has_left_out(module: &Module) -> bool {
    (module.functions())
        .any(|it| it.has_flag("noinline") && !it.has_flag("cold") && !it.is_declaration())
}

struct Sizer<'m> {
    /// Each function by itself, and its callees.
    alone: HashMap<Value<'m>, (Inlined, Vec<Value<'m>>)>,
    /// How many places call each function.
    calls: HashMap<Value<'m>, u32>,
    known: HashMap<Value<'m>, Inlined>,
    /// The size from which a repeated function stays out of line.
    outlined: u64,
}

impl<'m> Sizer<'m> {
    fn new(module: &'m Module) -> Self {
        let signals = |each: Value| each.observes_other_threads() || each.is_volatile();
        let (mut alone, mut calls) = (HashMap::new(), HashMap::new());
        for function in module.functions() {
            let inlined = Inlined {
                weight: Weight::of(module, function),
                needs_kernel: match function.is_declaration() {
                    true => ursa_lanes::needs_kernel(&function.name()),
                    false => function.instructions().any(signals),
                },
                stays_out: false,
            };
            let callees = function.callees();
            for &callee in &callees {
                *calls.entry(callee).or_insert(0) += 1;
            }
            alone.insert(function, (inlined, callees));
        }
        Sizer {
            alone,
            calls,
            known: HashMap::new(),
            outlined: u64::MAX,
        }
    }

    fn size(&mut self, function: Value<'m>) -> Inlined {
        if let Some(&known) = self.known.get(&function) {
            return known;
        }
        let (mut inlined, callees) = self.alone[&function].clone();
        let mut inside = Weight::default();
        for callee in callees {
            let callee = self.size(callee);
            inlined.needs_kernel |= callee.needs_kernel;
            if !callee.stays_out {
                inside = inside.beside(callee.weight);
            }
        }
        inlined.weight = inlined.weight.around(inside);
        let is_large = inlined.weight.instructions > self.outlined;
        let is_repeated = self.calls.get(&function).is_some_and(|&calls| calls > 1);
        inlined.stays_out =
            !inlined.needs_kernel && (function.has_flag("cold") || is_repeated && is_large);
        self.known.insert(function, inlined);
        inlined
    }
}
