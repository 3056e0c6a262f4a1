//! The root devices and their sub-devices: finding, splitting and keeping them.

use std::mem::MaybeUninit;
use std::sync::Arc;

use ursa_os::OnceLock;
use ursa_runtime::{self as runtime, DeviceKind, Partition};

use super::arguments::{check_not_empty, enumerate, list, release, retain, write_optional};
use super::error::{Error, Result, ensure, entry, reject};
use super::platform::Platform;
use super::selector::{LEVELS, Selector};
use super::twin::Twin;
use super::types::*;
use crate::boundary::{self, Object, Ref, affinity, c_string};
use crate::cl;

pub(super) struct Device {
    pub inner: Arc<runtime::Device>,
    pub parent: Option<Ref<Device>>,
    pub twin: Twin<cl::Device>,
}

impl Device {
    fn new(inner: Arc<runtime::Device>, parent: Option<Ref<Self>>) -> Ref<Self> {
        let twin = Twin::default();
        Self {
            inner,
            parent,
            twin,
        }
        .insert()
    }

    /// Empty if a bad setting, which the runtime has reported, leaves Ursa without a device.
    fn roots() -> &'static [Ref<Self>] {
        static ROOTS: OnceLock<Vec<Ref<Device>>> = OnceLock::new();
        let roots = runtime::Device::roots().unwrap_or_default();
        ROOTS.get_or_init(|| roots.iter().map(|it| Self::new(it.clone(), None)).collect())
    }

    /// The handle of a device of the runtime's: one that exists, or else a new one.
    pub fn of(inner: &Arc<runtime::Device>) -> Ref<Self> {
        let is_it = |device: &Ref<Self>| Arc::ptr_eq(&device.inner, inner);
        let new = || Self::new(inner.clone(), inner.parent().map(|(it, _)| Self::of(it)));
        let root = Self::roots().iter().find(|it| is_it(it)).cloned();
        (root.or_else(|| Self::slab().live().find(is_it))).unwrap_or_else(new)
    }
}

fn split(device: &Ref<Device>, partition: Partition) -> Result<Vec<Ref<Device>>> {
    let parts = device.inner.partition(partition)?.into_iter();
    Ok(parts
        .map(|it| Device::new(it, Some(device.clone())))
        .collect())
}

/// The checks of both calls that list devices. Gives the root devices of the type asked for.
fn roots_of_type(
    platform: ur_platform_handle_t,
    kind: MaybeUninit<ur_device_type_t>,
    capacity: u32,
    devices: *mut ur_device_handle_t,
) -> Result<&'static [Ref<Device>]> {
    if capacity > 0 && devices.is_null() {
        return Err(Error::NullPointer("phDevices"));
    }
    Platform::get(platform)?;
    let kind = CEnum::decode(kind)?;
    let roots = Device::roots();
    let is_ours = |root: &Ref<Device>| kind == device_type(root.inner.description().kind);
    Ok(match kind {
        UR_DEVICE_TYPE_DEFAULT => &roots[..roots.len().min(1)],
        _ if kind == UR_DEVICE_TYPE_ALL || roots.iter().all(is_ours) => roots,
        _ => &[],
    })
}

