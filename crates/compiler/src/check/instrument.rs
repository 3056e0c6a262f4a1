//! Puts a call of the checker before each use of memory, and around each barrier and collective.
//!
//! An access is judged against the object that its pointer was derived from, not the one that it
//! lands in. So everything is inlined first, and each address is traced back to its base. Nothing
//! else is optimised: LLVM would delete the very accesses that are wrong.

use std::collections::{HashMap, HashSet};

use ursa_spirv::intrinsics::{Intrinsic, KERNEL, LINE_PREFIX, Scope};

use super::hooks::{self, Access, UNKNOWN_BYTES};
use super::{Level, Sites};
use crate::Result;
use crate::llvm::{Module, Operand, Target, Value};
use crate::reference::Operation;

/// A kernel that would have more instructions keeps its calls.
const MOST_INLINED: u64 = 500_000;
/// How many values are looked at in search of one base.
const MOST_TRACED: usize = 256;
/// Lines of files in such folders are the SYCL library's, not the user's.
const LIBRARY_FOLDERS: [&str; 4] = [
    "/include/sycl/",
    "/include/CL/",
    "/include/c++/",
    "/libdevice/",
];

pub fn instrument(module: &mut Module, level: Level, target: &Target) -> Result<Sites> {
    module.link_ir(hooks::declarations())?;
    let local_variables = mark_local_objects(module);
    if inlined_size(module) <= MOST_INLINED {
        let helpers = module
            .functions()
            .filter(|f| !f.is_declaration() && f.name() != KERNEL);
        helpers.for_each(Value::force_inlining);
    }
    module.run_passes(target, "function(mem2reg),always-inline,function(mem2reg)")?;
    let mut pass = Pass {
        module,
        level,
        lines: Vec::new(),
        line: String::new(),
    };
    for function in module.functions() {
        pass.line.clear();
        function
            .instructions()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|each| pass.visit(each));
    }
    let lines = pass.lines;
    module.strip_debug_info();
    module.verify()?;
    Ok(Sites {
        lines,
        local_variables,
    })
}

fn hook<'m>(module: &'m Module, name: &str) -> Value<'m> {
    module.function(name).expect("the hooks are declared")
}

fn calls(value: Value, name: &str) -> bool {
    value.callee().is_some_and(|callee| callee.name() == name)
}

/// Makes each local variable and argument a base of its own, and gives the variables' offsets.
fn mark_local_objects(module: &Module) -> Vec<u64> {
    let (local_base, mut offsets) = (Intrinsic::LocalBase.to_string(), Vec::new());
    let instructions = module.functions().flat_map(Value::instructions);
    let objects = instructions.filter(|each| {
        each.offset_from()
            .is_some_and(|from| calls(from, &local_base))
    });
    for object in objects.collect::<Vec<_>>() {
        offsets.extend(
            object
                .operands()
                .last()
                .and_then(Value::integer)
                .map(|offset| offset as u64),
        );
        object.pass_through(hook(module, hooks::LOCAL_OBJECT));
    }
    offsets.sort_unstable();
    offsets.dedup();
    offsets
}

fn inlined_size(module: &Module) -> u64 {
    fn size<'m>(function: Value<'m>, known: &mut HashMap<Value<'m>, u64>) -> u64 {
        if let Some(&size) = known.get(&function) {
            return size;
        }
        // A recursive call stays a call.
        known.insert(function, 0);
        let own = function.instructions().count() as u64;
        let total = function
            .callees()
            .into_iter()
            .fold(own, |sum, callee| sum.saturating_add(size(callee, known)));
        known.insert(function, total);
        total
    }
    module
        .function(KERNEL)
        .map_or(0, |kernel| size(kernel, &mut HashMap::new()))
}

/// The one pointer that `address` is an offset from on every path, or else the nearest choice.
fn base_of(address: Value) -> Value {
    let (mut pending, mut seen, mut roots) = (vec![address], HashSet::new(), Vec::new());
    while let Some(value) = pending.pop_if(|_| seen.len() < MOST_TRACED) {
        if seen.insert(value) {
            match value
                .offset_from()
                .map(|from| vec![from])
                .or_else(|| value.choices())
            {
                Some(sources) => pending.extend(sources),
                None => roots.push(value),
            }
        }
    }
    match roots[..] {
        [root] if pending.is_empty() => root,
        _ => std::iter::successors(Some(address), |value| value.offset_from())
            .take(MOST_TRACED)
            .last()
            .unwrap_or(address),
    }
}

