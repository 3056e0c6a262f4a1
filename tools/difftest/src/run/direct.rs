//! Launches a kernel through the compiler's own interface, on the calling thread.

use super::child::briefly;
use super::pages::Fenced;
use std::cell::RefCell;
use std::ops::Range;
use ursa_exec::check::{Fault, Host, Inspector, Object};
use ursa_exec::limits::ALIGNMENT;
use ursa_exec::{ArgumentKind, Kernel, Launch, NdRange, Result};

/// So much of the scratch is filled with rubbish, which no kernel may depend on.
const SOILED_BYTES: usize = 16 << 10;

/// Stands in for the runtime when a kernel is built for checked mode.
#[derive(Default)]
pub struct Watcher {
    pub objects: Vec<Object>,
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
    let (info, mut rng) = (
        kernel.info(),
        fastrand::Rng::with_seed(range.global.iter().product()),
    );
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
    let launch = kernel.prepare(range, bytes, local_bytes, 1 << rng.u32(..4))?;

    let mut scratch = Fenced::zeroed(launch.scratch_bytes.next_multiple_of(ALIGNMENT));
    scratch.bytes()[..launch.scratch_bytes.min(SOILED_BYTES)].fill(0xcd);
    let mut cuts: Vec<u64> = (0..rng.u32(..4))
        .map(|_| rng.u64(..=launch.units))
        .chain([0, launch.units])
        .collect();
    cuts.sort_unstable();
    cuts.dedup();
    let mut pieces: Vec<_> = cuts.windows(2).collect();
    if !launch.may_wait {
        pieces.reverse();
    }
    for piece in pieces {
        // SAFETY: both blocks are aligned and of the size asked for, and the caller vouches for the rest.
        briefly(|| unsafe {
            kernel.run_checked(
                &launch,
                block.start(),
                scratch.start(),
                piece[0]..piece[1],
                watcher,
            )
        })?;
    }
    Ok(launch)
}
