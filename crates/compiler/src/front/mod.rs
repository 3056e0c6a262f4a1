//! The front ends. Each turns its input into a [`Unit`], which gives scalar IR one root at a time.

mod spirv;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::config::Config;
pub use spirv::parse as parse_spirv;
use ursa_ir::{Error, KernelInfo, Result, limits};
use ursa_ir::{Interface, Root};
use ursa_llvm::{Context, Module};
use ursa_opencl_c::Bitcode;
use ursa_spirv::Binary;

/// Little-endian values of specialisation constants, by id.
pub type SpecValues = BTreeMap<u32, Vec<u8>>;

/// All that decides what a unit means. It is what a program binary holds.
#[derive(Clone, Debug)]
pub struct Input {
    pub format: Format,
    pub code: Arc<[u8]>,
    /// The code, if it is SPIR-V that has been parsed already.
    pub parsed: Option<Binary>,
    pub options: String,
    pub spec_values: SpecValues,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Spirv,
    /// What clang makes of OpenCL C for spir64.
    Bitcode,
}

enum Translator {
    Spirv(Box<ursa_spirv::Module>),
    OpenclC(Bitcode),
}

/// A module that has been checked.
pub struct Unit {
    pub input: Input,
    /// Its place among the units of a program, which keeps their private symbols apart.
    pub position: usize,
    pub interface: Interface,
    translator: Translator,
}

impl Unit {
    pub fn check(input: Input, position: usize, config: &Config) -> Result<Arc<Self>> {
        let (mut interface, translator) = match input.format {
            Format::Spirv => {
                let (interface, module) = spirv::check(&input, position, config)?;
                (interface, Translator::Spirv(module.into()))
            }
            Format::Bitcode => {
                let (interface, bitcode) = ursa_opencl_c::check(
                    &input.code,
                    position,
                    &config.target,
                    config.check.is_some(),
                )?;
                (interface, Translator::OpenclC(bitcode))
            }
        };
        for kernel in &mut interface.kernels {
            config.device.complete(kernel);
            check_limits(kernel, config)?;
        }
        Ok(Arc::new(Self {
            input,
            position,
            interface,
            translator,
        }))
    }

    /// The same unit, for another place in a program.
    pub fn at(self: &Arc<Self>, position: usize, config: &Config) -> Result<Arc<Self>> {
        match position == self.position {
            true => Ok(self.clone()),
            false => Self::check(self.input.clone(), position, config),
        }
    }

    /// The local memory that the variables of a root's translation take.
    pub fn local_bytes(&self, root: Root) -> u64 {
        match &self.translator {
            Translator::Spirv(module) => module.local_bytes(root),
            Translator::OpenclC(bitcode) => bitcode.local_bytes(root),
        }
    }

    /// The name under which translations define one of the interface's functions.
    pub fn body_name(&self, function: usize) -> String {
        match &self.translator {
            Translator::Spirv(module) => module.body_name(function),
            Translator::OpenclC(bitcode) => bitcode.body_name(function),
        }
    }

    /// The root and all that it calls within the unit, with local variables from `local_offset` on.
    pub fn translate(&self, root: Root, local_offset: u64, context: &Context) -> Result<Module> {
        match &self.translator {
            Translator::Spirv(module) => Module::parse_in(
                context,
                module
                    .translate(root, local_offset)
                    .map_err(spirv::failure)?,
            ),
            Translator::OpenclC(bitcode) => bitcode.translate(root, local_offset, context),
        }
    }
}

fn check_limits(kernel: &KernelInfo, config: &Config) -> Result<()> {
    let refuse = |cause: String| {
        Err(Error::Compile(format!(
            "error: kernel `{}` {cause}",
            kernel.name
        )))
    };
    let (size, sizes) = (kernel.sub_group_size, config.device.sub_group_sizes);
    if !sizes.contains(&size) {
        return refuse(format!(
            "requires sub-groups of {size}, which is not one of {sizes:?}"
        ));
    }
    if kernel.args_bytes > limits::ARGUMENT_BYTES {
        let (size, limit) = (kernel.args_bytes, limits::ARGUMENT_BYTES);
        return refuse(format!(
            "has {size} bytes of arguments, and the limit is {limit}"
        ));
    }
    Ok(())
}
