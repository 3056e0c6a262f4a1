//! The SPIR-V front end, as a unit.

use ursa_spirv::{Binary, ImageAccess, MathOptions};

use super::Input;
use crate::config::Config;
use ursa_ir::Interface;
use ursa_ir::{Access, Argument, ArgumentKind, Declaration, Error, KernelInfo, Result, limits};
use ursa_opencl_c::options::{Options, Step};

pub fn parse(module: &[u8]) -> Result<Binary> {
    Binary::parse(module).map_err(|cause| Error::InvalidSpirv(cause.to_string()))
}

pub(super) fn check(
    input: &Input,
    position: usize,
    config: &Config,
) -> Result<(Interface, ursa_spirv::Module)> {
    let options = ursa_spirv::Options {
        spec_values: input.spec_values.clone(),
        math: math_options(&Options::parse(&input.options, Step::Compile)?),
        has_fma: config.target.has_fma(),
        mark_lines: config.check.is_some(),
        unit: position,
        library_defines: ursa_builtins::defines,
        on_threads: config.on_threads,
    };
    let binary = input
        .parsed
        .clone()
        .map_or_else(|| parse(&input.code), Ok)?;
    let module = ursa_spirv::Module::new(&binary, &options).map_err(failure)?;
    let interface = Interface {
        kernels: module.kernels().iter().map(describe_kernel).collect(),
        weak_kernels: Vec::new(),
        functions: module.functions().to_vec(),
        variables: module.variables().to_vec(),
        imports: module.imports().to_vec(),
    };
    Ok((interface, module))
}

pub(super) fn failure(cause: ursa_spirv::Error) -> Error {
    Error::Compile(format!("error: {cause}"))
}

fn math_options(options: &Options) -> MathOptions {
    let relaxed = options.has("-cl-fast-relaxed-math");
    MathOptions {
        mad: options.has("-cl-mad-enable"),
        no_signed_zeros: options.has("-cl-no-signed-zeros"),
        finite_only: relaxed || options.has("-cl-finite-math-only"),
        unsafe_math: relaxed || options.has("-cl-unsafe-math-optimizations"),
    }
}

fn describe_kernel(kernel: &ursa_spirv::Kernel) -> KernelInfo {
    let items = |sides: [u32; 3]| {
        sides
            .into_iter()
            .map(u64::from)
            .fold(1, u64::saturating_mul)
    };
    let most = kernel.max_group_size.map_or(u64::MAX, items);
    KernelInfo {
        name: kernel.name.clone(),
        args: kernel.arguments.iter().map(describe_argument).collect(),
        args_bytes: kernel.argument_bytes as usize,
        local_bytes: 0,
        required_local_size: kernel.required_group_size.map(|sides| sides.map(u64::from)),
        max_group_size: most.clamp(1, limits::WORK_GROUP_SIZE),
        sub_group_size: kernel
            .required_sub_group_size
            .unwrap_or(limits::DEFAULT_SUB_GROUP_SIZE),
        required_sub_group_size: kernel.required_sub_group_size,
        attributes: kernel.attributes.clone(),
    }
}

fn describe_argument(argument: &ursa_spirv::Argument) -> Argument {
    use ursa_spirv::ArgumentKind as Kind;
    Argument {
        kind: match argument.kind {
            Kind::Value => ArgumentKind::Value,
            Kind::Global => ArgumentKind::Global,
            Kind::Constant => ArgumentKind::Constant,
            Kind::Local => ArgumentKind::Local,
            Kind::Image(_, ImageAccess::Read) => ArgumentKind::Image(Access::ReadOnly),
            Kind::Image(_, ImageAccess::Write) => ArgumentKind::Image(Access::WriteOnly),
            Kind::Image(_, ImageAccess::ReadWrite) => ArgumentKind::Image(Access::ReadWrite),
            Kind::Sampler => ArgumentKind::Sampler,
        },
        offset: argument.offset as usize,
        size: argument.size as usize,
        declaration: argument.name.clone().map(|name| Declaration {
            name,
            ..Declaration::default()
        }),
    }
}
