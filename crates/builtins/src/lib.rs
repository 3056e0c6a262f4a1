//! The built-in functions of kernels, as LLVM IR text.
//!
//! What a front end writes in place is in [`lower`]. The rest are functions that it calls, which
//! are found by name, and a name carries its whole signature. There are two families:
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

pub mod byte_dot;
pub mod image;
mod library;
pub mod lower;
mod mad;
mod opencl_c;
mod standard;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Write;

use lower::division::{DIVISOR_PREFIX, QUOTIENT_PREFIX, divisor, quotient};
use ursa_ir::intrinsics::{HOST_CLOCK, Intrinsic};
use ursa_ir::{Type, Writer, emit};

/// A definition has no operand that it borrows.
type Value = ursa_ir::Value<'static>;

/// The lengths of OpenCL C's vectors.
const VECTOR_LANES: [u32; 5] = [2, 3, 4, 8, 16];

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
    library::text(name).is_some() || generate(&Writer::dry(), name).is_some()
}

/// Whether `ursa.ocl.*` names may have this type.
fn is_opencl_c_type(ty: Type) -> bool {
    let has_lanes = !ty.is_vector() || VECTOR_LANES.contains(&ty.lanes);
    has_lanes && matches!(ty.bits, 8 | 16 | 32 | 64)
}

/// The `ursa.ocl.*` name of an instruction for which signedness does not count.
pub fn standard_name(name: &str, result: Type, operands: &[ursa_ir::Value]) -> String {
    let mut symbol = format!("ursa.ocl.{name}.{}", result.suffix());
    for operand in operands {
        _ = write!(symbol, ".{}", operand.ty.suffix());
    }
    symbol
}

/// The name of a conversion, whose `modifiers` are such as `_sat_rte`.
pub fn conversion_name(modifiers: &str, to: Type, from: Type) -> String {
    let (to, from) = (to.signed_suffix(), from.signed_suffix());
    format!("ursa.ocl.convert{modifiers}.{to}.{from}")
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
                _ = writeln!(module, "{}", intrinsic.declaration());
            } else if name == HOST_CLOCK {
                _ = writeln!(module, "declare i64 @{HOST_CLOCK}() nounwind");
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
    library::text(name).map(Cow::Borrowed).or_else(|| {
        let f = Writer::default();
        // Its declarations are left out, since other definitions may share them.
        generate(&f, name).map(|()| f.replace_text(String::new()).into())
    })
}

fn generate(f: &Writer, name: &str) -> Option<()> {
    let typed = |prefix| Type::from_suffix(name.strip_prefix(prefix)?);
    if let Some(ty) = typed(DIVISOR_PREFIX) {
        // An undefined divisor must have one value in both the test and the division.
        let frozen = |b: Value| emit!(f, ty, "freeze {b}");
        define_with(f, name, &[ty], |it| Some(divisor(f, frozen(it[0]))))
    } else if let Some(ty) = typed(QUOTIENT_PREFIX) {
        define_with(f, name, &[ty; 2], |it| Some(quotient(f, it[0], it[1])))
    } else if name.starts_with("ursa.") {
        standard::define(f, name)
    } else {
        opencl_c::define(f, name)
    }
}

/// A name whose signature makes no sense has no definition, since the writer checks all types.
fn define_with(
    f: &Writer,
    name: &str,
    parameters: &[Type],
    body: impl FnOnce(&[Value]) -> Option<Value>,
) -> Option<()> {
    let attributes = "alwaysinline convergent nounwind";
    f.define("linkonce_odr", name, parameters, attributes, |arguments| {
        let result = body(arguments);
        f.require(result.is_some());
        result.unwrap_or(Value::VOID)
    });
    f.is_sound().then_some(())
}

/// The globals that `text` mentions, but for LLVM's intrinsics, which its parser declares.
fn symbols(text: &str) -> impl Iterator<Item = &str> {
    let names = text
        .split('@')
        .skip(1)
        .filter_map(|rest| rest.split(['(', ',', ' ', '\n']).next());
    names.filter(|name| !name.starts_with("llvm."))
}
