//! The built-in functions of kernels, as scalar LLVM bitcode.
