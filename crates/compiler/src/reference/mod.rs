//! Prepares scalar IR for the reference executor, and compiles it.

mod calls;
mod debug;
mod depth;

use std::collections::{HashMap, HashSet};

use ursa_builtins::byte_dot::Unit;
use ursa_ir::intrinsics::{Intrinsic, Scope};

use crate::byte_dot;
use crate::weight::Weight;
pub use calls::{CHECK, ENTER, LEAVE, MEET, Operation, POLL};
pub use debug::WANTS_STOP;
use ursa_ir::graph::closure;
use ursa_ir::graph::order::{self, Part};
use ursa_ir::{Result, Type, Writer};
use ursa_llvm::{Block, Effort, Module, Object, Target, Value};

/// Where the executor stands in for the fast path, its code should be decent.
const FALLBACK_PASSES: &str = "default<O1>";
/// Beyond this the optimiser's time grows much faster than the module.
const OPTIMISED: Weight = Weight {
    instructions: 30_000,
    branches: 2_000,
    depth: 32,
    entries: 16,
};

/// Compiles a verified module. Its ids stay calls of the intrinsics, which the loader binds. As
/// an oracle or for a debugger it is not optimised.
pub fn compile(module: Module, target: &Target, is_oracle: bool) -> Result<Object> {
    if !module.is_debugged() {
        return generate(module, target, is_oracle);
    }
    let (module, sources) = debug::prepare(module, target);
    Ok(Object {
        sources: Some(sources),
        ..generate(module, target, true)?
    })
}

fn generate(mut module: Module, target: &Target, is_oracle: bool) -> Result<Object> {
    byte_dot::define(&mut module, "", Unit::Portable)?;
    let names = module.undefined_functions();
    let intrinsics = names.iter().filter_map(|name| Intrinsic::from_name(name));
    let meetings: Vec<_> = intrinsics
        .filter_map(|each| Some((each, Operation::of(each)?)))
        .collect();
    let calls_pointers = module
        .functions()
        .flat_map(Value::instructions)
        .any(Value::is_indirect_call);
    if !meetings.is_empty() || calls_pointers {
        let ir = Writer::default();
        for &(intrinsic, operation) in &meetings {
            define(&ir, intrinsic, operation);
        }
        module.link_ir(prelude() + &ir.finish())?;
        let of_sub_groups = meetings
            .iter()
            .filter(|(_, operation)| operation.scope() == Scope::SubGroup);
        mark_positions(&module, of_sub_groups.map(|(each, _)| each.to_string()));
    }
    announce_polls(&mut module)?;
    // The host's arrays are often less aligned than the vectors that a kernel reads them as.
    module
        .functions()
        .flat_map(Value::instructions)
        .for_each(Value::forget_alignment);
    if is_oracle || Weight::of_all(&module).exceeds(OPTIMISED) {
        depth::insert_checks(&mut module)?;
        return module.emit_object(target, Effort::None);
    }
    // Forced inlining has no bound on its growth, and may be why the fast path declined.
    module
        .functions()
        .for_each(|function| function.set_flag("alwaysinline", false));
    module.run_passes(target, FALLBACK_PASSES)?;
    depth::insert_checks(&mut module)?;
    module.emit_object(target, Effort::Less)
}

/// Lets an item that keeps reading what others write give way to them.
fn announce_polls(module: &mut Module) -> Result<()> {
    fn polls(module: &Module) -> impl Iterator<Item = Value<'_>> {
        let instructions = module.functions().flat_map(Value::instructions);
        instructions.filter(|each| each.observes_other_threads())
    }
    if polls(module).next().is_some() {
        // The linker drops a declaration that nothing uses.
        module.link_ir(format!(
            "declare void @{POLL}() nounwind\n@{POLL}.use = constant ptr @{POLL}"
        ))?;
        let poll = module.function(POLL).expect("it has just been linked in");
        polls(module).for_each(|each| _ = each.insert_call(poll, &[]));
    }
    Ok(())
}

/// Makes the lanes in a loop wait for each other, so that none starts an iteration early.
const NEXT_ITERATION: &str = "ursa.reference.next_iteration";

