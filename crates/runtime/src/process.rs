//! The runtime's process-wide state, and what becomes of it at `fork` and `exit`.

use std::sync::Arc;

use crate::memory::{allocation, block, virtual_memory};
use crate::os::thread::{CpuSet, nap};
use crate::os::{self, fork};
use crate::schedule::Pool;
use crate::sync::{Mutex, RawMutex};
use crate::{OnceLock, check, profile};

/// How long `exit` waits for running kernels to reach the end of a chunk.
const EXIT_PATIENCE_NANOS: u64 = 500_000_000;
/// A process that still lives after this long may be waiting for them in a way that we cannot see.
const EXIT_PAUSE_NANOS: u64 = 3_000_000_000;
const EXIT_POLL_NANOS: u64 = 100_000;

static POOLS: Mutex<Vec<Arc<Pool>>> = Mutex::new(Vec::new());

/// The one pool of this process with these seats and CPUs.
pub fn pool(seats: usize, cpus: &[usize], admits_callers: bool) -> Arc<Pool> {
    static AT_EXIT: OnceLock<()> = OnceLock::new();
    let cpus = CpuSet::for_threads(cpus);
    let mut pools = POOLS.lock();
    // Registered this late so that it runs early, before the host frees what kernels use.
    // SAFETY: the handler lives as long as the process, since the library is never unloaded.
    AT_EXIT.get_or_init(|| _ = unsafe { libc::atexit(at_exit) });
    let wanted = (seats, &cpus, admits_callers);
    if let Some(pool) = pools
        .iter()
        .find(|it| (it.seats, &*it.cpus, it.admits_callers) == wanted)
    {
        return pool.clone();
    }
    let pool = Pool::new(seats, cpus, admits_callers);
    pools.push(pool.clone());
    pool
}

/// Stops kernels that nobody waits for, as the memory that they use is about to be freed.
extern "C" fn at_exit() {
    let (mut pools, now) = (POOLS.lock().clone(), os::now());
    pools.retain(|pool| pool.pause(now + EXIT_PAUSE_NANOS));
    while pools.iter().any(|pool| pool.is_in_chunk()) && os::now() < now + EXIT_PATIENCE_NANOS {
        nap(EXIT_POLL_NANOS);
    }
}

/// Runs among the libraries' destructors, which come after the host's exit handlers. A handler
/// that is registered now runs after all of both, so it sees the kernels that they launch.
#[used]
#[unsafe(link_section = ".fini_array")]
static ON_UNLOAD: extern "C" fn() = report_last;

extern "C" fn report_last() {
    extern "C" fn report() {
        profile::report();
        check::conclude();
    }
    // SAFETY: the handler lives as long as the process, since the library is never unloaded.
    unsafe { libc::atexit(report) };
}

/// Done as the library is loaded, since a `fork` that has begun ignores new handlers.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = watch_forks;

extern "C" fn watch_forks() {
    // SAFETY: the handlers live as long as the process, since the library is never unloaded.
    unsafe { libc::pthread_atfork(Some(before_fork), Some(after_fork), Some(in_child)) };
    // Second, so that a `fork` holds no table while it waits for a compilation.
    ursa_os::watch_forks();
}

static OTHER_TABLES: Mutex<Vec<&'static RawMutex>> = Mutex::new(Vec::new());

/// Has every `fork` hold this lock, so that the child finds the table whole. Its holder must not
/// wait for another such table, nor call [`without_fork`](crate::without_fork).
pub fn hold_at_fork<T>(table: &'static Mutex<T>) {
    // SAFETY: only the fork handlers use it, and they unlock just what they locked.
    let table = unsafe { table.raw() };
    let mut tables = OTHER_TABLES.lock();
    if !tables.iter().any(|known| std::ptr::eq(*known, table)) {
        tables.push(table);
    }
}

/// The locks of the tables that a child goes on using, so they must not be caught mid-change.
/// No thread holds two of them.
fn shared_tables() -> [&'static RawMutex; 7] {
    // SAFETY: only the fork handlers use these, and they unlock just what they locked.
    unsafe {
        [
            POOLS.raw(),
            allocation::TABLE.raw(),
            block::CACHE.raw(),
            virtual_memory::SPACE.raw(),
            profile::RECORDS.raw(),
            check::OBJECTS.raw(),
            check::FINDINGS.raw(),
        ]
    }
}

extern "C" fn before_fork() {
    let others = OTHER_TABLES.lock();
    let tables = others.iter().copied().chain(shared_tables());
    tables.for_each(lock_api::RawMutex::lock);
    std::mem::forget(others);
}

extern "C" fn after_fork() {
    // SAFETY: `before_fork` locked all these on this thread, and forgot the guard.
    unsafe {
        let others = OTHER_TABLES.make_guard_unchecked();
        for table in others.iter().copied().chain(shared_tables()) {
            lock_api::RawMutex::unlock(table);
        }
    }
}

extern "C" fn in_child() {
    fork::begin_generation();
    after_fork();
    // Their threads are gone, perhaps from the middle of a change.
    std::mem::forget(std::mem::take(&mut *POOLS.lock()));
    *profile::RECORDS.lock() = None;
    check::FINDINGS.lock().clear();
}
