//! The most that the compiler and the executors can do. A [device](crate::device) may allow less.

/// Work-items in a work-group, in all and along any one dimension.
pub const WORK_GROUP_SIZE: u64 = 8192;
/// Work-items in one launch.
pub const GLOBAL_SIZE: u64 = 1 << 62;
/// Local memory of a work-group: its variables and its arguments together.
pub const LOCAL_BYTES: u64 = 1 << 20;
/// Private memory of all the work-items that one thread has under way at once.
pub const PRIVATE_BYTES: u64 = 1 << 30;
/// A kernel's argument block.
pub const ARGUMENT_BYTES: usize = 1 << 20;
/// One program-scope variable.
pub const GLOBAL_VARIABLE_BYTES: u64 = 1 << 30;
/// A constant variable that is copied into a kernel's IR, so that loads from it can fold.
pub const FOLDED_BYTES: u64 = 1 << 14;
/// A program's source, SPIR-V module or binary.
pub const PROGRAM_BYTES: usize = 1 << 28;
/// The sub-group size where neither a kernel nor a device gives one.
pub const DEFAULT_SUB_GROUP_SIZE: u32 = 16;
/// The alignment of argument blocks, scratch memory and local arguments.
pub const ALIGNMENT: usize = 128;
