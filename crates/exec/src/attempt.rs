//! Calls the compiler so that running out of memory is an error.
//!
//! A compilation that is stopped leaks what it held. So it is not tried again, by the runtime or
//! by the host, until the process has more room than it had then.

use ursa_ir::Result;
use ursa_os::fork::Shared;
use ursa_os::machine::address_space_left;
use ursa_os::recover::{Stopped, recoverable};

/// The jobs that have run out of memory, each with the address space that it started with.
static STARVED: Shared<Vec<(blake3::Hash, u64)>> = Shared::new(Vec::new());

/// `job` identifies the work. Runs inside `isolated`.
///
/// # Safety
/// As for [`recoverable`]. The compiler's entry points meet that, if they own the modules that they
/// are given.
pub unsafe fn attempt<T>(
    job: impl Fn() -> blake3::Hash,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let room = address_space_left();
    let limited = room.map(|room| (job(), room));
    if let Some((job, room)) = limited
        && (STARVED.lock().iter()).any(|&(known, had)| known == job && room <= had)
    {
        return Err(Stopped::OutOfMemory.into());
    }
    // SAFETY: as the caller promises.
    let outcome = unsafe { recoverable(work) };
    if let Err(Stopped::OutOfMemory) = outcome {
        STARVED.lock().extend(limited);
    }
    outcome?
}
