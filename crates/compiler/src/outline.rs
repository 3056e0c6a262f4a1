//! What must be known of a kernel before code is chosen for it.

use serde::{Deserialize, Serialize};
use ursa_ir::Result;
use ursa_llvm::{Module, Value};

use crate::check::{self, Sites, Table};
use crate::link::Linked;
use crate::traits::Traits;

/// A kernel with vectors of this size has been written to fill the registers by itself.
const REGISTER_BYTES: u64 = 32;

#[derive(Serialize, Deserialize)]
pub struct Outline {
    pub traits: Traits,
    /// Whether the kernel can tell one group from another.
    pub sees_groups: bool,
    /// Whether it sees them only through its ids, and leaves the registers to lanes. Several of
    /// its groups can then share a chunk.
    pub packs_groups: bool,
    /// Of its scalar IR, with nothing inlined.
    pub instructions: usize,
    pub checked: Option<Instrumented>,
}

/// A kernel with its checks, from which all of its variants are compiled.
#[derive(Serialize, Deserialize)]
pub struct Instrumented {
    pub sites: Sites,
    bitcode: Vec<u8>,
}

impl Outline {
    /// Also gives the [scalar IR](Self::scalar_ir), which it has had to make.
    pub fn of(program: &Linked, kernel: usize) -> Result<(Self, Module)> {
        let mut module = program.kernel_module(kernel)?;
        let (traits, table) = (
            Traits::of(&module),
            Table::after(program.kernel(kernel).args_bytes),
        );
        let instrument = |level| -> Result<_> {
            let sites = check::instrument(&mut module, level, &table, &program.config.target)?;
            Ok(Instrumented {
                sites,
                bitcode: module.to_bitcode(),
            })
        };
        let checked = program.config.check.map(instrument).transpose()?;
        let uses = |is: fn(&str) -> bool| module.functions().any(|f| f.is_used() && is(&f.name()));
        let is_wide = |it: Value| {
            it.kind().vector().is_some() && module.layout().size(it.kind()) >= REGISTER_BYTES
        };
        let sees_groups = uses(ursa_lanes::reveals_groups);
        let packs_groups = sees_groups
            && !uses(ursa_lanes::joins_group)
            && !(module.functions().flat_map(Value::instructions)).any(is_wide);
        Ok((
            Self {
                traits,
                sees_groups,
                packs_groups,
                instructions: module.functions().flat_map(Value::instructions).count(),
                checked,
            },
            module,
        ))
    }

    /// What both executors start from.
    pub fn scalar_ir(&self, program: &Linked, kernel: usize) -> Result<Module> {
        match &self.checked {
            Some(checked) => Module::parse(&checked.bitcode),
            None => program.kernel_module(kernel),
        }
    }
}
