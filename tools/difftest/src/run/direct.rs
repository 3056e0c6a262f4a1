//! Launches a kernel through the compiler's own interface, on the calling thread.

use super::child::briefly;
use super::pages::Fenced;
use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;
use ursa_exec::check::{Fault, Host, Inspector, Object, Turn, Written};
use ursa_exec::limits::ALIGNMENT;
use ursa_exec::{ArgumentKind, Kernel, Launch, NdRange, Result, Strategy, Tier};

/// So much of the scratch is filled with rubbish, which no kernel may depend on.
const SOILED_BYTES: usize = 16 << 10;

/// Stands in for the runtime when a kernel is built for checked mode.
#[derive(Default)]
pub struct Watcher {
    pub objects: Vec<Object>,
    /// For the objects that start unset.
    pub written: Vec<Arc<Written>>,
    pub turn: Option<Turn>,
    pub faults: RefCell<Vec<Fault>>,
    local_arguments: Vec<Range<u64>>,
    inspector: Inspector,
}

impl Host for Watcher {
    fn objects_at(&self, address: usize) -> Vec<Object> {
        self.objects
            .iter()
            .copied()
            .filter(|object| object.holds(address, 0))
            .collect()
    }

    fn written(&self, object: &Object) -> Option<Arc<Written>> {
        let mut all = self.written.iter();
        all.find(|it| it.range() == object.range()).cloned()
    }

    fn turn(&self) -> Option<Turn> {
        self.turn
    }

    fn local_arguments(&self) -> &[Range<u64>] {
        &self.local_arguments
    }

    fn inspector(&self) -> &Inspector {
        &self.inspector
    }

    fn report(&self, fault: &Fault) {
        self.faults.borrow_mut().push(fault.clone());
    }
}

/// Each of `args` is a scalar's bits, an address, or the size of a local argument.
///
/// The work is cut up at random, as threads might have taken it. The pieces run last to first, unless
/// the compiler says that one may wait for another.
///
/// # Safety
/// The kernel touches nothing through `args` but memory that is meant for it, or that faults.
pub unsafe fn launch(
    kernel: &Kernel,
    range: &NdRange,
    args: &[u64],
    watcher: &mut Watcher,
) -> Result<Launch> {
    let mut rng = fastrand::Rng::with_seed(range.global.iter().product());
    let (mut block, local_bytes) = pack(kernel, args, watcher);
    let block = &*block.bytes();
    let launch = kernel.prepare(range, block, local_bytes, 1 << rng.u32(..4))?;
    // SAFETY: the kernel is alive.
    let grain = unsafe { launch.grain(block) };
    let mut cuts: Vec<u64> = (0..rng.u32(..4))
        .map(|_| rng.u64(..=launch.units) / grain * grain)
        .chain([0, launch.units])
        .collect();
    cuts.sort_unstable();
    cuts.dedup();
    let mut pieces: Vec<_> = cuts.windows(2).collect();
    if !launch.may_wait {
        pieces.reverse();
    }
    for piece in pieces {
        // SAFETY: as the caller promises.
        unsafe { run(kernel, &launch, block, piece[0]..piece[1], watcher) }?;
    }
    Ok(launch)
}

/// As [`launch`], but in order, and in stages. The first runs the code that the launch starts on,
/// and each later one the strategy of the next of `ranks`, as soon as that can take over. Also says
/// how often the code changed.
///
/// # Safety
/// The same.
pub unsafe fn launch_switching(
    kernel: &Kernel,
    range: &NdRange,
    args: &[u64],
    ranks: &[usize],
    watcher: &mut Watcher,
) -> Result<(Launch, usize)> {
    let (mut block, local_bytes) = pack(kernel, args, watcher);
    let block = &*block.bytes();
    let launch = kernel.prepare(range, block, local_bytes, 2)?;
    let (mut start, mut used, stages) = (0, Vec::new(), ranks.len() as u64 + 1);
    for stage in 0..stages {
        let end = (launch.units * (stage + 1) / stages).max(start + 1);
        if stage > 0 && start < launch.units {
            // SAFETY: the kernel prepared the launch.
            unsafe { kernel.tune(&launch, block, ranks[stage as usize - 1]) }?;
        }
        while start < end.min(launch.units) {
            // SAFETY: the kernel is alive.
            let next = (start + 1).next_multiple_of(unsafe { launch.grain(block) });
            let units = start..next.min(launch.units);
            // SAFETY: as the caller promises.
            used.push(unsafe { run(kernel, &launch, block, units, watcher) }?);
            start = next;
        }
    }
    used.dedup();
    Ok((launch, used.len().saturating_sub(1)))
}

/// The argument block, and the local memory that the launch needs.
fn pack(kernel: &Kernel, args: &[u64], watcher: &mut Watcher) -> (Fenced, u64) {
    let info = kernel.info();
    assert_eq!(
        args.len(),
        info.args.len(),
        "the arguments of {}",
        info.name
    );
    let mut block = Fenced::zeroed(info.args_bytes.next_multiple_of(ALIGNMENT));
    let (bytes, mut local_bytes) = (block.bytes(), info.local_bytes);
    for (arg, &given) in info.args.iter().zip(args) {
        let mut bits = given;
        if arg.kind == ArgumentKind::Local {
            bits = local_bytes.next_multiple_of(ALIGNMENT as u64);
            local_bytes = bits + given;
            watcher.local_arguments.push(bits..local_bytes);
        }
        bytes[arg.offset..][..arg.size].copy_from_slice(&bits.to_le_bytes()[..arg.size]);
    }
    (block, local_bytes)
}

/// # Safety
/// As for [`launch`]. `kernel` prepared this one, and `block` is from [`pack`].
unsafe fn run(
    kernel: &Kernel,
    launch: &Launch,
    block: &[u8],
    units: Range<u64>,
    watcher: &Watcher,
) -> Result<Option<(Tier, Strategy)>> {
    // SAFETY: the kernel is alive.
    let batch = unsafe { launch.batch(block, units) }?;
    let mut scratch = Fenced::zeroed(batch.scratch_bytes.next_multiple_of(ALIGNMENT));
    scratch.bytes()[..batch.scratch_bytes.min(SOILED_BYTES)].fill(0xcd);
    // SAFETY: both blocks are aligned and of the size asked for, and the caller vouches for the rest.
    briefly(|| unsafe { batch.run_checked(kernel, scratch.start(), watcher) })?;
    Ok(batch.strategy())
}
