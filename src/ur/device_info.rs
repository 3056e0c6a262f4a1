//! What a device says about itself.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use ursa_runtime::{Description, DeviceKind, DeviceProperties, limits};

use super::arguments::Answer;
use super::device::{Device, device_type, partition_entries, partition_kinds};
use super::error::{Error, Result, entry};
use super::platform::PLATFORM;
use super::queue::HOST_QUEUE_FLAGS;
use super::types::*;
use crate::boundary::{Object, Ref, affinity, identity};

const FLOAT_CONFIG: u32 = UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST as u32
    | UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO as u32
    | UR_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF as u32
    | UR_DEVICE_FP_CAPABILITY_FLAG_INF_NAN as u32
    | UR_DEVICE_FP_CAPABILITY_FLAG_DENORM as u32
    | UR_DEVICE_FP_CAPABILITY_FLAG_FMA as u32;

/// The answer to a query. Each variant is one of the API's types.
enum Value<'a> {
    Bool(bool),
    U32(u32),
    U64(u64),
    Size(usize),
    /// The same size for each of the three dimensions.
    Sizes(usize),
    Text(&'a str),
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urDeviceGetInfo(
    hDevice: ur_device_handle_t,
    propName: MaybeUninit<ur_device_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let device = Device::get(hDevice)?;
        let query = CEnum::decode(propName)?;
        let description = device.inner.description();
        let value = of_machine(device.inner.properties(), query)
            .or_else(|| limit(description, query))
            .or_else(|| capability(description, query))
            .or_else(|| feature(description, query).map(Value::Bool));
        match value {
            Some(Value::Bool(value)) => answer.value(value),
            Some(Value::U32(value)) => answer.value(value),
            Some(Value::U64(value)) => answer.value(value),
            Some(Value::Size(value)) => answer.value(value),
            Some(Value::Sizes(value)) => answer.value([value; 3]),
            Some(Value::Text(text)) => answer.string(text),
            None => of_object(&device, query, &answer),
        }
    })
}

fn of_machine(properties: &DeviceProperties, query: ur_device_info_t) -> Option<Value<'_>> {
    use Value::{Text, U32, U64};
    Some(match query {
        UR_DEVICE_INFO_NAME => Text(&properties.name),
        UR_DEVICE_INFO_MAX_COMPUTE_UNITS
        | UR_DEVICE_INFO_NUM_COMPUTE_UNITS
        | UR_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES => U32(properties.compute_units),
        UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY => U32(properties.megahertz),
        UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT if !properties.reaches_host_memory => U32(0),
        UR_DEVICE_INFO_HOST_UNIFIED_MEMORY => Value::Bool(!properties.is_discrete),
        UR_DEVICE_INFO_GLOBAL_MEM_SIZE => U64(properties.memory_bytes),
        UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE => U64(properties.max_allocation_bytes),
        UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE => U32(properties.cache_line_bytes),
        UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE => U64(properties.cache_bytes),
        // Work-items fill the lanes, so kernels gain nothing from vector types of their own.
        UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR
        | UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_SHORT
        | UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_INT
        | UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG
        | UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_HALF
        | UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_FLOAT
        | UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_DOUBLE => U32(1),
        UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR => U32(properties.vector_bits / 8),
        UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF => {
            U32(properties.vector_bits / 16)
        }
        UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT => {
            U32(properties.vector_bits / 32)
        }
        UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG | UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE => {
            U32(properties.vector_bits / 64)
        }
        _ => return None,
    })
}

fn limit(device: &Description, query: ur_device_info_t) -> Option<Value<'static>> {
    use Value::{Size, Sizes, U32, U64};
    let group = device.work_group_size;
    Some(match query {
        UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS => U32(3),
        UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES => Sizes(group as usize),
        UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE => Size(group as usize),
        UR_DEVICE_INFO_MAX_WORK_GROUPS_3D => Sizes(device.global_size as usize),
        UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS => U32(device.sub_groups_in_a_group()),
        UR_DEVICE_INFO_MAX_READ_IMAGE_ARGS
        | UR_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS
        | UR_DEVICE_INFO_MAX_READ_WRITE_IMAGE_ARGS
        | UR_DEVICE_INFO_MAX_SAMPLERS
        | UR_DEVICE_INFO_MAX_CONSTANT_ARGS => U32(device.arguments_of_a_kind),
        UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH | UR_DEVICE_INFO_IMAGE2D_MAX_HEIGHT => {
            Size(device.image_2d_side)
        }
        UR_DEVICE_INFO_IMAGE3D_MAX_WIDTH
        | UR_DEVICE_INFO_IMAGE3D_MAX_HEIGHT
        | UR_DEVICE_INFO_IMAGE3D_MAX_DEPTH => Size(device.image_3d_side),
        UR_DEVICE_INFO_IMAGE_MAX_BUFFER_SIZE => Size(device.image_buffer_pixels),
        UR_DEVICE_INFO_IMAGE_MAX_ARRAY_SIZE => Size(device.image_layers),
        UR_DEVICE_INFO_MAX_PARAMETER_SIZE => Size(device.parameter_bytes),
        UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE => U64(device.constant_buffer_bytes),
        UR_DEVICE_INFO_LOCAL_MEM_SIZE => U64(device.local_bytes),
        UR_DEVICE_INFO_PRINTF_BUFFER_SIZE => Size(device.printf_buffer_bytes),
        UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN => U32(limits::ALIGNMENT as u32 * 8),
        UR_DEVICE_INFO_ADDRESS_BITS => U32(usize::BITS),
        UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION => Size(1),
        UR_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES => U32(1),
        // Of bindless images, which are absent.
        UR_DEVICE_INFO_IMAGE_PITCH_ALIGN_EXP | UR_DEVICE_INFO_MIPMAP_MAX_ANISOTROPY_EXP => U32(0),
        UR_DEVICE_INFO_MAX_IMAGE_LINEAR_WIDTH_EXP
        | UR_DEVICE_INFO_MAX_IMAGE_LINEAR_HEIGHT_EXP
        | UR_DEVICE_INFO_MAX_IMAGE_LINEAR_PITCH_EXP => Size(0),
        _ => return None,
    })
}

