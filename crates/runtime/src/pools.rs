//! The process's pools of threads, and what becomes of them at `fork` and `exit`.

use std::sync::Arc;

use crate::os::fork::Shared;
use crate::os::machine::TOPOLOGY;
use crate::os::thread::nap;
use crate::os::{self, CpuSet, OnceLock};
use crate::schedule::Pool;

/// How long `exit` waits for running kernels to reach the end of a batch.
const EXIT_PATIENCE_NANOS: u64 = 500_000_000;
/// A process that still lives after this long may be waiting for them in a way that we cannot see.
const EXIT_PAUSE_NANOS: u64 = 3_000_000_000;
const EXIT_POLL_NANOS: u64 = 100_000;

/// The number of a root device, and some of its CPUs.
type Owner = (usize, CpuSet);

static POOLS: Shared<Vec<(Owner, Arc<Pool>)>> = Shared::with_reset(Vec::new(), || {
    // Their threads are gone, perhaps from the middle of a change.
    std::mem::forget(std::mem::take(&mut *POOLS.lock()));
});

/// The one pool of a root device with these slots and CPUs. Each has its own, as a kernel on one
/// may wait for a kernel on another.
pub fn get(root: usize, slots: usize, cpus: &[usize], admits_callers: bool) -> Arc<Pool> {
    static AT_EXIT: OnceLock<()> = OnceLock::new();
    let owner = (root, CpuSet::for_threads(cpus));
    let mut pools = POOLS.lock();
    // Registered this late so that it runs early, before the host frees what kernels use.
    // SAFETY: the handler lives as long as the process, since the library is never unloaded.
    AT_EXIT.get_or_init(|| _ = unsafe { libc::atexit(at_exit) });
    let wanted = (slots, &owner, admits_callers);
    if let Some((_, pool)) = pools
        .iter()
        .find(|(owner, it)| (it.slots, owner, it.admits_callers) == wanted)
    {
        return pool.clone();
    }
    let nodes = TOPOLOGY.place_threads(slots, &owner.1.cpus(), CpuSet::this_cpu());
    let nodes = nodes.iter().map(|it| (it.threads, CpuSet::of(&it.cpus)));
    let pool = Pool::new(nodes.collect(), admits_callers);
    pools.push((owner, pool.clone()));
    pool
}

/// Stops kernels that nobody waits for, as the memory that they use is about to be freed.
extern "C" fn at_exit() {
    let mut pools: Vec<_> = POOLS.lock().iter().map(|(_, pool)| pool.clone()).collect();
    let now = os::now();
    pools.retain(|pool| pool.pause(now + EXIT_PAUSE_NANOS));
    while pools.iter().any(|pool| pool.is_in_batch()) && os::now() < now + EXIT_PATIENCE_NANOS {
        nap(EXIT_POLL_NANOS);
    }
}
