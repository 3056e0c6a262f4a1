//! The limits that the device reports and enforces.

pub use ursa_exec::limits::*;

/// The largest alignment that an allocation may ask for.
pub const MAX_ALIGNMENT: usize = 1 << 30;
/// The most threads that `URSA_THREADS` may ask for.
pub const THREADS: usize = 4096;
/// The width or height of a 1-D or 2-D image.
pub const IMAGE_2D_SIDE: usize = 1 << 15;
/// Each side of a 3-D image.
pub const IMAGE_3D_SIDE: usize = 1 << 11;
/// The layers of an image array.
pub const IMAGE_LAYERS: usize = 1 << 11;
/// The pixels of a 1-D image over a buffer.
pub const IMAGE_BUFFER_PIXELS: usize = 1 << 27;

/// The next four are only reported: the APIs want a figure, and nothing stops a kernel at it.
pub const PARAMETER_BYTES: usize = 4096;
/// Of each kind: readable images, writable images, samplers and constant buffers.
pub const ARGUMENTS_OF_A_KIND: u32 = 256;
pub const CONSTANT_BUFFER_BYTES: u64 = 1 << 24;
pub const PRINTF_BUFFER_BYTES: usize = 1 << 24;
