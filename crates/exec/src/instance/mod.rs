//! A program's variables and functions in memory, and the binding of code to them.

mod callables;
mod globals;
mod shared;

use std::sync::Arc;

use callables::Callables;
pub use globals::Global;
use globals::Globals;
pub use shared::Shared;
use ursa_compiler::VARIABLE_PREFIX;
use ursa_ir::intrinsics::ADDRESS_PREFIX;
use ursa_ir::{Error, Function, Result};
use ursa_os::float_mode::KernelFloatMode;

use crate::load::Image;

/// One device's copy of a program.
pub struct Instance {
    pub shared: Arc<Shared>,
    pub globals: Globals,
    pub callables: Callables,
    /// The address of a function of the host that generated code may call.
    host_symbol: fn(&str) -> Option<usize>,
}

impl Instance {
    /// Places the variables, fills in the pointers in their initial values, and constructs objects.
    pub fn new(shared: Arc<Shared>, host_symbol: fn(&str) -> Option<usize>) -> Result<Self> {
        let this = Self {
            globals: Globals::place(&shared.linked)?,
            callables: Callables::default(),
            shared,
            host_symbol,
        };
        let (linked, globals) = (&this.shared.linked, &this.globals);
        for (number, variable) in linked.all_variables().enumerate() {
            for relocation in &variable.relocations {
                let target = match linked.variables.number(&relocation.symbol) {
                    Some(target) => globals.places[target].address,
                    None => this.bind(&relocation.symbol, |f| this.function_address(f))?,
                };
                let bytes = target
                    .wrapping_add_signed(relocation.addend as isize)
                    .to_le_bytes();
                // SAFETY: nobody else has the instance yet.
                unsafe { globals.initialise(number, relocation.offset as usize, &bytes) };
            }
        }
        this.construct()?;
        Ok(this)
    }

    /// Runs the constructors of program-scope objects.
    fn construct(&self) -> Result<()> {
        let linked = &self.shared.linked;
        let symbol = |number| &linked.function(number).symbol;
        let mut numbers = Vec::from_iter(0..linked.functions.places.len());
        numbers.retain(|&number| symbol(number).starts_with(Function::CONSTRUCTOR_PREFIX));
        numbers.sort_by_key(|&number| symbol(number));
        let _mode = KernelFloatMode::enter();
        for number in numbers {
            let address = self.function_address(number)?;
            // SAFETY: it has C's ABI and takes nothing, and a program is trusted as native code is.
            unsafe { std::mem::transmute::<usize, extern "C" fn()>(address)() };
        }
        Ok(())
    }

    /// Loads an object, and binds it to this copy's variables and functions.
    pub fn load(&self, object: &[u8]) -> Result<Image> {
        Image::load(object, |name| self.bind(name, |f| self.function_address(f)))
    }

    fn bind(
        &self,
        name: &str,
        function_address: impl FnOnce(usize) -> Result<usize>,
    ) -> Result<usize> {
        let function = name.strip_prefix(ADDRESS_PREFIX);
        if let Some(number) =
            function.and_then(|symbol| self.shared.linked.functions.number(symbol))
        {
            return function_address(number);
        }
        let variable = || {
            let number: usize = name.strip_prefix(VARIABLE_PREFIX)?.parse().ok()?;
            Some(self.globals.places.get(number)?.address)
        };
        let address = variable().or_else(|| (self.host_symbol)(name));
        address.ok_or_else(|| {
            Error::Backend(format!("the code needs `{name}`, which nothing defines"))
        })
    }
}
