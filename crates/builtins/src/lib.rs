//! The built-in functions of kernels, as LLVM IR text.
//!
//! Definitions are found by name, and a name carries its whole signature. There are two families:
//!
//! - `ursa.ocl.NAME.RESULT.OPERAND...` is an OpenCL.std instruction, a conversion or an image
//!   operation, such as `ursa.ocl.frexp.v2f64.v2f64.ptr`. Types are spelt `void`, `ptr`, `i8` to
//!   `i64`, `u8` to `u64` (where a conversion needs the difference), `f16`, `f32`, `f64` and `v4f32`.
//! - An OpenCL C function has the name that clang mangles for spir64, such as `_Z3expDv4_f`.
//!   Pointers, images and events are a plain `ptr`, and a sampler is an `i32`.
//!
//! Scalar maths and texel access are compiled from `library/` at build time. The many vector,
//! integer and conversion overloads are written on demand, so they take no space.

#![forbid(unsafe_code)]

mod emit;
pub mod image;
mod library;
mod mad;
mod opencl_c;
mod standard;
mod types;

use std::borrow::Cow;
use std::collections::BTreeSet;

use ursa_ir::intrinsics::Intrinsic;

/// What about a CPU decides how the built-ins compute.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cpu {
    /// With it multiply-adds are fused, and without it only those whose accuracy needs it.
    pub has_fma: bool,
    /// Whether a square root and a division take longer than a dozen fused multiply-adds.
    pub divides_slowly: bool,
}

/// Whether [`module`] has a definition of the function `name`.
pub fn defines(name: &str) -> bool {
    definition(name).is_some()
}

/// Whether `name`, which is not mangled, is that of one of OpenCL C's functions.
pub fn is_opencl_c_name(name: &str) -> bool {
    let names = include_str!(concat!(env!("OUT_DIR"), "/names.txt"));
    names.split(' ').any(|known| known == name)
}

/// A module that defines the built-ins among `names`, and everything that they use.
///
/// Other names are skipped. Functions are `linkonce_odr`, and `alwaysinline` but for rare paths.
/// The module has no triple and no data layout, and its text does not depend on the names' order.
pub fn module<'a>(names: impl IntoIterator<Item = &'a str>, cpu: Cpu) -> String {
    let mut seen: BTreeSet<String> = names.into_iter().map(str::to_owned).collect();
    let mut pending: Vec<String> = seen.iter().cloned().collect();
    let mut module = String::new();
    while let Some(name) = pending.pop() {
        let Some(text) = definition_for(&name, cpu) else {
            if let Some(intrinsic) = Intrinsic::from_name(&name) {
                module.push_str(&(intrinsic.declaration() + "\n"));
            }
            continue;
        };
        for used in symbols(&text) {
            if seen.insert(used.to_owned()) {
                pending.push(used.to_owned());
            }
        }
        module.push_str(&mad::resolve(&text, cpu.has_fma));
    }
    module
}

fn definition_for(name: &str, cpu: Cpu) -> Option<Cow<'static, str>> {
    let iterated = name.replacen("ursa.ocl.", "ursa.ocl.iterated_", 1);
    match library::text(&iterated) {
        Some(text) if cpu.divides_slowly => Some(text.replace(&iterated, name).into()),
        _ => definition(name),
    }
}

fn definition(name: &str) -> Option<Cow<'static, str>> {
    let generate = || standard::define(name).or_else(|| opencl_c::define(name));
    library::text(name)
        .map(Cow::Borrowed)
        .or_else(|| generate().map(Cow::Owned))
}

/// The globals that `text` mentions, but for LLVM's intrinsics, which its parser declares.
fn symbols(text: &str) -> impl Iterator<Item = &str> {
    let names = text
        .split('@')
        .skip(1)
        .filter_map(|rest| rest.split(['(', ',', ' ', '\n']).next());
    names.filter(|name| !name.starts_with("llvm."))
}