/// Names, enums and sets of flags. The complement of a mask is every flag.
fn capability(device: &Description, query: ur_device_info_t) -> Option<Value<'static>> {
    use Value::{Text, U32};
    Some(match query {
        UR_DEVICE_INFO_TYPE => U32(device_type(device.kind).bits()),
        UR_DEVICE_INFO_VENDOR => Text(identity::NAME),
        UR_DEVICE_INFO_VENDOR_ID => U32(0),
        UR_DEVICE_INFO_DRIVER_VERSION => Text(identity::RELEASE),
        UR_DEVICE_INFO_VERSION => Text(identity::OPENCL_VERSION),
        UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION => Text("3.0"),
        UR_DEVICE_INFO_PROFILE => Text(identity::PROFILE),
        UR_DEVICE_INFO_BUILT_IN_KERNELS => Text(""),
        UR_DEVICE_INFO_SINGLE_FP_CONFIG => {
            U32(FLOAT_CONFIG | UR_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT.bits())
        }
        UR_DEVICE_INFO_HALF_FP_CONFIG if !device.has("cl_khr_fp16") => U32(0),
        UR_DEVICE_INFO_DOUBLE_FP_CONFIG if !device.has("cl_khr_fp64") => U32(0),
        UR_DEVICE_INFO_HALF_FP_CONFIG | UR_DEVICE_INFO_DOUBLE_FP_CONFIG => U32(FLOAT_CONFIG),
        UR_DEVICE_INFO_QUEUE_PROPERTIES | UR_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES => {
            U32(HOST_QUEUE_FLAGS)
        }
        UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE => {
            U32(UR_DEVICE_MEM_CACHE_TYPE_READ_WRITE_CACHE.bits())
        }
        UR_DEVICE_INFO_LOCAL_MEM_TYPE => U32(match device.kind {
            DeviceKind::Cpu => UR_DEVICE_LOCAL_MEM_TYPE_GLOBAL.bits(),
            DeviceKind::Gpu => UR_DEVICE_LOCAL_MEM_TYPE_LOCAL.bits(),
        }),
        UR_DEVICE_INFO_EXECUTION_CAPABILITIES => U32(UR_DEVICE_EXEC_CAPABILITY_FLAG_KERNEL.bits()),
        UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES => {
            U32(UR_KERNEL_LAUNCH_PROPERTIES_FLAG_COOPERATIVE.bits())
        }
        UR_DEVICE_INFO_USM_HOST_SUPPORT
        | UR_DEVICE_INFO_USM_DEVICE_SUPPORT
        | UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT
        | UR_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT
        | UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT => {
            U32(!UR_DEVICE_USM_ACCESS_CAPABILITY_FLAGS_MASK)
        }
        UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES
        | UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES => {
            U32(!UR_MEMORY_ORDER_CAPABILITY_FLAGS_MASK)
        }
        UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES
        | UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES => {
            U32(!UR_MEMORY_SCOPE_CAPABILITY_FLAGS_MASK)
        }
        UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP => {
            U32(!UR_DEVICE_COMMAND_BUFFER_UPDATE_CAPABILITY_FLAGS_MASK)
        }
        UR_DEVICE_INFO_QUEUE_ON_DEVICE_PROPERTIES
        | UR_DEVICE_INFO_2D_BLOCK_ARRAY_CAPABILITIES_EXP => U32(0),
        _ => return None,
    })
}

