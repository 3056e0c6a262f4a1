//! What the device says about itself.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{Description, DeviceKind, DeviceProperties, limits};

use super::error::{Error, Result, status};
use super::platform::{self, versioned};
use super::{Device, Info, Platform, extensions, queue};
use crate::boundary::{Object, Ref, affinity, identity};

/// `None` if the query belongs to another topic.
type Answer = Option<Result>;

// Of `cl_ext_float_atomics`, which `opencl-sys` lacks.
const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4231;
const CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4232;
const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: cl_device_info = 0x4233;
/// Loads and stores, addition, and minimum and maximum: in global memory, and in local memory.
const FLOAT_ATOMICS: cl_bitfield = 0b111 | 0b111 << 16;

pub unsafe extern "C" fn clGetDeviceInfo(
    device: cl_device_id,
    name: cl_device_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let device = Device::get(device)?;
        let (machine, description) = (device.inner.properties(), device.inner.description());
        let answer = identity(&device, name, &info)
            .or_else(|| partitioning(&device, name, &info))
            .or_else(|| execution(description, name, &info))
            .or_else(|| arithmetic(machine, description, name, &info))
            .or_else(|| memory(machine, description, name, &info))
            .or_else(|| images(description, name, &info))
            .or_else(|| language(description, name, &info))
            .or_else(|| extensions::query(&device, name, &info))
            .or_else(|| absent(name, &info));
        answer.unwrap_or_else(|| Err(Error::unknown_query(name)))
    })
}

fn identity(device: &Device, name: cl_device_info, info: &Info) -> Answer {
    let (machine, description) = (device.inner.properties(), device.inner.description());
    Some(match name {
        CL_DEVICE_TYPE => info.value(device.kind().0),
        CL_DEVICE_NAME => info.string(&machine.name),
        CL_DEVICE_MAX_CLOCK_FREQUENCY => info.value(machine.megahertz),
        CL_DEVICE_VENDOR => info.string(identity::NAME),
        CL_DEVICE_VENDOR_ID => info.value::<cl_uint>(0),
        CL_DEVICE_PLATFORM => info.value(Platform::handle()),
        CL_DEVICE_PROFILE => info.string(identity::PROFILE),
        CL_DEVICE_VERSION => info.string(identity::OPENCL_VERSION),
        CL_DEVICE_NUMERIC_VERSION => info.value(platform::NUMERIC_VERSION),
        CL_DRIVER_VERSION => info.string(identity::RELEASE),
        // In the form that the specification asks for, with a date that no release has.
        CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED => info.string("v0000-01-01-00"),
        CL_DEVICE_EXTENSIONS => info.string(&platform::extension_names(description)),
        CL_DEVICE_EXTENSIONS_WITH_VERSION => info.slice(&platform::extension_versions(description)),
        CL_DEVICE_AVAILABLE | CL_DEVICE_ENDIAN_LITTLE => info.value(CL_TRUE),
        CL_DEVICE_ADDRESS_BITS => info.value(usize::BITS),
        _ => return None,
    })
}

fn partitioning(device: &Ref<Device>, name: cl_device_info, info: &Info) -> Answer {
    let units = device.inner.properties().compute_units;
    let parent = device.parent.as_ref();
    Some(match name {
        CL_DEVICE_MAX_COMPUTE_UNITS | CL_DEVICE_PARTITION_MAX_SUB_DEVICES => info.value(units),
        CL_DEVICE_PARTITION_PROPERTIES => info.slice(&device.partition_kinds()),
        CL_DEVICE_PARTITION_AFFINITY_DOMAIN => {
            info.value::<cl_device_affinity_domain>(affinity::flags(&device.inner).into())
        }
        CL_DEVICE_PARTITION_TYPE => info.slice(&device.partition_type()),
        CL_DEVICE_PARENT_DEVICE => info.value(parent.map(Ref::handle).unwrap_or_default()),
        CL_DEVICE_REFERENCE_COUNT => info.value(parent.map_or(1, |_| device.reference_count())),
        _ => return None,
    })
}