pub(super) fn device_type(kind: DeviceKind) -> ur_device_type_t {
    match kind {
        DeviceKind::Cpu => UR_DEVICE_TYPE_CPU,
        DeviceKind::Gpu => UR_DEVICE_TYPE_GPU,
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urDeviceGet(
    hPlatform: ur_platform_handle_t,
    DeviceType: MaybeUninit<ur_device_type_t>,
    NumEntries: u32,
    phDevices: *mut ur_device_handle_t,
    pNumDevices: Option<&mut MaybeUninit<u32>>,
) -> ur_result_t {
    entry(|| {
        let roots = roots_of_type(hPlatform, DeviceType, NumEntries, phDevices)?;
        // SAFETY: the array has room for `NumEntries`.
        unsafe {
            enumerate(
                roots.iter().map(Ref::handle),
                NumEntries,
                phDevices,
                pNumDevices,
            )
        }
    })
}

/// As `urDeviceGet`, filtered by `ONEAPI_DEVICE_SELECTOR`, which is read at every call. Sub-device
/// `0.N` is the Nth compute unit, and must be released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urDeviceGetSelected(
    hPlatform: ur_platform_handle_t,
    DeviceType: MaybeUninit<ur_device_type_t>,
    NumEntries: u32,
    phDevices: *mut ur_device_handle_t,
    pNumDevices: Option<&mut MaybeUninit<u32>>,
) -> ur_result_t {
    entry(|| {
        let roots = roots_of_type(hPlatform, DeviceType, NumEntries, phDevices)?;
        let text = std::env::var_os("ONEAPI_DEVICE_SELECTOR").unwrap_or_default();
        let kind = roots.first().map(|root| root.inner.description().kind);
        let selector = Selector::parse(&text.to_string_lossy(), kind)?;
        let mut found = Vec::new();
        for (index, root) in roots.iter().enumerate() {
            select(&selector, root, &[index], &mut found)?;
        }
        let handles = found.into_iter().map(|device| match device.parent {
            Some(_) => device.publish(),
            None => device.handle(),
        });
        // SAFETY: the array has room for `NumEntries`.
        unsafe { enumerate(handles, NumEntries, phDevices, pNumDevices) }
    })
}

fn select(
    selector: &Selector,
    device: &Ref<Device>,
    path: &[usize],
    found: &mut Vec<Ref<Device>>,
) -> Result<()> {
    if selector.selects(path) {
        found.push(device.clone());
    }
    if path.len() < LEVELS && device.inner.properties().compute_units > 1 {
        for (index, part) in split(device, Partition::Equally(1))?.iter().enumerate() {
            select(selector, part, &[path, &[index]].concat(), found)?;
        }
    }
    Ok(())
}

/// The root device's count never changes.
#[unsafe(no_mangle)]
pub extern "C" fn urDeviceRetain(hDevice: ur_device_handle_t) -> ur_result_t {
    entry(|| match Device::get(hDevice)?.parent {
        Some(_) => retain::<Device>(hDevice),
        None => Ok(()),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urDeviceRelease(hDevice: ur_device_handle_t) -> ur_result_t {
    entry(|| match Device::get(hDevice)?.parent {
        Some(_) => release::<Device>(hDevice),
        None => Ok(()),
    })
}

/// Splits a device equally, by counts or by affinity domain. Each part runs its commands on its own
/// cores.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urDevicePartition(
    hDevice: ur_device_handle_t,
    pProperties: Option<&ur_device_partition_properties_t>,
    NumDevices: u32,
    phSubDevices: *mut ur_device_handle_t,
    pNumDevicesRet: Option<&mut MaybeUninit<u32>>,
) -> ur_result_t {
    entry(|| {
        let properties = required!(pProperties);
        let entries = required!(properties.pProperties);
        let device = Device::get(hDevice)?;
        // SAFETY: the array has `PropCount` entries.
        let entries = unsafe { boundary::array(entries, properties.PropCount) }.unwrap_or_default();
        let parts = split(&device, partition(entries)?)?;
        write_optional(pNumDevicesRet, parts.len() as u32);
        let handles = parts.into_iter().map(Ref::publish);
        // SAFETY: the array has room for `NumDevices`.
        unsafe { boundary::write_array(phSubDevices, NumDevices as usize, handles) };
        Ok(())
    })
}

fn partition(entries: &[ur_device_partition_property_t]) -> Result<Partition> {
    let cause = "a partition is one entry, or one count for each part";
    let malformed = || reject(UR_RESULT_ERROR_INVALID_VALUE, cause);
    let kind = CEnum::decode(entries.first().ok_or_else(malformed)?.r#type)?;
    if entries
        .iter()
        .any(|entry| CEnum::raw(entry.r#type) != kind.bits())
    {
        return Err(malformed());
    }
    // SAFETY: every member of the union is a `u32`.
    let counts: Vec<u32> = entries
        .iter()
        .map(|entry| unsafe { entry.value.count })
        .collect();
    match (kind, &counts[..]) {
        (UR_DEVICE_PARTITION_EQUALLY, &[each]) => Ok(Partition::Equally(each)),
        (UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, &[flag]) => Ok(affinity::partition(flag)?),
        (UR_DEVICE_PARTITION_EQUALLY | UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, _) => {
            Err(malformed())
        }
        (UR_DEVICE_PARTITION_BY_COUNTS, _) => Ok(Partition::ByCounts(counts)),
        _ => Err(Error::Unsupported("partitioning by slice")),
    }
}

/// The entries that would ask for `partition`.
pub(super) fn partition_entries(partition: &Partition) -> Vec<ur_device_partition_property_t> {
    let (kind, counts) = match *partition {
        Partition::Equally(each) => (UR_DEVICE_PARTITION_EQUALLY, &[each][..]),
        Partition::ByCounts(ref counts) => (UR_DEVICE_PARTITION_BY_COUNTS, &counts[..]),
        Partition::ByDomain(domain) => (
            UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN,
            &[affinity::flag(domain)][..],
        ),
    };
    let entry = |&count| ur_device_partition_property_t {
        r#type: MaybeUninit::new(kind),
        value: ur_device_partition_value_t { count },
    };
    counts.iter().map(entry).collect()
}

pub(super) fn partition_kinds(device: &runtime::Device) -> Vec<ur_device_partition_t> {
    let by_domain = device
        .domains()
        .map(|_| UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
    let always = [UR_DEVICE_PARTITION_EQUALLY, UR_DEVICE_PARTITION_BY_COUNTS];
    always.into_iter().chain(by_domain.take(1)).collect()
}

/// Picks the first image of 64-bit SPIR-V.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urDeviceSelectBinary(
    hDevice: ur_device_handle_t,
    pBinaries: *const ur_device_binary_t,
    NumBinaries: u32,
    pSelectedBinary: Option<&mut MaybeUninit<u32>>,
) -> ur_result_t {
    entry(|| {
        let (binaries, selected) = (required!(pBinaries), required!(pSelectedBinary));
        Device::get(hDevice)?;
        check_not_empty(NumBinaries as usize)?;
        // SAFETY: the array has `NumBinaries` entries.
        let binaries = unsafe { list(binaries, NumBinaries, "pBinaries") }?;
        // SAFETY: a target is null or a C string.
        let target = |binary: &ur_device_binary_t| unsafe { c_string(binary.pDeviceTargetSpec) };
        let index = binaries
            .iter()
            .position(|binary| target(binary).is_some_and(|it| it == "spir64"));
        let cause = "none of the images is SPIR-V: compile with -fsycl-targets=spir64";
        ensure(index.is_some(), UR_RESULT_ERROR_INVALID_BINARY, cause)?;
        selected.write(index.unwrap_or_default() as u32);
        Ok(())
    })
}

/// Both are the clock that events are timed by, in nanoseconds.
#[unsafe(no_mangle)]
pub extern "C" fn urDeviceGetGlobalTimestamps(
    hDevice: ur_device_handle_t,
    pDeviceTimestamp: Option<&mut MaybeUninit<u64>>,
    pHostTimestamp: Option<&mut MaybeUninit<u64>>,
) -> ur_result_t {
    entry(|| {
        Device::get(hDevice)?;
        let now = ursa_os::now();
        write_optional(pDeviceTimestamp, now);
        write_optional(pHostTimestamp, now);
        Ok(())
    })
}