fn prelude() -> String {
    let barrier = Operation::Barrier(Scope::SubGroup).code();
    format!(
        "declare i64 @{MEET}(i64, i64, i64) nounwind
declare void @{ENTER}(i64) nounwind memory(inaccessiblemem: readwrite)
declare void @{LEAVE}() nounwind memory(inaccessiblemem: readwrite)
define void @{NEXT_ITERATION}(i64 %position) {{
  call void @{ENTER}(i64 %position)
  call i64 @{MEET}(i64 {barrier}, i64 0, i64 0)
  call void @{LEAVE}()
  ret void
}}
"
    )
}

/// Defines an intrinsic as a call of the scheduler, through which all values pass as `i64`.
fn define(ir: &Writer, intrinsic: Intrinsic, operation: Operation) {
    let (result, parameters) = intrinsic.signature();
    ir.define("", intrinsic, &parameters, "", |given| {
        let mut operands = [operation.code(), 0, 0].map(ursa_ir::Value::ulong);
        for (operand, &value) in operands[1..].iter_mut().zip(given) {
            *operand = ir.cast(ir.as_int(value), Type::ULONG);
        }
        let answer = ir.call(Type::ULONG, MEET, &operands);
        match result == Type::VOID {
            true => ursa_ir::Value::VOID,
            false => ir.bitcast(ir.cast(answer, result.as_int()), result),
        }
    });
}

/// Has each work-item record where it is whenever it may stop for its sub-group. The positions are
/// constants in the code, so no later optimisation changes which lanes meet.
fn mark_positions(module: &Module, operations: impl Iterator<Item = String>) {
    let [Some(enter), Some(leave), Some(next_iteration)] =
        [ENTER, LEAVE, NEXT_ITERATION].map(|name| module.function(name))
    else {
        unreachable!("the prelude is linked in");
    };
    let operations = operations.filter_map(|name| module.function(&name));
    let unknown = module
        .functions()
        .filter(|f| f.instructions().any(Value::is_indirect_call));
    let mut callers: HashMap<_, Vec<_>> = HashMap::new();
    for caller in module.functions() {
        for callee in caller.callees() {
            callers.entry(callee).or_default().push(caller);
        }
    }
    let stopping = closure(operations.chain(unknown), |f| {
        callers.get(&f).cloned().unwrap_or_default()
    });
    let mut marker = Marker {
        enter,
        leave,
        next_iteration,
        stopping: &stopping,
        position: 0,
    };
    for function in module
        .functions()
        .filter(|function| stopping.contains(function))
    {
        // Lanes that called different functions through one pointer must not meet.
        let name = blake3::hash(function.name().as_bytes());
        let [a, b, c, d, ..] = *name.as_bytes();
        marker.position = u64::from(u32::from_le_bytes([a, b, c, d])) << 32;
        for entry in function.blocks().take(1) {
            marker.mark(&order::parts(entry, &Block::successors));
        }
    }
}

struct Marker<'a, 'm> {
    enter: Value<'m>,
    leave: Value<'m>,
    next_iteration: Value<'m>,
    /// The functions in which a work-item may stop for its sub-group.
    stopping: &'a HashSet<Value<'m>>,
    position: u64,
}

impl<'m> Marker<'_, 'm> {
    fn mark(&mut self, parts: &[Part<Block<'m>>]) {
        for part in parts {
            match part {
                Part::Block(block) => self.mark_block(*block),
                Part::Loop(header, body) => {
                    let before = self.position;
                    self.mark_block(*header);
                    self.mark(body);
                    if let Some(start) = header.start().filter(|_| self.position != before) {
                        // Behind the loop's exits, and ahead of all its body.
                        start.insert_call(self.next_iteration, &[self.advance()]);
                    }
                }
            }
        }
    }

    fn mark_block(&mut self, block: Block<'m>) {
        let may_stop = |call: &Value<'m>| {
            call.is_indirect_call()
                || call
                    .callee()
                    .is_some_and(|callee| self.stopping.contains(&callee))
        };
        for call in block.instructions().filter(may_stop).collect::<Vec<_>>() {
            call.insert_call(self.enter, &[self.advance()]);
            if let Some(next) = call.next_instruction() {
                next.insert_call(self.leave, &[]);
            }
        }
    }

    fn advance(&mut self) -> u64 {
        self.position += 1;
        self.position
    }
}
