//! The compiler's tests. They share one binary, since each binary has to link LLVM.

mod builtins;
mod cache;
mod crashes;
mod debugging;
mod dialects;
mod executor;
mod fast;
mod guest;
mod harness;
mod limits;
mod linkage;
mod memory;
mod mutation;
mod opencl_c;
mod programs;
mod spirv;
mod undefined;

#[global_allocator]
static ALLOCATOR: ursa_os::recover::Allocator = ursa_os::recover::Allocator;
