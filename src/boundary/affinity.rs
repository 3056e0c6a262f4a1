//! Affinity domains, to which both APIs give the same bits.

use ursa_os::machine::Domain;
use ursa_runtime::{Device, Error, Partition, Result};

/// `None` is the next domain by which a device can be partitioned.
pub fn flag(domain: Option<Domain>) -> u32 {
    match domain {
        Some(Domain::Numa) => 1 << 0,
        Some(Domain::L4) => 1 << 1,
        Some(Domain::L3) => 1 << 2,
        Some(Domain::L2) => 1 << 3,
        Some(Domain::L1) => 1 << 4,
        None => 1 << 5,
    }
}

/// Those by which `device` can be partitioned.
pub fn flags(device: &Device) -> u32 {
    let add = |flags, domain| flags | flag(Some(domain)) | flag(None);
    device.domains().fold(0, add)
}

pub fn partition(bits: u32) -> Result<Partition> {
    let mut choices = Domain::ALL.map(Some).into_iter().chain([None]);
    let unknown = || Error::InvalidValue(format!("{bits:#x} is not one affinity domain"));
    let domain = choices.find(|&domain| flag(domain) == bits);
    domain.map(Partition::ByDomain).ok_or_else(unknown)
}
