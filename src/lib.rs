//! The C entry points of Ursa: each checks its arguments, converts them, calls the runtime and maps
//! the error to a result code.

mod boundary;
mod cl;
mod tool;
mod ur;

/// It lets a compilation fail when memory runs out. The host's allocations do not pass through it.
#[global_allocator]
static ALLOCATOR: ursa_os::recover::Allocator = ursa_os::recover::Allocator;