fn execution(device: &Description, name: cl_device_info, info: &Info) -> Answer {
    let group_size = device.work_group_size as usize;
    Some(match name {
        CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS => info.value::<cl_uint>(3),
        CL_DEVICE_MAX_WORK_ITEM_SIZES => info.value([group_size; 3]),
        CL_DEVICE_MAX_WORK_GROUP_SIZE => info.value(group_size),
        CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
            info.value(device.default_sub_group_size as usize)
        }
        CL_DEVICE_MAX_NUM_SUB_GROUPS => info.value(device.sub_groups_in_a_group()),
        CL_DEVICE_SUB_GROUP_SIZES_INTEL => {
            let sizes = device.sub_group_sizes.iter().map(|&size| size as usize);
            info.slice(&sizes.collect::<Vec<_>>())
        }
        CL_DEVICE_MAX_PARAMETER_SIZE => info.value(device.parameter_bytes),
        CL_DEVICE_PRINTF_BUFFER_SIZE => info.value(device.printf_buffer_bytes),
        CL_DEVICE_EXECUTION_CAPABILITIES => info.value(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL),
        CL_DEVICE_QUEUE_ON_HOST_PROPERTIES => info.value(queue::HOST_PROPERTIES),
        CL_DEVICE_PROFILING_TIMER_RESOLUTION => info.value(1_usize),
        CL_DEVICE_PREFERRED_INTEROP_USER_SYNC
        | CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT
        | CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS => info.value(CL_TRUE),
        _ => return None,
    })
}

