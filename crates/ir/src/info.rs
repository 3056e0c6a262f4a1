//! What a kernel needs from its caller.

use serde::{Deserialize, Serialize};

use crate::limits;

/// A kernel's signature and requirements, known at build.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelInfo {
    pub name: String,
    pub args: Vec<Argument>,
    /// The size of the argument block, which is aligned to [`ALIGNMENT`](crate::limits::ALIGNMENT).
    pub args_bytes: usize,
    /// The local memory that the kernel's variables take. Local arguments are placed after it.
    pub local_bytes: u64,
    pub required_local_size: Option<[u64; 3]>,
    /// The most work-items that a group may have.
    pub max_group_size: u64,
    /// The size of every sub-group but a group's last.
    pub sub_group_size: u32,
    pub required_sub_group_size: Option<u32>,
    /// Whether each item must be a sub-group by itself, whatever sizes the device lists.
    pub has_lone_items: bool,
    /// The kernel's attributes as OpenCL C spells them, separated by spaces.
    pub attributes: String,
}

impl KernelInfo {
    /// A kernel that has no arguments yet, and that requires no size of work-group.
    pub fn new(name: String, required_sub_group_size: Option<u32>, attributes: String) -> Self {
        Self {
            name,
            max_group_size: limits::WORK_GROUP_SIZE,
            sub_group_size: required_sub_group_size.unwrap_or(limits::DEFAULT_SUB_GROUP_SIZE),
            required_sub_group_size,
            attributes,
            ..Self::default()
        }
    }
}

/// One argument, and its place in the argument block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Argument {
    pub kind: ArgumentKind,
    pub offset: usize,
    pub size: usize,
    /// How the source declared it, where the program says.
    pub declaration: Option<Declaration>,
}

/// What the argument block holds for an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ArgumentKind {
    /// The value itself: a scalar, a vector or a struct.
    Value,
    /// The 8-byte address of global or generic memory.
    Global,
    /// The 8-byte address of constant memory.
    Constant,
    /// An 8-byte offset into the group's local memory.
    Local,
    /// The image's descriptor, of [`IMAGE_BYTES`](crate::IMAGE_BYTES).
    Image(Access),
    /// A sampler's bits.
    Sampler,
}

/// What a kernel may do with an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// An argument as the source wrote it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declaration {
    pub name: String,
    pub type_name: String,
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}
