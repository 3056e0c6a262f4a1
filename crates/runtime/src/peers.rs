//! Which root devices have been given access to each other's memory.
//!
//! All memory is the host's, so only the check of a discrete GPU goes by this.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::os::settings::MOST_GPUS;
use crate::{Device, Error, Result};

/// For each root device, a bit for each other one that it may reach.
static ENABLED: [AtomicU64; MOST_GPUS] = [const { AtomicU64::new(0) }; _];

/// Lets `device` use `peer`'s memory, or ends that. Parts of one root device always may.
pub fn set_access(device: &Device, peer: &Device, is_enabled: bool) -> Result<()> {
    let [own, other] = [device, peer].map(|it| it.properties().number);
    if own == other {
        return Ok(());
    }
    let (bits, bit) = (&ENABLED[own], 1 << other);
    match is_enabled {
        true if bits.fetch_or(bit, Relaxed) & bit != 0 => {
            Err(Error::InvalidOperation("peer access is already enabled"))
        }
        false if bits.fetch_and(!bit, Relaxed) & bit == 0 => {
            Err(Error::InvalidOperation("peer access is not enabled"))
        }
        _ => Ok(()),
    }
}

/// By the numbers of the root devices.
pub fn has_access(device: usize, peer: usize) -> bool {
    device == peer || ENABLED[device].load(Relaxed) >> peer & 1 == 1
}
