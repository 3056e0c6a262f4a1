//! Checked mode: every use of memory is judged before it is made.
//!
//! [`instrument`] rewrites the scalar IR, which either executor then runs. Most accesses pass a
//! quick test in that code. The others call [`hooks`], which go to the thread's [`session`]. That
//! asks [`targets`] and [`bounds`] whether the address is sound, and [`history`] and [`order`]
//! whether it is raced for.

mod bounds;
mod fault;
mod history;
mod hooks;
mod inspection;
mod instrument;
mod order;
mod origins;
mod reporter;
mod run;
mod session;
mod shadow;
mod sites;
mod targets;

use std::ops::Range;

pub use fault::{Fault, FaultKind, Object, ObjectKind, Party};
pub(crate) use hooks::symbol;
pub use inspection::Inspector;
pub use shadow::release_spare_records;
use sites::{Sites, Table};

use crate::isolate::isolated;
use crate::kernel::Artifact;
use crate::llvm::Module;
use crate::wire::{Reader, Writer};
use crate::{Kernel, Result};

/// How much is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// Addresses and barriers.
    Memory,
    /// Also races, and the initialisation of local memory.
    Full,
}

/// What the checker needs from the runtime for one launch.
pub trait Host {
    /// The allocations, live or lately freed, that hold `address` or end at it.
    fn objects_at(&self, address: usize) -> Vec<Object>;
    /// Where the local arguments lie in a group's local memory.
    fn local_arguments(&self) -> &[Range<u64>];
    /// The same for all threads that run the launch.
    fn inspector(&self) -> &Inspector;
    /// Called once for each kind of fault at each place in the kernel, from any of those threads.
    fn report(&self, fault: &Fault);
}

/// An instrumented kernel, from which all of its variants are compiled.
pub(crate) struct Checked {
    sites: Sites,
    bitcode: Vec<u8>,
}

impl Checked {
    fn load(kernel: &Kernel, level: Level) -> Result<Self> {
        let loaded = kernel.load_variant(b"instrumented", || {
            let (mut module, mut out) = (kernel.translate()?, Writer::default());
            let (table, target) = (
                Table::after(kernel.info().args_bytes),
                &kernel.settings().target,
            );
            instrument::instrument(&mut module, level, &table, target)?.encode(&mut out);
            out.bytes(&module.to_bitcode());
            Ok(Artifact {
                metadata: out.0,
                ..Artifact::default()
            })
        })?;
        let mut reader = Reader(&loaded.metadata);
        Ok(Self {
            sites: Sites::decode(&mut reader)?,
            bitcode: reader.bytes()?.to_vec(),
        })
    }

    pub fn module(&self) -> Result<Module> {
        Module::parse(&self.bitcode)
    }

    pub fn may_be_vectorised(&self) -> bool {
        self.sites.may_be_vectorised
    }
}

impl Kernel {
    /// `None` if the settings ask for no checks.
    #[inline]
    pub(crate) fn checked(&self) -> Result<Option<&Checked>> {
        let known = &self.state().checked;
        let load = |level| match known.get() {
            Some(checked) => Ok(checked),
            None => isolated(|| {
                let checked = Checked::load(self, level)?;
                Ok(known.get_or_init(|| checked))
            }),
        };
        self.settings().check.map(load).transpose()
    }
}
