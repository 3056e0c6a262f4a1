//! Gathers one root's scalar IR from the units of a program and the built-in library.

use ursa_spirv::Root;
use ursa_spirv::intrinsics::KERNEL;

use super::symbols::{Place, Symbols};
use crate::Result;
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
        let module = self.units[unit].translate(Root::Kernel(index), &Context::default())?;
        self.complete(module, KERNEL, KERNEL, target)
    }

    /// The same for a function, which it exports as [`CALLABLE`].
    pub fn function_module(&self, number: usize, target: &Target) -> Result<Module> {
        let module = self.translate_function(number, &Context::default())?;
        self.complete(module, &self.function(number).symbol, CALLABLE, target)
    }

    fn translate_function(&self, number: usize, context: &Context) -> Result<Module> {
        let Place { unit, index } = self.functions.places[number];
        self.units[unit].translate(Root::Function(index), context)
    }

    fn complete(
        &self,
        mut module: Module,
        root: &str,
        export: &str,
        target: &Target,
    ) -> Result<Module> {
        let context = module.context().clone();
        let mut linked = vec![false; self.functions.places.len()];
        while let Some(number) = (module.undefined_functions().iter()).find_map(|name| {
            self.functions
                .number(name)
                .filter(|&number| !linked[number])
        }) {
            linked[number] = true;
            module.link(self.translate_function(number, &context)?)?;
        }
        let mut built_ins = module.undefined_functions();
        built_ins.retain(|name| ursa_builtins::defines(name));
        if !built_ins.is_empty() {
            module.link_ir(ursa_builtins::module(
                built_ins.iter().map(String::as_str),
                target.has_fma(),
            ))?;
        }
        self.hide_all_but(&module, root, export);
        module.verify()?;
        Ok(module)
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
