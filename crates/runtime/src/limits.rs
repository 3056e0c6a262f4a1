//! The runtime's own limits. A device's are in its [`Description`](crate::Description).

pub use ursa_exec::limits::ALIGNMENT;

/// The largest alignment that an allocation may ask for.
pub const MAX_ALIGNMENT: usize = 1 << 30;
/// The most threads that `URSA_THREADS` may ask for.
pub const THREADS: usize = 4096;
