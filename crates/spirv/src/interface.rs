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
    /// Turns each source line's start into a call: see [`LINE_PREFIX`](crate::intrinsics::LINE_PREFIX).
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

/// Where a translation starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// An index into the module's kernels. The translation defines `@ursa.kernel`.
    Kernel(usize),
    /// An index into the module's functions. The translation defines its symbol, with C's ABI.
    Function(usize),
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

/// The name under which other modules may use a function or variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub name: String,
    pub linkage: Linkage,
}

/// What happens if other modules define a name too. The first of the greatest is exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Linkage {
    /// It gives way to the exported one, in its own module too.
    Weak,
    /// It is like the others of its kind, and gives way to a strong one.
    LinkOnce,
    /// Its own module goes on using it.
    Inline,
    /// There is at most one.
    Strong,
}

/// A function that is exported, or whose address is taken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// Its name in IR: the export's name, if it has one. Its address is the external symbol
    /// [`ADDRESS_PREFIX`](crate::intrinsics::ADDRESS_PREFIX) followed by this.
    pub symbol: String,
    pub export: Option<Export>,
    pub address_taken: bool,
    /// Equal to the signature of each import that it can satisfy.
    pub signature: String,
}

/// A function or variable that the module uses, and another must define.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Import {
    /// `name` is its linkage name, and its symbol in IR.
    Function { name: String, signature: String },
    /// `name` is its linkage name, and its symbol in IR.
    Variable { name: String, size: u64 },
}

/// A program-scope variable that the module defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The external symbol that translations use for it: the export's name, if it has one.
    pub symbol: String,
    pub export: Option<Export>,
    /// The name by which the host reads and writes it.
    pub host_access_name: Option<String>,
    /// Its name in the source, where the module keeps that.
    pub debug_name: Option<String>,
    pub size: u64,
    pub align: u64,
    /// Its first bytes; the rest are zero.
    pub initial: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// It never changes, so translations may hold a copy of its value.
    pub constant: bool,
}

/// Eight bytes of a variable, perhaps unaligned, that start as the address `symbol + addend`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    /// A variable's symbol, an imported variable's name, or a function's address symbol.
    pub symbol: String,
    pub addend: i64,
}
