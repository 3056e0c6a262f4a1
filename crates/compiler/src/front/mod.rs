//! The front ends. Each turns its input into a [`Unit`], which gives scalar IR one root at a time.

mod spirv;

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::config::Config;
pub use spirv::parse as parse_spirv;
use ursa_ir::{Error, KernelInfo, Result, limits};
use ursa_ir::{Interface, Refusals, Root};
use ursa_llvm::{Context, Module};
use ursa_opencl_c::{Bitcode, Checked, Original};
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
    OpenclC(Box<Bitcode>),
}

/// A module that has been checked.
pub struct Unit {
    pub input: Input,
    /// Its place among the units of a program, which keeps their private symbols apart.
    pub position: usize,
    pub interface: Interface,
    /// A kernel that is named here cannot run, even if the interface has it.
    pub refusals: Refusals,
    translator: Translator,
}

impl Unit {
    pub fn check(input: Input, position: usize, config: &Config) -> Result<Arc<Self>> {
        if input.format == Format::Bitcode {
            let checked = Self::check_bitcode(&input, position, config)?;
            return Self::of_bitcode(input, position, config, checked);
        }
        let (interface, module) = spirv::check(&input, position, config)?;
        Self::new(
            input,
            position,
            config,
            interface,
            Translator::Spirv(module.into()),
        )
    }

    /// The first half of [`check`](Self::check) for bitcode, which a caller may cache.
    pub fn check_bitcode(input: &Input, position: usize, config: &Config) -> Result<Checked> {
        original(input, position, config).check()
    }

    /// The second half.
    pub fn of_bitcode(
        input: Input,
        position: usize,
        config: &Config,
        checked: Checked,
    ) -> Result<Arc<Self>> {
        let (interface, bitcode) = Bitcode::new(original(&input, position, config), checked);
        Self::new(
            input,
            position,
            config,
            interface,
            Translator::OpenclC(bitcode.into()),
        )
    }

    fn new(
        input: Input,
        position: usize,
        config: &Config,
        mut interface: Interface,
        translator: Translator,
    ) -> Result<Arc<Self>> {
        let mut refusals = match &translator {
            Translator::Spirv(module) => module.refusals().clone(),
            Translator::OpenclC(_) => Refusals::default(),
        };
        let mut beyond_limits = Vec::new();
        for kernel in &mut interface.kernels {
            config.device.complete(kernel);
            beyond_limits.extend(excess(kernel, config).map(|it| (kernel.name.clone(), it)));
            if kernel.has_lone_items {
                kernel.sub_group_size = 1;
            }
        }
        if let Some((name, excess)) = beyond_limits.first()
            && beyond_limits.len() == interface.kernels.len()
        {
            return Err(Error::Compile(format!("error: kernel `{name}` {excess}")));
        }
        for (name, excess) in beyond_limits {
            refusals.kernels.insert(name, format!("it {excess}"));
        }
        Ok(Arc::new(Self {
            input,
            position,
            interface,
            refusals,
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

    /// Readies one of the interface's functions for translation, so that no launch reads the whole unit.
    pub fn prepare(&self, function: usize) -> Result<()> {
        match &self.translator {
            Translator::Spirv(_) => Ok(()),
            Translator::OpenclC(bitcode) => bitcode.prepare(function),
        }
    }

    /// False only if none of its kernels leads to `symbol` within the unit.
    pub fn kernels_may_use(&self, symbol: &str) -> bool {
        match &self.translator {
            Translator::Spirv(_) => true,
            Translator::OpenclC(bitcode) => bitcode.kernels_may_use(symbol),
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

fn original(input: &Input, position: usize, config: &Config) -> Original {
    Original {
        code: input.code.clone(),
        position,
        target: config.target.clone(),
        detail: config.detail(),
    }
}

/// What a kernel asks of the device in vain, as the rest of a sentence about it.
fn excess(kernel: &KernelInfo, config: &Config) -> Option<String> {
    let (size, sizes) = (kernel.sub_group_size, config.device.sub_group_sizes);
    if !sizes.contains(&size) {
        return Some(format!(
            "requires sub-groups of {size}, which is not one of {sizes:?}"
        ));
    }
    let (size, limit) = (kernel.args_bytes, limits::ARGUMENT_BYTES);
    (size > limit).then(|| format!("has {size} bytes of arguments, and the limit is {limit}"))
}