struct Pass<'m> {
    module: &'m Module,
    level: Level,
    /// By site.
    lines: Vec<String>,
    /// The last of the user's lines. Inlined code lies just after its call, so it gets that line.
    line: String,
}

impl<'m> Pass<'m> {
    fn visit(&mut self, instruction: Value<'m>) {
        let callee = instruction.callee().map(Value::name).unwrap_or_default();
        let marked = callee.strip_prefix(LINE_PREFIX).map(str::to_owned);
        let line = marked.or_else(|| {
            instruction
                .source_line()
                .map(|(file, line)| format!("{file}:{line}"))
        });
        if let Some(line) =
            line.filter(|line| !LIBRARY_FOLDERS.iter().any(|folder| line.contains(folder)))
        {
            self.line = line;
        }
        if ["llvm.memcpy.", "llvm.memmove.", "llvm.memset."]
            .iter()
            .any(|name| callee.starts_with(name))
        {
            self.check_block_operation(instruction);
        } else if let Some(operation) = Intrinsic::from_name(&callee).and_then(Operation::of) {
            self.watch_meeting(instruction, operation.scope());
        } else {
            self.check_access(instruction);
        }
    }

    fn new_site(&mut self) -> u32 {
        self.lines.push(self.line.clone());
        self.lines.len() as u32 - 1
    }

    fn call(
        &mut self,
        name: &str,
        before: Value<'m>,
        address: Value<'m>,
        bytes: Operand<'m>,
        access: Access,
    ) -> Value<'m> {
        let base = base_of(address);
        let access = Access {
            site: self.new_site(),
            base_is_start: calls(base, hooks::LOCAL_OBJECT),
            ..access
        };
        let base_bytes = Operand::Number(self.module.object_bytes(base).unwrap_or(UNKNOWN_BYTES));
        let operands = [
            Operand::Value(address),
            bytes,
            Operand::Value(base),
            base_bytes,
            Operand::Number(access.encode()),
        ];
        before.insert_call_with(hook(self.module, name), &operands)
    }

    fn check_access(&mut self, instruction: Value<'m>) -> Option<()> {
        let used = self.module.memory_use(instruction)?;
        let address = instruction.operands().nth(used.operand)?;
        let is_whole_private =
            address.is_alloca() && self.module.object_bytes(address) >= Some(used.bytes);
        if !is_whole_private {
            let access = Access {
                align: used.align,
                reads: used.reads,
                writes: used.writes,
                is_atomic: used.synchronises,
                observes: instruction.observes_other_threads(),
                ..Access::default()
            };
            let safe = self.call(
                hooks::ACCESS,
                instruction,
                address,
                Operand::Number(used.bytes),
                access,
            );
            instruction.set_operand(used.operand, safe);
        }
        Some(())
    }

    /// A copy or a fill that is wrong gets a length of 0.
    fn check_block_operation(&mut self, call: Value<'m>) {
        let [to, from, mut length, ..] = call.operands().collect::<Vec<_>>()[..] else {
            return;
        };
        for (address, writes) in [(from, false), (to, true)] {
            if address.kind().is_pointer() {
                let access = Access {
                    align: 1,
                    reads: !writes,
                    writes,
                    ..Access::default()
                };
                length = self.call(hooks::BLOCK, call, address, Operand::Value(length), access);
            }
        }
        call.set_operand(2, length);
    }

    fn watch_meeting(&mut self, call: Value<'m>, scope: Scope) {
        if let Some(next) = call
            .next_instruction()
            .filter(|_| self.level == Level::Full || scope == Scope::Group)
        {
            let is_group = u64::from(scope == Scope::Group);
            call.insert_call(
                hook(self.module, hooks::ARRIVE),
                &[is_group, self.new_site().into()],
            );
            next.insert_call(hook(self.module, hooks::DEPART), &[is_group]);
        }
    }
}