fn arithmetic(
    machine: &DeviceProperties,
    device: &Description,
    name: cl_device_info,
    info: &Info,
) -> Answer {
    const IEEE: cl_device_fp_config = CL_FP_DENORM
        | CL_FP_INF_NAN
        | CL_FP_ROUND_TO_NEAREST
        | CL_FP_ROUND_TO_ZERO
        | CL_FP_ROUND_TO_INF
        | CL_FP_FMA;
    let with = |extension, bits: cl_bitfield| info.value(u64::from(device.has(extension)) * bits);
    // OpenCL C's longest vectors have 16 elements.
    let lanes = |bits: u32| info.value((machine.vector_bits / bits).min(16));
    Some(match name {
        // Work-items are the lanes, so a kernel gains nothing from vectors of its own.
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR..=CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE
        | CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF => info.value::<cl_uint>(1),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR => lanes(8),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => lanes(16),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_INT | CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT => lanes(32),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG | CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE => lanes(64),
        CL_DEVICE_SINGLE_FP_CONFIG => info.value(IEEE | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG => with("cl_khr_fp64", IEEE),
        CL_DEVICE_HALF_FP_CONFIG => with("cl_khr_fp16", IEEE),
        CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
        | CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT => {
            with("cl_ext_float_atomics", FLOAT_ATOMICS)
        }
        CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT => info.value::<cl_bitfield>(0),
        _ => return None,
    })
}

fn memory(
    machine: &DeviceProperties,
    device: &Description,
    name: cl_device_info,
    info: &Info,
) -> Answer {
    const ATOMICS: cl_device_atomic_capabilities = CL_DEVICE_ATOMIC_ORDER_RELAXED
        | CL_DEVICE_ATOMIC_ORDER_ACQ_REL
        | CL_DEVICE_ATOMIC_ORDER_SEQ_CST
        | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP
        | CL_DEVICE_ATOMIC_SCOPE_DEVICE
        | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    const SVM: cl_device_svm_capabilities = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
        | CL_DEVICE_SVM_FINE_GRAIN_BUFFER
        | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM
        | CL_DEVICE_SVM_ATOMICS;
    Some(match name {
        CL_DEVICE_GLOBAL_MEM_SIZE => info.value(machine.memory_bytes),
        CL_DEVICE_MAX_MEM_ALLOC_SIZE => info.value(machine.max_allocation_bytes),
        CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => info.value(CL_READ_WRITE_CACHE),
        CL_DEVICE_GLOBAL_MEM_CACHE_SIZE => info.value(machine.cache_bytes),
        CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE => info.value(machine.cache_line_bytes),
        CL_DEVICE_MEM_BASE_ADDR_ALIGN => info.value(limits::ALIGNMENT as cl_uint * 8),
        CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE => info.value(limits::ALIGNMENT as cl_uint),
        CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE => info.value(device.constant_buffer_bytes),
        CL_DEVICE_MAX_CONSTANT_ARGS => info.value(device.arguments_of_a_kind),
        CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE | CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE => {
            info.value(device.global_variable_bytes as usize)
        }
        CL_DEVICE_LOCAL_MEM_TYPE if device.kind == DeviceKind::Gpu => info.value(CL_LOCAL),
        CL_DEVICE_LOCAL_MEM_TYPE => info.value(CL_GLOBAL),
        CL_DEVICE_LOCAL_MEM_SIZE => info.value(device.local_bytes),
        CL_DEVICE_HOST_UNIFIED_MEMORY => info.value(cl_bool::from(!machine.is_discrete)),
        CL_DEVICE_SVM_CAPABILITIES if !machine.reaches_host_memory => {
            info.value(SVM & !CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)
        }
        CL_DEVICE_SVM_CAPABILITIES => info.value(SVM),
        CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES => info.value(ATOMICS),
        CL_DEVICE_ATOMIC_FENCE_CAPABILITIES => {
            info.value(ATOMICS | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM)
        }
        // Zero asks for no more than natural alignment.
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT
        | CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT => info.value::<cl_uint>(0),
        _ => return None,
    })
}

fn images(device: &Description, name: cl_device_info, info: &Info) -> Answer {
    Some(match name {
        CL_DEVICE_MAX_READ_IMAGE_ARGS
        | CL_DEVICE_MAX_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS
        | CL_DEVICE_MAX_SAMPLERS => info.value(device.arguments_of_a_kind),
        CL_DEVICE_IMAGE2D_MAX_WIDTH | CL_DEVICE_IMAGE2D_MAX_HEIGHT => {
            info.value(device.image_2d_side)
        }
        CL_DEVICE_IMAGE3D_MAX_WIDTH
        | CL_DEVICE_IMAGE3D_MAX_HEIGHT
        | CL_DEVICE_IMAGE3D_MAX_DEPTH => info.value(device.image_3d_side),
        CL_DEVICE_IMAGE_MAX_BUFFER_SIZE => info.value(device.image_buffer_pixels),
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE => info.value(device.image_layers),
        CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT => {
            info.value::<cl_uint>(1)
        }
        _ => return None,
    })
}

fn language(device: &Description, name: cl_device_info, info: &Info) -> Answer {
    let has = |feature| info.value(cl_bool::from(device.has(feature)));
    Some(match name {
        CL_DEVICE_COMPILER_AVAILABLE | CL_DEVICE_LINKER_AVAILABLE => info.value(CL_TRUE),
        CL_DEVICE_IMAGE_SUPPORT => has("__opencl_c_images"),
        CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT => has("__opencl_c_generic_address_space"),
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT => {
            has("__opencl_c_work_group_collective_functions")
        }
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR => info.value(
            CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR
                | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR,
        ),
        // A flag for each pair of signs, with and without saturation.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR
        | opencl_sys::CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR => {
            info.value([cl_bool::from(cfg!(target_arch = "x86_64")); 6])
        }
        CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR => info.value(
            CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR
                | CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR
                | CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR,
        ),
        // The newest version that the device has the whole of.
        CL_DEVICE_OPENCL_C_VERSION => info.string("OpenCL C 1.2 Ursa"),
        CL_DEVICE_OPENCL_C_ALL_VERSIONS => {
            let versions = [(1, 0), (1, 1), (1, 2), (3, 0)];
            info.value(versions.map(|(major, minor)| versioned("OpenCL C", major, minor)))
        }
        CL_DEVICE_OPENCL_C_FEATURES => {
            let features = device.features.iter().map(|name| versioned(name, 3, 0));
            info.slice(&features.collect::<Vec<_>>())
        }
        CL_DEVICE_IL_VERSION => info.string(&identity::il_versions(device)),
        CL_DEVICE_ILS_WITH_VERSION => {
            let versions =
                (device.spirv_versions.clone()).map(|minor| versioned("SPIR-V", 1, minor));
            info.slice(&versions.collect::<Vec<_>>())
        }
        _ => return None,
    })
}

fn absent(name: cl_device_info, info: &Info) -> Answer {
    Some(match name {
        CL_DEVICE_ERROR_CORRECTION_SUPPORT | CL_DEVICE_PIPE_SUPPORT => info.value(CL_FALSE),
        CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS => info.value::<cl_uint>(0),
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => {
            info.value::<cl_bitfield>(0)
        }
        CL_DEVICE_BUILT_IN_KERNELS => info.string(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => info.slice::<cl_name_version>(&[]),
        _ => return None,
    })
}
