//! Gathers one root's scalar IR from the units of a program and the built-in library.

mod lone;
mod symbols;
mod undefined;

use std::collections::{HashSet, VecDeque};

use ursa_ir::Root;
use ursa_ir::intrinsics::KERNEL;

use crate::front::Unit;
use crate::traits::synchronises;
pub use symbols::Linked;
use symbols::{Place, aligned};
use ursa_ir::Result;
use ursa_llvm::{Context, Module, Value};

/// Followed by a variable's number, names its storage in object code.
pub const VARIABLE_PREFIX: &str = "ursa.variable.";
/// The one symbol that the module of a function exports.
pub const CALLABLE: &str = "ursa.callable";

/// Removes the code that a compiler can tell never runs.
const PRUNE: &str = "function(sroa,early-cse,simplifycfg),ipsccp,\
    cgscc(inline,function(sroa,early-cse,sccp,simplifycfg,adce)),globaldce";

impl Linked {
    /// A verified module that exports only `@ursa.kernel`. It imports only intrinsics, host
    /// helpers, variables and the addresses of functions.
    pub fn kernel_module(&self, number: usize) -> Result<Module> {
        let Place { unit, index } = self.kernels.places[number];
        let mut module = self.module(unit, Root::Kernel(index), [KERNEL; 2])?;
        if self.kernel(number).has_lone_items {
            lone::resolve_collectives(&mut module)?;
        }
        Ok(module)
    }

    /// The same for a function, which it exports as [`CALLABLE`].
    pub fn function_module(&self, number: usize) -> Result<Module> {
        let Place { unit, index } = self.functions.places[number];
        let names = [&self.function(number).symbol, CALLABLE];
        self.module(unit, Root::Function(index), names)
    }

    /// The local memory of a kernel's variables, with room for those of the functions that other
    /// units may give it.
    pub fn local_bytes(&self, kernel: usize) -> u64 {
        let Place { unit, index } = self.kernels.places[kernel];
        let own = self.units[unit].local_bytes(Root::Kernel(index));
        match self.imported_local_bytes {
            0 => own,
            imported => aligned(own).saturating_add(imported),
        }
    }

    /// `symbol` is the root's name in its unit, and `export` its name in the result.
    fn module(&self, unit: usize, root: Root, [symbol, export]: [&str; 2]) -> Result<Module> {
        let target = &self.config.target;
        let mut module = self.translate(&self.units[unit], root, 0, &Context::default())?;
        self.link_imports(&mut module, symbol, self.units[unit].local_bytes(root))?;
        module.let_data_wrap();
        // Programs step pointers outside their arrays, and compare them there.
        (module.functions().flat_map(Value::instructions)).for_each(Value::allow_any_offset);
        let mut built_ins = module.undefined_functions();
        built_ins.retain(|name| ursa_builtins::defines(name));
        if !built_ins.is_empty() {
            module.link_ir(ursa_builtins::module(
                built_ins.iter().map(String::as_str),
                ursa_builtins::Cpu {
                    has_fma: target.has_fma(),
                    divides_slowly: target.vector_bits() == 512 && !target.is_zen(),
                },
            ))?;
        }
        self.hide_all_but(&module, symbol, export);
        if let Some(folder) = &self.config.source_folder
            && module.has_debug_info()
        {
            module.begin_debugging(export, folder.as_os_str().as_encoded_bytes())?;
        }
        if synchronises(&module) {
            // `restrict` speaks for one work-item. LLVM would take it that no other writes through
            // the same pointer during a barrier.
            module
                .functions()
                .filter(|f| !f.is_declaration())
                .for_each(|f| f.remove_from_parameters("noalias"));
        }
        module.verify()?;
        let check = |module: &Module| {
            let globals = module.functions().chain(module.variables());
            self.refuse_undefined(globals.filter(|g| g.is_declaration()).map(|g| g.name()))
        };
        if !self.undefined.is_empty() && check(&module).is_err() {
            module.run_passes(target, PRUNE)?;
            check(&module)?;
        }
        Ok(module)
    }

    /// A root of `unit`, without the definitions that those of other units replace.
    fn translate(&self, unit: &Unit, root: Root, offset: u64, context: &Context) -> Result<Module> {
        let mut module = unit.translate(root, offset, context)?;
        let replacement = |global: Value| self.replaced[unit.position].get(&global.name());
        let replaced: Vec<_> = (module.functions().chain(module.variables()))
            .filter_map(|global| Some((global, replacement(global)?)))
            .collect();
        if !replaced.is_empty() {
            replaced
                .into_iter()
                .for_each(|(old, name)| old.give_way_to(name));
            module.run_passes(&self.config.target, "globaldce")?;
        }
        Ok(module)
    }

    /// Brings in functions from other units, placing their local variables after `local_bytes`.
    fn link_imports(&self, module: &mut Module, root: &str, mut local_bytes: u64) -> Result<()> {
        let mut seen = HashSet::from([root.to_owned()]);
        let (mut pending, mut parts) = (module.undefined_functions(), VecDeque::new());
        while let Some(name) = pending.pop() {
            let Some(number) = self.functions.number(&name).filter(|_| seen.insert(name)) else {
                continue;
            };
            let Place { unit, index } = self.functions.places[number];
            let (unit, root) = (&self.units[unit], Root::Function(index));
            let offset = aligned(local_bytes);
            local_bytes = offset.saturating_add(unit.local_bytes(root));
            let part = self.translate(unit, root, offset, module.context())?;
            pending.extend(part.undefined_functions());
            parts.push_back(part);
        }
        // Each link reads all that it links into, so the parts are joined in pairs.
        while let Some(mut part) = parts.pop_front() {
            match parts.pop_front() {
                Some(next) => part.link(next)?,
                None => return module.link(part),
            }
            parts.push_back(part);
        }
        Ok(())
    }

    /// A program may use a name such as `floorf` or `memcpy`, to which LLVM gives a meaning and
    /// generates calls. So no symbol keeps a name that C's library could have.
    fn hide_all_but(&self, module: &Module, root: &str, export: &str) {
        for global in module.functions().chain(module.variables()) {
            let name = global.name();
            let variable = self
                .variables
                .number(&name)
                .filter(|_| global.is_imported_variable());
            if let Some(number) = variable {
                global.set_name(&format!("{VARIABLE_PREFIX}{number}"));
            } else if name == root {
                global.set_name(export);
                global.make_external();
            } else if !global.is_declaration() {
                global.make_internal();
                if !name.is_empty() && !name.contains('.') && !name.starts_with("_Z") {
                    global.set_name(&format!("{name}.own"));
                }
            }
        }
    }
}
