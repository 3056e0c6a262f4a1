//! The devices, their sub-devices and their clock.

use std::iter::once;
use std::sync::Arc;

use opencl_sys::*;
use ursa_os::OnceLock;
use ursa_os::settings::MOST_GPUS;
use ursa_runtime::{self as runtime, DeviceKind, Partition};

use super::Platform;
use super::error::{Error, Result, require, status, store};
use super::lists::give_all;
use crate::boundary::{Object, Ref, affinity};

pub struct Device {
    pub inner: Arc<runtime::Device>,
    pub parent: Option<Ref<Device>>,
}

impl Device {
    /// The handle of a device of the runtime's: one that exists, or else a new one.
    pub fn of(inner: &Arc<runtime::Device>) -> Ref<Self> {
        static ROOTS: [OnceLock<Ref<Device>>; MOST_GPUS] = [const { OnceLock::new() }; _];
        let new = |parent| {
            Self {
                inner: inner.clone(),
                parent,
            }
            .insert()
        };
        let Some((parent, _)) = inner.parent() else {
            let root = &ROOTS[inner.properties().number];
            return root.get_or_init(|| new(None)).clone();
        };
        let found = Self::slab()
            .live()
            .find(|device| Arc::ptr_eq(&device.inner, inner));
        found.unwrap_or_else(|| new(Some(Self::of(parent))))
    }

    pub(super) fn of_type(types: cl_device_type) -> Result<Vec<Ref<Self>>> {
        const KNOWN: cl_device_type = CL_DEVICE_TYPE_DEFAULT
            | CL_DEVICE_TYPE_CPU
            | CL_DEVICE_TYPE_GPU
            | CL_DEVICE_TYPE_ACCELERATOR
            | CL_DEVICE_TYPE_CUSTOM;
        let is_known = types == CL_DEVICE_TYPE_ALL || (types != 0 && types & !KNOWN == 0);
        require(
            is_known,
            CL_INVALID_DEVICE_TYPE,
            "device_type is not a set of device types",
        )?;
        let mut roots: Vec<_> = runtime::Device::roots()?.iter().map(Self::of).collect();
        let (ours, otherwise) = roots[0].kind();
        require(
            types & (CL_DEVICE_TYPE_DEFAULT | ours) != 0,
            CL_DEVICE_NOT_FOUND,
            otherwise,
        )?;
        if types & ours == 0 {
            roots.truncate(1);
        }
        Ok(roots)
    }

    /// Its type, and what to tell a caller that wants another.
    pub(super) fn kind(&self) -> (cl_device_type, &'static str) {
        match self.inner.description().kind {
            DeviceKind::Cpu => (
                CL_DEVICE_TYPE_CPU,
                "Ursa's device is a CPU, unless `ursa run --gpu` makes it a GPU",
            ),
            DeviceKind::Gpu => (CL_DEVICE_TYPE_GPU, "under `--gpu` Ursa has only GPUs"),
        }
    }

    /// The devices behind `handles`, without repeats.
    pub(super) fn distinct(handles: &[cl_device_id]) -> Result<Vec<Ref<Self>>> {
        let is_first = |&(index, handle): &(usize, _)| !handles[..index].contains(handle);
        let handles = handles.iter().enumerate().filter(is_first);
        handles.map(|(_, &handle)| Ok(Self::get(handle)?)).collect()
    }

    fn partition(&self, partition: Partition) -> Result<Vec<Arc<runtime::Device>>> {
        if let Partition::Equally(each) = partition {
            let units = self.inner.properties().compute_units;
            let too_many = "a part would have more compute units than the device";
            require(each <= units, CL_INVALID_DEVICE_PARTITION_COUNT, too_many)?;
            require(
                each < units,
                CL_DEVICE_PARTITION_FAILED,
                "the only part would be the whole device",
            )?;
        }
        Ok(self.inner.partition(partition)?)
    }

    /// The property list that this device was cut from its parent with.
    pub(super) fn partition_type(&self) -> Vec<cl_device_partition_property> {
        match self.inner.parent() {
            None => vec![0],
            Some((_, &Partition::Equally(units))) => {
                vec![CL_DEVICE_PARTITION_EQUALLY, units as _, 0]
            }
            Some((_, Partition::ByCounts(counts))) => once(CL_DEVICE_PARTITION_BY_COUNTS)
                .chain(counts.iter().map(|&count| count as _))
                .chain([CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0])
                .collect(),
            Some((_, &Partition::ByDomain(domain))) => {
                let flag = affinity::flag(domain) as _;
                vec![CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, flag, 0]
            }
        }
    }

