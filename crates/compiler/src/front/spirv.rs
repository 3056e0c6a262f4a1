//! The SPIR-V front end, as a unit.

use ursa_spirv::{Binary, MathOptions};

use super::Input;
use crate::config::Config;
use ursa_ir::{Error, Interface, Result};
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
        detail: config.detail(),
        unit: position,
        on_threads: config.on_threads,
    };
    let binary = input
        .parsed
        .clone()
        .map_or_else(|| parse(&input.code), Ok)?;
    let module = ursa_spirv::Module::new(&binary, &options).map_err(failure)?;
    Ok((module.interface().clone(), module))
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
