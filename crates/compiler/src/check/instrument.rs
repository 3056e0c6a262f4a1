//! Guards each use of memory, and has items sign in at each barrier and collective.
//!
//! Where the bounds are known before the access, it gets a quick test, and a copy of itself for
//! when that fails. The copy asks the host for the address to use, as do all other accesses:
//!
//! ```text
//! value = inside(address, start, room) ? *address : *access(address, base, site)
//! ```
//!
//! The test decides nothing but speed. An object whose accesses are recorded is given no room.

use std::collections::HashMap;
use std::rc::Rc;

use ursa_ir::intrinsics::{Intrinsic, KERNEL, LINE_PREFIX, Scope};

use super::helpers::{HELPER_PREFIX, helpers};
use super::origins::{self, base_of, checked_functions, helper};
use super::sites::{Base, Origin, Site, Sites, Table};
use crate::config::Level;
use crate::traits::synchronises;
use ursa_ir::Result;
use ursa_llvm::Operand::{self, Null, Number};
use ursa_llvm::{MemoryUse, Module, Target, Value};

/// A kernel with more would take longer to vectorise than it is likely to run.
const MOST_VECTORISED_SITES: usize = 2000;
/// A wrong copy or fill that is longer gets a length of 0, rather than other memory to use.
const LONGEST_REDIRECTED: u64 = 4096;
/// Lines of files in such folders are the SYCL library's, not the user's.
const LIBRARY_FOLDERS: [&str; 4] = [
    "/include/sycl/",
    "/include/CL/",
    "/include/c++/",
    "/libdevice/",
];

pub fn instrument(
    module: &mut Module,
    level: Level,
    table: &Table,
    target: &Target,
) -> Result<Sites> {
    let mut sites = Sites {
        counts_by_groups: level == Level::Full || synchronises(module),
        ..Sites::default()
    };
    module.link_ir(helpers(sites.counts_by_groups))?;
    let is_inlined = origins::expose(module, &mut sites, target)?;
    for function in checked_functions(module) {
        let mut pass = Pass {
            module,
            function,
            level,
            table,
            sites: &mut sites,
            prologue: HashMap::new(),
        };
        for (instruction, line) in with_lines(function) {
            pass.visit(instruction, line);
        }
    }
    sites.may_be_vectorised = is_inlined && sites.all.len() <= MOST_VECTORISED_SITES;
    module.strip_debug_info();
    module.erase_calls(LINE_PREFIX);
    for function in module.functions() {
        if function.name().starts_with(HELPER_PREFIX) {
            function.force_inlining();
            function.make_internal();
        }
    }
    module.run_passes(target, "always-inline,globaldce")?;
    Ok(sites)
}

/// Each instruction, with the last of the user's lines. Inlined code lies just after its call, so
/// code from a library gets the line of that.
fn with_lines(function: Value<'_>) -> Vec<(Value<'_>, Rc<str>)> {
    let mut last = Rc::<str>::default();
    let mut lines = Vec::new();
    for instruction in function.instructions() {
        let callee = instruction.callee().map(Value::name).unwrap_or_default();
        let marked = callee.strip_prefix(LINE_PREFIX).map(str::to_owned);
        let recorded = || {
            instruction
                .location()
                .map(|at| format!("{}:{}", at.file, at.line))
        };
        let is_users = |line: &String| !LIBRARY_FOLDERS.iter().any(|folder| line.contains(folder));
        if let Some(line) = marked.or_else(recorded).filter(is_users) {
            last = line.into();
        }
        lines.push((instruction, last.clone()));
    }
    lines
}

struct Pass<'a, 'm> {
    module: &'m Module,
    function: Value<'m>,
    level: Level,
    table: &'a Table,
    sites: &'a mut Sites,
    /// What has been put at the start of the function, by its kind and two numbers.
    prologue: HashMap<(&'static str, usize, usize), Value<'m>>,
}

/// One address of an instruction.
struct Access<'m> {
    used: MemoryUse<'m>,
    base: Value<'m>,
    site: usize,
}

