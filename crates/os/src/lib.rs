//! What Ursa asks of Linux, as a guest in another program's process.

mod file_size;
mod fork;
mod isolate;
mod mapping;
pub mod stderr;
mod threads;

pub use file_size::check_file_size;
pub use fork::{watch_forks, without_fork};
pub use isolate::{check_room, isolated, large_stack};
pub use mapping::{Mapping, OutOfMemory, page_size};
pub use stderr::print;
pub use threads::{on_threads, with_signals_blocked};