    pub(super) fn partition_kinds(&self) -> Vec<cl_device_partition_property> {
        let by_domain = self
            .inner
            .domains()
            .map(|_| CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
        let always = [CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS];
        always.into_iter().chain(by_domain.take(1)).collect()
    }
}

pub unsafe extern "C" fn clGetDeviceIDs(
    platform: cl_platform_id,
    types: cl_device_type,
    capacity: cl_uint,
    devices: *mut cl_device_id,
    count: *mut cl_uint,
) -> cl_int {
    status(|| {
        Platform::check(platform)?;
        let is_wanted = if devices.is_null() {
            !count.is_null()
        } else {
            capacity > 0
        };
        require(
            is_wanted,
            CL_INVALID_VALUE,
            "there is room for neither a device nor their count",
        )?;
        // SAFETY: the caller's promise.
        unsafe {
            store(count, 0);
            give_all(
                Device::of_type(types)?.iter().map(Ref::handle),
                capacity,
                devices,
                count,
            )
        }
    })
}

pub extern "C" fn clRetainDevice(device: cl_device_id) -> cl_int {
    status(|| match Device::get(device)?.parent {
        Some(_) => Ok(Device::retain(device)?),
        None => Ok(()),
    })
}

pub extern "C" fn clReleaseDevice(device: cl_device_id) -> cl_int {
    status(|| match Device::get(device)?.parent {
        Some(_) => Ok(Device::release(device).map(drop)?),
        None => Ok(()),
    })
}

pub unsafe extern "C" fn clCreateSubDevices(
    device: cl_device_id,
    properties: *const cl_device_partition_property,
    capacity: cl_uint,
    devices: *mut cl_device_id,
    count: *mut cl_uint,
) -> cl_int {
    status(|| {
        let whole = Device::get(device)?;
        // SAFETY: the caller's promise.
        let parts = whole.partition(unsafe { read_partition(properties) }?)?;
        let publish = |inner| {
            Device {
                inner,
                parent: Some(whole.clone()),
            }
            .into_handle()
        };
        // SAFETY: the caller's promise.
        unsafe { give_all(parts.into_iter().map(publish), capacity, devices, count) }
    })
}

/// # Safety
/// `list` is null, or ends as its first entry requires.
unsafe fn read_partition(list: *const cl_device_partition_property) -> Result<Partition> {
    require(!list.is_null(), CL_INVALID_VALUE, "properties is null")?;
    // SAFETY: no entry is read past the one that ends the list.
    let entry = |index| unsafe { list.add(index).read() };
    // The runtime refuses a count that is too large, so a negative one becomes that.
    let units = |entry| u32::try_from(entry).unwrap_or(u32::MAX);
    match entry(0) {
        CL_DEVICE_PARTITION_EQUALLY => Ok(Partition::Equally(units(entry(1)))),
        CL_DEVICE_PARTITION_BY_COUNTS => {
            let is_count = |&entry: &_| entry != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END;
            Ok(Partition::ByCounts(
                (1..).map(entry).take_while(is_count).map(units).collect(),
            ))
        }
        CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN => Ok(affinity::partition(units(entry(1)))?),
        other => Err(Error::invalid_value(format!(
            "a device is partitioned equally, by counts or by affinity domain, not by {other:#x}"
        ))),
    }
}

pub unsafe extern "C" fn clGetDeviceAndHostTimer(
    device: cl_device_id,
    device_time: *mut cl_ulong,
    host_time: *mut cl_ulong,
) -> cl_int {
    // SAFETY: the caller's promise.
    status(|| unsafe { read_clock(device, &[device_time, host_time]) })
}

pub unsafe extern "C" fn clGetHostTimer(device: cl_device_id, host_time: *mut cl_ulong) -> cl_int {
    // SAFETY: the caller's promise.
    status(|| unsafe { read_clock(device, &[host_time]) })
}

/// The device and the host share one clock.
///
/// # Safety
/// Each of `targets` is null or writable.
unsafe fn read_clock(device: cl_device_id, targets: &[*mut cl_ulong]) -> Result {
    Device::get(device)?;
    let now = ursa_os::now();
    for &target in targets {
        // SAFETY: the caller's promise.
        *unsafe { target.as_mut() }.ok_or_else(|| Error::null("a timestamp"))? = now;
    }
    Ok(())
}
