//! Allocations, views of them, and copies and fills. All are host memory, which kernels and the
//! host address alike.

pub mod allocation;
pub mod discrete;
pub mod leaks;
pub mod span;
mod streaming;
pub mod transfer;
pub mod usm_pool;
pub mod virtual_memory;
pub mod watched;

/// Whatever keeps some memory alive.
pub type Owner = std::sync::Arc<dyn Send + Sync>;
