//! The compiler's tests. They share one binary, since each binary has to link LLVM.

mod builtins;
mod harness;
mod opencl_c;
