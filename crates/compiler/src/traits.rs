//! Facts about a kernel's whole call graph.

use ursa_ir::intrinsics::Intrinsic;

use ursa_ir::graph::has_cycle;
use ursa_llvm::{Block, Module, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Traits {
    /// It has a barrier or a collective.
    pub synchronises: bool,
    pub calls_pointers: bool,
    /// It recurses, calls through pointers, or has private arrays of a size known only as it runs.
    pub unbounded_stack: bool,
    /// It has an atomic or volatile read, or a fence.
    pub polls: bool,
    /// It has a loop too, or calls through pointers, so it might wait for another thread.
    pub may_wait: bool,
    /// It has a loop, or an unbounded chain of calls.
    pub has_loops: bool,
    /// It is compiled for a debugger, and so for the reference executor.
    pub is_debugged: bool,
}

impl Traits {
    pub fn of(module: &Module) -> Self {
        let instructions = || module.functions().flat_map(Value::instructions);
        let recurses = has_cycle(module.functions(), Value::callees);
        let has_loop = |function: Value| has_cycle(function.blocks().take(1), Block::successors);

        let calls_pointers = instructions().any(Value::is_indirect_call);
        let has_loops = recurses || calls_pointers || module.functions().any(has_loop);
        let polls = instructions().any(Value::observes_other_threads);
        Self {
            polls,
            synchronises: synchronises(module),
            calls_pointers,
            unbounded_stack: recurses || calls_pointers || instructions().any(Value::grows_stack),
            may_wait: calls_pointers || has_loops && polls,
            has_loops,
            is_debugged: module.is_debugged(),
        }
    }
}

/// Whether the module has a barrier or a collective.
pub fn synchronises(module: &Module) -> bool {
    let used = module.functions().filter(|function| function.is_used());
    let mut intrinsics = used.filter_map(|function| Intrinsic::from_name(&function.name()));
    intrinsics.any(|each| each.scope().is_some())
}
