//! The C entry points of Ursa: each checks its arguments, converts them, calls the runtime and maps
//! the error to a result code.

mod boundary;
mod cl;
mod tool;
mod ur;

/// It lets a compilation fail when memory runs out. The host's allocations do not pass through it.
#[global_allocator]
static ALLOCATOR: ursa_os::recover::Allocator = ursa_os::recover::Allocator;

// BLAKE3's C code for NEON calls this Rust function, which would otherwise be exported to the host.
#[cfg(target_arch = "aarch64")]
std::arch::global_asm!(".hidden blake3_compress_in_place_portable");
