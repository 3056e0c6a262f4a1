//! What both C APIs need at their edge: validated handles, a panic guard, the calling thread's
//! last error, and checked access to the caller's memory.

pub mod affinity;
mod guard;
mod handle;
pub mod identity;
mod info;
mod pointers;
mod range;
mod storage;

pub use guard::{Failure, Function, Panic, guard, last_cause, last_error};
pub(crate) use handle::object;
pub use handle::{BadHandle, Object, Ref, Slab};
pub use info::{Info, ShortBuffer};
pub use pointers::{Opaque, array, c_string, write_array};
pub use range::{read_range, read_sizes};
pub use storage::Storage;
