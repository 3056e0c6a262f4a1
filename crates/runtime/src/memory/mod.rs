//! Memory objects. All of them are host memory, which kernels and the host address alike.

pub mod allocation;
pub mod block;
pub mod buffer;
mod heap;
pub mod image;
mod quarantine;
pub mod reclaim;
pub mod scratch;
pub mod span;
mod streaming;
pub mod transfer;
pub mod usm_pool;
pub mod virtual_memory;

/// An address that threads may share. Whoever holds one also keeps its memory alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(pub *mut u8);

// SAFETY: it is only a number; each use of the memory behind it is justified where it happens.
unsafe impl Send for Address {}
// SAFETY: as above.
unsafe impl Sync for Address {}

/// Whatever keeps some memory alive.
pub type Owner = std::sync::Arc<dyn Send + Sync>;
