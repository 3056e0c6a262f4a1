//! What Ursa asks of Linux, as a guest in another program's process.

mod clock;
mod cpus;
pub mod fault;
mod file;
pub mod float_mode;
pub mod fork;
mod generation;
mod isolate;
pub mod log;
pub mod machine;
mod mapping;
mod once;
pub mod recover;
pub mod settings;
pub mod sync;
pub mod thread;

/// Unlike a parking table, a futex keeps no state that `fork` could tear.
pub use atomic_wait as futex;
pub use clock::{now, thread_cpu_nanos};
pub use cpus::CpuSet;
pub use file::{check_file_size, memory_file};
pub use fork::without_fork;
pub use isolate::{check_room, isolated, large_stack};
pub use mapping::{Mapping, OutOfMemory, page_size};
pub use once::{LazyLock, OnceLock};
pub use sync::{Mutex, MutexGuard};
