//! The front ends. Each turns its input into a [`Unit`], which gives scalar IR one root at a time.

pub mod opencl_c;
mod spirv;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use spirv::spec_constants;
use ursa_spirv::{Function, Import, Root, Variable};

use crate::llvm::{Context, Module};
use crate::{KernelInfo, Result, Settings};

/// Little-endian values of specialisation constants, by id.
pub type SpecValues = BTreeMap<u32, Vec<u8>>;

/// All that decides what a unit means. It is what a program binary holds.
#[derive(Clone, Debug)]
pub struct Input {
    pub format: Format,
    pub code: Arc<[u8]>,
    pub options: String,
    pub spec_values: SpecValues,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Spirv,
    /// What clang makes of OpenCL C for spir64.
    Bitcode,
}

/// What a unit defines and needs.
#[derive(Default)]
pub struct Interface {
    pub kernels: Vec<KernelInfo>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub imports: Vec<Import>,
}

trait Translator: Send + Sync {
    fn translate(&self, root: Root, context: &Context) -> Result<Module>;
}

/// A module that has been checked.
pub struct Unit {
    pub input: Input,
    /// Its place among the units of a program, which keeps their private symbols apart.
    pub position: usize,
    pub interface: Interface,
    translator: Box<dyn Translator>,
}

impl Unit {
    pub fn check(input: Input, position: usize, settings: &Settings) -> Result<Arc<Self>> {
        let (interface, translator) = match input.format {
            Format::Spirv => spirv::check(&input, position, settings)?,
            Format::Bitcode => opencl_c::check(&input, position)?,
        };
        Ok(Arc::new(Self {
            input,
            position,
            interface,
            translator,
        }))
    }

    /// The same unit, for another place in a program.
    pub fn at(self: &Arc<Self>, position: usize, settings: &Settings) -> Result<Arc<Self>> {
        match position == self.position {
            true => Ok(self.clone()),
            false => Self::check(self.input.clone(), position, settings),
        }
    }

    /// The root and all that it calls within the unit.
    pub fn translate(&self, root: Root, context: &Context) -> Result<Module> {
        self.translator.translate(root, context)
    }
}
