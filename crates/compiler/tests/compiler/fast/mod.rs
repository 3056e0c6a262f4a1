//! The vector path: locks, variants, CPU levels, and the text that the vectoriser hands to LLVM.

mod levels;
mod locks;
mod paths;
mod text;
mod variants;
