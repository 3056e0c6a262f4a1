//! Gathers one root's scalar IR from the units of a program and the built-in library.

use ursa_spirv::Root;
use ursa_spirv::intrinsics::KERNEL;

use super::symbols::{Place, Symbols, aligned};
use crate::Result;
use crate::kernel::synchronises;
use crate::llvm::{Context, Module, Target};

/// Followed by a variable's number, names its storage in object code.
pub const VARIABLE_PREFIX: &str = "ursa.variable.";
/// The one symbol that the module of a function exports.
pub const CALLABLE: &str = "ursa.callable";

impl Symbols {
    /// A verified module that exports only `@ursa.kernel`. It imports only intrinsics, host
    /// helpers, variables and the addresses of functions.
    pub fn kernel_module(&self, number: usize, target: &Target) -> Result<Module> {
        let Place { unit, index } = self.kernels.places[number];
        self.module(unit, Root::Kernel(index), [KERNEL; 2], target)
    }

    /// The same for a function, which it exports as [`CALLABLE`].
    pub fn function_module(&self, number: usize, target: &Target) -> Result<Module> {
        let Place { unit, index } = self.functions.places[number];
        let names = [&self.function(number).symbol, CALLABLE];
        self.module(unit, Root::Function(index), names, target)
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
    fn module(
        &self,
        unit: usize,
        root: Root,
        [symbol, export]: [&str; 2],
        target: &Target,
    ) -> Result<Module> {
        let mut module = self.units[unit].translate(root, 0, &Context::default())?;
        self.link_imports(&mut module, self.units[unit].local_bytes(root))?;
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
        if synchronises(&module) {
            // `restrict` speaks for one work-item. LLVM would take it that no other writes through
            // the same pointer during a barrier.
            module
                .functions()
                .filter(|f| !f.is_declaration())
                .for_each(|f| f.remove_from_parameters("noalias"));
        }
        module.verify()?;
        Ok(module)
    }

    /// Brings in functions from other units, placing their local variables after `local_bytes`.
    fn link_imports(&self, module: &mut Module, mut local_bytes: u64) -> Result<()> {
        let mut linked = vec![false; self.functions.places.len()];
        while let Some(number) = (module.undefined_functions().iter()).find_map(|name| {
            self.functions
                .number(name)
                .filter(|&number| !linked[number])
        }) {
            linked[number] = true;
            let Place { unit, index } = self.functions.places[number];
            let (unit, root, offset) = (
                &self.units[unit],
                Root::Function(index),
                aligned(local_bytes),
            );
            local_bytes = offset.saturating_add(unit.local_bytes(root));
            module.link(unit.translate(root, offset, &module.context().clone())?)?;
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
