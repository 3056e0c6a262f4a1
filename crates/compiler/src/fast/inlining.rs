//! Decides which functions are inlined into the kernel, and so vectorised with it.
//!
//! All are, but for the rare paths of built-ins, and for large ones in a kernel that
//! would otherwise grow too far. Those are called lane by lane.

use std::collections::HashMap;

use crate::weight;
use ursa_llvm::{Module, Value};

/// The instructions that a kernel may have once all is inlined.
const KERNEL_BUDGET: u64 = 60_000;
/// The size from which a function stays out of line in a kernel that is over its budget.
const LARGE_FUNCTION: u64 = 1_500;
/// The size from which a kernel is left to the reference executor, which inlines nothing.
const HUGE_KERNEL: u64 = 400_000;

#[derive(Clone, Copy)]
struct Inlined {
    instructions: u64,
    /// It uses an intrinsic that has a meaning only in the kernel, or it may wait for another item.
    needs_kernel: bool,
    stays_out: bool,
}

/// Says whether all that needs to be inlined can be. The kernel must not recurse.
pub fn mark(module: &Module, kernel: Value) -> bool {
    let defined = || {
        module
            .functions()
            .filter(|function| !function.is_declaration())
    };
    let callees: HashMap<_, _> = module.functions().map(|f| (f, f.callees())).collect();
    let mut calls = HashMap::new();
    callees
        .values()
        .flatten()
        .for_each(|&callee| *calls.entry(callee).or_insert(0) += 1);
    let mut sizer = Sizer {
        module,
        callees,
        calls,
        known: HashMap::new(),
        is_over_budget: false,
    };
    if sizer.size(kernel).instructions > KERNEL_BUDGET {
        sizer.is_over_budget = true;
        sizer.known.clear();
    }
    for function in defined().filter(|&function| function != kernel) {
        let stays_out = sizer.size(function).stays_out;
        function.set_flag("optnone", false);
        function.set_flag("noinline", stays_out);
        function.set_flag("alwaysinline", !stays_out);
    }
    sizer.size(kernel).instructions <= HUGE_KERNEL
}

struct Sizer<'m> {
    module: &'m Module,
    callees: HashMap<Value<'m>, Vec<Value<'m>>>,
    /// How many places call each function.
    calls: HashMap<Value<'m>, u32>,
    known: HashMap<Value<'m>, Inlined>,
    is_over_budget: bool,
}

impl<'m> Sizer<'m> {
    fn size(&mut self, function: Value<'m>) -> Inlined {
        if let Some(&known) = self.known.get(&function) {
            return known;
        }
        let callees = self.callees[&function].clone();
        let mut inlined = Inlined {
            instructions: weight::of(self.module, function),
            needs_kernel: match function.is_declaration() {
                true => ursa_lanes::needs_kernel(&function.name()),
                false => function.instructions().any(Value::observes_other_threads),
            },
            stays_out: false,
        };
        for callee in callees {
            let callee = self.size(callee);
            inlined.needs_kernel |= callee.needs_kernel;
            if !callee.stays_out {
                inlined.instructions = inlined.instructions.saturating_add(callee.instructions);
            }
        }
        let is_large = inlined.instructions > LARGE_FUNCTION;
        let is_repeated = self.calls.get(&function).is_some_and(|&calls| calls > 1);
        inlined.stays_out = !inlined.needs_kernel
            && (function.has_flag("cold") || self.is_over_budget && is_repeated && is_large);
        self.known.insert(function, inlined);
        inlined
    }
}
