//! What a front end tells the linker about a module.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::info::KernelInfo;

/// What a unit defines and needs.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Interface {
    /// Their `local_bytes` is left to the link, which knows what else they call.
    pub kernels: Vec<KernelInfo>,
    /// The names of those that give way to another unit's.
    pub weak_kernels: Vec<String>,
    pub functions: Vec<Function>,
    pub variables: Vec<Variable>,
    pub imports: Vec<Import>,
}

/// What a unit or a program has, and Ursa cannot run: each name, with the cause.
#[derive(Clone, Debug, Default)]
pub struct Refusals {
    pub kernels: BTreeMap<String, String>,
    /// Functions and variables.
    pub exports: BTreeMap<String, String>,
}

/// Where a translation starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root {
    /// An index into the module's kernels. The translation defines `@ursa.kernel`.
    Kernel(usize),
    /// An index into the module's functions. The translation defines its symbol, with C's ABI.
    Function(usize),
}

/// The name under which other modules may use a function or variable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Export {
    pub name: String,
    pub linkage: Linkage,
}

/// What happens if other modules define a name too. The first of the greatest is exported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// Its name in IR: the export's name, if it has one. Its address is the external symbol
    /// [`ADDRESS_PREFIX`](crate::intrinsics::ADDRESS_PREFIX) followed by this.
    pub symbol: String,
    pub export: Option<Export>,
    /// Its name in the source, if it has no export and the module keeps that.
    pub debug_name: Option<String>,
    pub address_taken: bool,
    /// Equal to the signature of each import that it can satisfy.
    pub signature: String,
}

impl Function {
    /// Those whose symbols start so take nothing, and run in the order of their symbols once a
    /// device's copy of the variables is in place.
    pub const CONSTRUCTOR_PREFIX: &str = "ursa.construct.";
}

/// A function or variable that the module uses, and another must define.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Import {
    /// `name` is its linkage name, and its symbol in IR.
    Function { name: String, signature: String },
    /// `name` is its linkage name, and its symbol in IR.
    Variable { name: String, size: u64 },
}

/// A program-scope variable that the module defines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    #[serde(with = "serde_bytes")]
    pub initial: Vec<u8>,
    pub relocations: Vec<Relocation>,
    /// It never changes, so translations may hold a copy of its value.
    pub constant: bool,
}

/// Eight bytes of a variable, perhaps unaligned, that start as the address `symbol + addend`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relocation {
    pub offset: u64,
    /// A variable's symbol, an imported variable's name, or a function's address symbol.
    pub symbol: String,
    pub addend: i64,
}