impl<'m> Pass<'_, 'm> {
    fn visit(&mut self, instruction: Value<'m>, line: Rc<str>) {
        let callee = instruction.callee().map(Value::name).unwrap_or_default();
        if let Some(scope) = Intrinsic::from_name(&callee).and_then(Intrinsic::scope) {
            return self.watch_meeting(instruction, scope, &line);
        }
        let uses = self.module.memory_uses(instruction).into_iter();
        let accesses: Vec<_> = uses
            .filter_map(|used| self.describe(instruction, used, &line))
            .collect();
        let mut copies = vec![instruction];
        for access in accesses {
            let slow: Vec<_> = copies
                .iter()
                .filter_map(|&copy| self.guard(copy, &access))
                .collect();
            copies.extend(slow);
        }
    }

    fn add_site(&mut self, site: Site) -> usize {
        self.sites.all.push(site);
        self.sites.all.len() - 1
    }

    /// `None` if the access needs no check.
    fn describe(
        &mut self,
        instruction: Value<'m>,
        used: MemoryUse<'m>,
        line: &str,
    ) -> Option<Access<'m>> {
        let base = base_of(used.address);
        let origin = origins::origin_of(self.module, self.sites, base);
        let is_safe = origins::is_plainly_inside(self.module, &used)
            && !self.is_recorded(origin, base, used.writes);
        if is_safe || used.bytes == Some(0) {
            return None;
        }
        let bytes = used.bytes.unwrap_or(0) as usize;
        let site = self.add_site(Site {
            line: line.to_owned(),
            origin,
            bytes,
            // Translators give a copy one alignment for both of its ends.
            align: if used.is_block {
                1
            } else {
                used.align as usize
            },
            grain: 1 << (bytes.max(1) | used.align as usize).trailing_zeros(),
            reads: used.reads,
            writes: used.writes,
            is_atomic: used.synchronises,
            observes: instruction.observes_other_threads(),
            fills: instruction.filler().is_some(),
            base_is_start: self.is_local(origin) || self.module.object_bytes(base).is_some(),
        });
        Some(Access { used, base, site })
    }

    fn is_local(&self, origin: Origin) -> bool {
        matches!(origin, Origin::Base(index) if !matches!(self.sites.bases[index], Base::Argument(_)))
    }

    /// Whether the host is sure to want to hear of such an access, even if it is in bounds.
    fn is_recorded(&self, origin: Origin, base: Value, writes: bool) -> bool {
        self.level == Level::Full
            && match origin {
                Origin::Private(_) | Origin::Unknown => false,
                Origin::Variable(_) => !base.is_constant_variable(),
                Origin::Base(_) => writes || self.is_local(origin),
            }
    }

    fn call(&self, name: &str, before: Value<'m>, operands: &[Operand<'m>]) -> Value<'m> {
        before.insert_call_with(helper(self.module, name), operands)
    }

    /// Makes `instruction` safe as to one of its addresses. Gives the slow copy, if it made one.
    fn guard(&mut self, instruction: Value<'m>, access: &Access<'m>) -> Option<Value<'m>> {
        let (used, site) = (&access.used, Number(access.site as u64));
        let (mut address, mut base) = (Operand::from(used.address), Operand::from(access.base));
        if used
            .bytes
            .is_none_or(|bytes| used.is_block && bytes > LONGEST_REDIRECTED)
        {
            let (value, length) = (
                self.value(instruction, access),
                instruction.operands().nth(2)?,
            );
            let length = self.call(
                "block",
                instruction,
                &[address, base, site, value, length.into()],
            );
            instruction.set_operand(2, length);
            return None;
        }
        let slow = self
            .quick_test(instruction, access)
            .map(|test| instruction.fork(test));
        let judged = slow.unwrap_or(instruction);
        if let Origin::Private(_) = self.sites.all[access.site].origin {
            (address, base) = (self.call("offset", judged, &[address, base]).into(), Null);
        }
        let value = self.value(judged, access);
        judged.set_operand(
            used.operand,
            self.call("access", judged, &[address, base, site, value]),
        );
        slow
    }

    fn quick_test(&mut self, instruction: Value<'m>, access: &Access<'m>) -> Option<Value<'m>> {
        let Site {
            origin,
            bytes,
            align,
            writes,
            ..
        } = self.sites.all[access.site];
        let (address, align) = (access.used.address.into(), Number(align as u64));
        match origin {
            _ if self.is_recorded(origin, access.base, writes) => None,
            Origin::Private(size) | Origin::Variable(size) => {
                let offset = self.call("offset", instruction, &[address, access.base.into()]);
                let room = Number(size.saturating_sub(bytes - 1) as u64);
                Some(self.call("fits", instruction, &[offset.into(), room, align]))
            }
            Origin::Base(index) if self.function.name() == KERNEL => {
                let start = self.in_table("word", self.table.bounds(index), None);
                let room = self.in_table("room", self.table.bounds(index) + 8, Some(bytes));
                Some(self.call("inside", instruction, &[address, start, room, align]))
            }
            _ => None,
        }
    }

    /// The bytes that a recorded write will store, by which harmless races are told.
    fn value(&mut self, instruction: Value<'m>, access: &Access<'m>) -> Operand<'m> {
        let site = &self.sites.all[access.site];
        if self.level != Level::Full || !site.writes || matches!(site.origin, Origin::Private(_)) {
            return Null;
        }
        let Some(value) = instruction.stored_value().or(instruction.filler()) else {
            return instruction.copied_from().map_or(Null, Operand::from);
        };
        let (bytes, start) = (if site.fills { 1 } else { site.bytes }, self.start());
        let copy = *(self.prologue.entry(("copy", bytes, 0)))
            .or_insert_with(|| start.insert_variable(bytes));
        instruction.insert_store(value, copy);
        copy.into()
    }

    fn start(&self) -> Value<'m> {
        let first = self.function.instructions().next();
        first.expect("the function has a body")
    }

    /// The result of a helper that reads the table, once for the whole function.
    fn in_table(&mut self, name: &'static str, offset: usize, bytes: Option<usize>) -> Operand<'m> {
        let key = (name, offset, bytes.unwrap_or(0));
        if !self.prologue.contains_key(&key) {
            let (start, is_kernel) = (self.start(), self.function.name() == KERNEL);
            let args = self.function.parameters().next().filter(|_| is_kernel);
            let mut operands = vec![
                args.unwrap_or_else(|| self.call("arguments", start, &[]))
                    .into(),
            ];
            operands.extend([offset].into_iter().chain(bytes).map(|n| Number(n as u64)));
            self.prologue.insert(key, self.call(name, start, &operands));
        }
        self.prologue[&key].into()
    }

    fn watch_meeting(&mut self, call: Value<'m>, scope: Scope, line: &str) {
        let whole_group = scope == Scope::Group;
        if let Some(next) = call.next_instruction()
            && (whole_group || self.level == Level::Full)
        {
            let site = self.add_site(Site {
                line: line.to_owned(),
                ..Site::default()
            });
            let waiting = self.in_table("pointer", self.table.waiting(whole_group), None);
            self.call("arrive", call, &[waiting, Number(site as u64)]);
            self.call("depart", next, &[waiting, Number(whole_group.into())]);
        }
    }
}
