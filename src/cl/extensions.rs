//! What the device says for the extensions of the host's API.

use opencl_sys::*;
use ursa_runtime as runtime;

use super::error::Result;
use super::{Device, Info, queue};
use crate::boundary::identity;

/// `None` if the query is of none of them.
pub fn query(device: &Device, name: cl_device_info, info: &Info) -> Option<Result> {
    let device = &*device.inner;
    shared_memory(device, name, info)
        .or_else(|| identifiers(device, name, info))
        .or_else(|| attributes(device, name, info))
        .or_else(|| command_buffers(name, info))
}

fn shared_memory(device: &runtime::Device, name: cl_device_info, info: &Info) -> Option<Result> {
    const EVERY_ACCESS: cl_device_unified_shared_memory_capabilities_intel =
        CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL
            | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL
            | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL
            | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
    Some(match name {
        CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL
        | CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL => info.value(EVERY_ACCESS),
        CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL => {
            info.value(u64::from(device.properties().reaches_host_memory) * EVERY_ACCESS)
        }
        _ => return None,
    })
}

fn identifiers(device: &runtime::Device, name: cl_device_info, info: &Info) -> Option<Result> {
    Some(match name {
        CL_DEVICE_UUID_KHR => info.value(device.properties().uuid),
        CL_DRIVER_UUID_KHR => {
            let text = [identity::NAME, identity::RELEASE].join(" ");
            info.value::<[u8; CL_UUID_SIZE_KHR]>(std::array::from_fn(|index| {
                text.as_bytes().get(index).copied().unwrap_or(0)
            }))
        }
        // Only Windows has these.
        CL_DEVICE_LUID_VALID_KHR => info.value(CL_FALSE),
        CL_DEVICE_LUID_KHR => info.value([0_u8; CL_LUID_SIZE_KHR]),
        CL_DEVICE_NODE_MASK_KHR => info.value::<cl_uint>(0),
        _ => return None,
    })
}

/// A slice is a compute unit, as the number of slices alone may differ in a sub-device.
fn attributes(device: &runtime::Device, name: cl_device_info, info: &Info) -> Option<Result> {
    Some(match name {
        CL_DEVICE_NUM_SLICES_INTEL => info.value(device.properties().compute_units),
        CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL
        | CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL
        | CL_DEVICE_NUM_THREADS_PER_EU_INTEL => info.value::<cl_uint>(1),
        CL_DEVICE_ID_INTEL => info.value(model_id(device)),
        // Clients take any other values to name one of Intel's GPUs, and its instructions.
        CL_DEVICE_IP_VERSION_INTEL => info.value::<cl_version>(0),
        CL_DEVICE_FEATURE_CAPABILITIES_INTEL => {
            info.value::<cl_device_feature_capabilities_intel>(0)
        }
        _ => return None,
    })
}

/// The low half, where a GPU has its PCI id, is 0.
fn model_id(device: &runtime::Device) -> cl_uint {
    let [first, second, ..] = device.properties().uuid;
    match device.parent() {
        Some((parent, _)) => model_id(parent),
        None => cl_uint::from_be_bytes([first, second, 0, 0]),
    }
}

fn command_buffers(name: cl_device_info, info: &Info) -> Option<Result> {
    Some(info.value(match name {
        CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR => CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR,
        CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR => queue::HOST_PROPERTIES,
        CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR => 0,
        _ => return None,
    }))
}
