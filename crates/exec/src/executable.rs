//! A linked program, as a device has it.

use std::collections::BTreeMap;
use std::sync::Arc;

use ursa_compiler::{Linked, Unit};
use ursa_ir::{Error, KernelInfo, Result, Variable};
use ursa_os::isolated;

use crate::attempt::attempt;
use crate::instance::{Global, Instance, Shared};
use crate::kernel::Kernel;
use crate::settings::Settings;
use crate::source::readable_name;
use crate::{cache, check, host, reference};

/// Clones share its variables and code, which are freed with the last clone and the last of its kernels.
#[derive(Clone)]
pub struct Executable {
    instance: Arc<Instance>,
    kernels: Arc<[Kernel]>,
}

impl Executable {
    /// Runs inside `isolated`.
    pub(crate) fn link(units: &[Arc<Unit>], settings: &Arc<Settings>) -> Result<Self> {
        let job = || cache::digest(units.iter().map(|unit| &*unit.input.code));
        // SAFETY: this is an entry point of the compiler.
        let linked = unsafe { attempt(job, || Linked::new(units, settings.config())) }?;
        Self::place(Shared::new(linked, settings))
    }

    /// The same program with variables of its own, at their first values. Without any, all is shared.
    pub(crate) fn for_another_device(&self) -> Result<Self> {
        let may_change = |it: &Variable| !it.constant || it.host_access_name.is_some();
        match self.linked().all_variables().any(may_change) {
            true => isolated(|| Self::place(self.instance.shared.clone())),
            false => Ok(self.clone()),
        }
    }

    fn place(shared: Arc<Shared>) -> Result<Self> {
        let host_symbol = |name: &str| {
            reference::symbol(name)
                .or_else(|| check::symbol(name))
                .or_else(|| host::symbol(name))
        };
        let instance = Arc::new(Instance::new(shared, host_symbol)?);
        let numbers = 0..instance.shared.kernels.len();
        Ok(Self {
            kernels: numbers
                .map(|number| Kernel::new(instance.clone(), number))
                .collect(),
            instance,
        })
    }

    /// The kernels that can run, in the order of their modules.
    pub fn kernels(&self) -> &[KernelInfo] {
        &self.instance.shared.kernels
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let number = self.linked().kernels.number(name);
        let missing = || refusal(&self.linked().refusals.kernels, name, Error::NoSuchKernel);
        Ok(self.kernels[number.ok_or_else(missing)?].clone())
    }

    /// A line for the build log about each kernel that cannot run.
    pub(crate) fn warnings(&self) -> impl Iterator<Item = String> {
        let Linked {
            refusals, kernels, ..
        } = self.linked();
        let refused = (refusals.kernels.iter()).filter(|it| kernels.number(it.0).is_none());
        refused.map(|(name, cause)| format!("warning: kernel `{name}` cannot run: {cause}\n"))
    }

    /// A program-scope variable, by its host-access name, its linkage name or its name in the source.
    pub fn global(&self, name: &str) -> Result<Global> {
        let names: [fn(&Variable) -> Option<&String>; 3] = [
            |variable| variable.host_access_name.as_ref(),
            |variable| variable.export.as_ref().map(|export| &export.name),
            |variable| variable.debug_name.as_ref(),
        ];
        let number = names.into_iter().find_map(|name_of| {
            let mut variables = self.linked().all_variables();
            variables.position(|variable| name_of(variable).is_some_and(|known| known == name))
        });
        let number = number.ok_or_else(|| Error::NoSuchGlobal(name.to_owned()))?;
        Ok(self.instance.globals.places[number])
    }

    /// The size of the variables that kernels can write, all together.
    pub fn global_bytes(&self) -> u64 {
        let variables = self
            .linked()
            .all_variables()
            .filter(|variable| !variable.constant);
        variables.map(|variable| variable.size).sum()
    }

    /// The address of a kernel, or of a function that is exported or has its address taken. It has
    /// C's ABI, and stays the same while the executable lives. A kernel takes its argument block.
    pub fn function_pointer(&self, name: &str) -> Result<usize> {
        let symbols = self.linked();
        let kernel =
            (symbols.kernels.number(name)).map(|number| symbols.functions.places.len() + number);
        let number = kernel
            .or_else(|| symbols.functions.number(name))
            .or_else(|| symbols.function_named(name));
        let missing = || refusal(&symbols.refusals.exports, name, Error::NoSuchFunction);
        let number = number.ok_or_else(missing)?;
        isolated(|| self.instance.function_address(number))
    }

    pub(crate) fn units(&self) -> &[Arc<Unit>] {
        &self.linked().units
    }

    fn linked(&self) -> &Linked {
        &self.instance.shared.linked
    }
}

/// Why there is nothing by this name.
fn refusal(causes: &BTreeMap<String, String>, name: &str, unknown: fn(String) -> Error) -> Error {
    match causes.get(name).cloned() {
        Some(cause) => Error::Refused {
            name: readable_name(name),
            cause,
        },
        None => unknown(name.to_owned()),
    }
}
