//! The vector path: locks, variants, CPU levels, and the text that the vectoriser hands to LLVM.

mod jumps;
mod levels;
mod locks;
mod paths;
mod pointers;
mod text;
mod variants;
mod warps;