const PRESENT: &[ur_device_info_t] = &[
    UR_DEVICE_INFO_BUILD_ON_SUBDEVICE,
    UR_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS,
    UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP,
    UR_DEVICE_INFO_AVAILABLE,
    UR_DEVICE_INFO_COMMAND_BUFFER_EVENT_SUPPORT_EXP,
    UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP,
    UR_DEVICE_INFO_COMPILER_AVAILABLE,
    UR_DEVICE_INFO_ENDIAN_LITTLE,
    UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT,
    UR_DEVICE_INFO_KERNEL_SET_SPECIALIZATION_CONSTANTS,
    UR_DEVICE_INFO_LINKER_AVAILABLE,
    UR_DEVICE_INFO_MULTI_DEVICE_COMPILE_SUPPORT_EXP,
    UR_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC,
    UR_DEVICE_INFO_PROGRAM_SET_SPECIALIZATION_CONSTANTS,
    UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP,
    UR_DEVICE_INFO_USE_NATIVE_ASSERT,
    UR_DEVICE_INFO_USM_CONTEXT_MEMCPY_SUPPORT_EXP,
    UR_DEVICE_INFO_USM_P2P_SUPPORT_EXP,
    UR_DEVICE_INFO_USM_POOL_SUPPORT,
    UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT,
];

const ABSENT: &[ur_device_info_t] = &[
    UR_DEVICE_INFO_ASYNC_BARRIER,
    UR_DEVICE_INFO_BFLOAT16,
    UR_DEVICE_INFO_BFLOAT16_CONVERSIONS_NATIVE,
    UR_DEVICE_INFO_BINDLESS_IMAGES_1D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_IMAGES_GATHER_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_IMAGES_SHARED_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_1D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_3D_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLE_1D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP,
    UR_DEVICE_INFO_BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP,
    UR_DEVICE_INFO_COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP,
    UR_DEVICE_INFO_CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP,
    UR_DEVICE_INFO_CUBEMAP_SUPPORT_EXP,
    UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP,
    UR_DEVICE_INFO_ERROR_CORRECTION_SUPPORT,
    UR_DEVICE_INFO_ESIMD_SUPPORT,
    UR_DEVICE_INFO_EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP,
    UR_DEVICE_INFO_EXTERNAL_SEMAPHORE_IMPORT_SUPPORT_EXP,
    UR_DEVICE_INFO_HOST_PIPE_READ_WRITE_SUPPORT,
    UR_DEVICE_INFO_IMAGE_ARRAY_SUPPORT_EXP,
    UR_DEVICE_INFO_LOW_POWER_EVENTS_SUPPORT_EXP,
    UR_DEVICE_INFO_MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP,
    UR_DEVICE_INFO_MEM_CHANNEL_SUPPORT,
    UR_DEVICE_INFO_MIPMAP_ANISOTROPY_SUPPORT_EXP,
    UR_DEVICE_INFO_MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP,
    UR_DEVICE_INFO_MIPMAP_SUPPORT_EXP,
];

fn feature(device: &Description, query: ur_device_info_t) -> Option<bool> {
    match query {
        UR_DEVICE_INFO_ATOMIC_64 => Some(device.has("cl_khr_int64_base_atomics")),
        UR_DEVICE_INFO_IMAGE_SUPPORT | UR_DEVICE_INFO_IMAGE_SRGB => {
            Some(device.has("__opencl_c_images"))
        }
        _ if PRESENT.contains(&query) => Some(true),
        _ => ABSENT.contains(&query).then_some(false),
    }
}

/// Handles, arrays and what changes. The queries that remain describe a GPU's hardware.
fn of_object(device: &Ref<Device>, query: ur_device_info_t, answer: &Answer) -> Result<()> {
    let (inner, parent) = (&device.inner, device.parent.as_ref());
    let description = inner.description();
    match query {
        UR_DEVICE_INFO_PLATFORM => answer.value(PLATFORM.handle()),
        UR_DEVICE_INFO_PARENT_DEVICE => answer.value(parent.map_or(null_mut(), Ref::handle)),
        UR_DEVICE_INFO_REFERENCE_COUNT => {
            answer.value(parent.map_or(1, |_| device.reference_count()))
        }
        UR_DEVICE_INFO_UUID => answer.value(inner.properties().uuid),
        UR_DEVICE_INFO_GLOBAL_MEM_FREE => answer.value(inner.free_memory_bytes()),
        UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL => answer.slice(description.sub_group_sizes),
        UR_DEVICE_INFO_EXTENSIONS => answer.string(&description.extensions().join(" ")),
        UR_DEVICE_INFO_IL_VERSION => answer.string(&identity::il_versions(description)),
        UR_DEVICE_INFO_SUPPORTED_PARTITIONS => answer.slice(&partition_kinds(inner)),
        UR_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN => answer.value(affinity::flags(inner)),
        UR_DEVICE_INFO_PARTITION_TYPE => {
            let entries = inner.parent().map(|(_, how)| partition_entries(how));
            answer.slice(&entries.unwrap_or_default())
        }
        _ => Err(Error::inapplicable(query)),
    }
}
