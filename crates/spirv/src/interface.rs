//! What a caller tells the front end, and what it learns about a module.

use std::collections::BTreeMap;

/// How a module is to be specialised and translated.
#[derive(Clone, Debug)]
pub struct Options {
    /// Little-endian values of specialisation constants, by `SpecId`. Unknown ids are ignored.
    pub spec_values: BTreeMap<u32, Vec<u8>>,
    pub math: MathOptions,
    /// The target fuses multiply-adds in hardware. Without it nothing is contracted.
    pub has_fma: bool,
    /// Turns each source line's start into a call: see [`LINE_PREFIX`](ursa_ir::intrinsics::LINE_PREFIX).
    pub mark_lines: bool,
    /// Tells the symbols of this module's unnamed things from those of modules linked with it.
    pub unit: usize,
    /// Whether the built-in library defines an `ursa.ocl.*` function.
    pub library_defines: fn(&str) -> bool,
    /// Runs some work on at most so many threads at once, and waits for them.
    pub on_threads: fn(usize, &(dyn Fn() + Sync)),
}

impl Options {
    /// Options that grant nothing and specialise nothing.
    pub fn new(library_defines: fn(&str) -> bool) -> Self {
        Self {
            spec_values: BTreeMap::new(),
            math: MathOptions::default(),
            has_fma: false,
            mark_lines: false,
            unit: 0,
            library_defines,
            on_threads: |_, work| work(),
        }
    }
}

/// What the `-cl-*` options grant to every floating-point instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MathOptions {
    /// `-cl-mad-enable`.
    pub mad: bool,
    /// `-cl-no-signed-zeros`.
    pub no_signed_zeros: bool,
    /// `-cl-finite-math-only`, or `-cl-fast-relaxed-math`.
    pub finite_only: bool,
    /// `-cl-unsafe-math-optimizations`, or `-cl-fast-relaxed-math`. Implies the first two.
    pub unsafe_math: bool,
}

/// A constant whose value may be set before the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpecConstant {
    pub id: u32,
    /// Bytes in its value; 1 for a boolean.
    pub size: usize,
}

/// An entry point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    pub name: String,
    pub arguments: Vec<Argument>,
    /// Bytes in the block that holds the arguments.
    pub argument_bytes: u64,
    pub required_group_size: Option<[u32; 3]>,
    pub group_size_hint: Option<[u32; 3]>,
    pub max_group_size: Option<[u32; 3]>,
    pub required_sub_group_size: Option<u32>,
    pub required_sub_groups: Option<u32>,
    /// The attributes as OpenCL C spells them, separated by spaces.
    pub attributes: String,
}

/// A kernel's parameter, and its place in the argument block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub name: Option<String>,
    pub kind: ArgumentKind,
    pub offset: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgumentKind {
    /// A scalar, vector or struct, in place.
    Value,
    /// The address of global memory.
    Global,
    /// The address of constant memory.
    Constant,
    /// A 64-bit offset from the start of local memory.
    Local,
    /// The address of an image's descriptor.
    Image(ImageKind, ImageAccess),
    /// 32 bits, as OpenCL C encodes a sampler.
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageKind {
    Buffer,
    D1,
    D1Array,
    D2,
    D2Array,
    D3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageAccess {
    Read,
    Write,
    ReadWrite,
}
