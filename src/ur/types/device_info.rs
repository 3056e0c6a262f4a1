//! Device queries.

use strum::FromRepr;

/// The device queries, each with the type of its answer.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
pub enum ur_device_info_t {
    /// `ur_device_type_t`
    UR_DEVICE_INFO_TYPE = 0,
    /// `uint32_t`
    UR_DEVICE_INFO_VENDOR_ID = 1,
    /// `uint32_t`
    UR_DEVICE_INFO_DEVICE_ID = 2,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_COMPUTE_UNITS = 3,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_WORK_ITEM_DIMENSIONS = 4,
    /// `size_t[]`
    UR_DEVICE_INFO_MAX_WORK_ITEM_SIZES = 5,
    /// `size_t`
    UR_DEVICE_INFO_MAX_WORK_GROUP_SIZE = 6,
    /// `ur_device_fp_capability_flags_t`
    UR_DEVICE_INFO_SINGLE_FP_CONFIG = 7,
    /// `ur_device_fp_capability_flags_t`
    UR_DEVICE_INFO_HALF_FP_CONFIG = 8,
    /// `ur_device_fp_capability_flags_t`
    UR_DEVICE_INFO_DOUBLE_FP_CONFIG = 9,
    /// `ur_queue_flags_t`
    UR_DEVICE_INFO_QUEUE_PROPERTIES = 10,
    /// `uint32_t`
    UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_CHAR = 11,
    /// `uint32_t`
    UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_SHORT = 12,
    /// `uint32_t`
    UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_INT = 13,
    /// `uint32_t`
    UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG = 14,
    /// `uint32_t`
    UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_FLOAT = 15,
    /// `uint32_t`
    UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_DOUBLE = 16,
    /// `uint32_t`
    UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_HALF = 17,
    /// `uint32_t`
    UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR = 18,
    /// `uint32_t`
    UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT = 19,
    /// `uint32_t`
    UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT = 20,
    /// `uint32_t`
    UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG = 21,
    /// `uint32_t`
    UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT = 22,
    /// `uint32_t`
    UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE = 23,
    /// `uint32_t`
    UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF = 24,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_CLOCK_FREQUENCY = 25,
    /// `uint32_t`
    UR_DEVICE_INFO_MEMORY_CLOCK_RATE = 26,
    /// `uint32_t`
    UR_DEVICE_INFO_ADDRESS_BITS = 27,
    /// `uint64_t`
    UR_DEVICE_INFO_MAX_MEM_ALLOC_SIZE = 28,
    /// `ur_bool_t`
    UR_DEVICE_INFO_IMAGE_SUPPORT = 29,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_READ_IMAGE_ARGS = 30,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_WRITE_IMAGE_ARGS = 31,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_READ_WRITE_IMAGE_ARGS = 32,
    /// `size_t`
    UR_DEVICE_INFO_IMAGE2D_MAX_WIDTH = 33,
    /// `size_t`
    UR_DEVICE_INFO_IMAGE2D_MAX_HEIGHT = 34,
    /// `size_t`
    UR_DEVICE_INFO_IMAGE3D_MAX_WIDTH = 35,
    /// `size_t`
    UR_DEVICE_INFO_IMAGE3D_MAX_HEIGHT = 36,
    /// `size_t`
    UR_DEVICE_INFO_IMAGE3D_MAX_DEPTH = 37,
    /// `size_t`
    UR_DEVICE_INFO_IMAGE_MAX_BUFFER_SIZE = 38,
    /// `size_t`
    UR_DEVICE_INFO_IMAGE_MAX_ARRAY_SIZE = 39,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_SAMPLERS = 40,
    /// `size_t`
    UR_DEVICE_INFO_MAX_PARAMETER_SIZE = 41,
    /// `uint32_t`
    UR_DEVICE_INFO_MEM_BASE_ADDR_ALIGN = 42,
    /// `ur_device_mem_cache_type_t`
    UR_DEVICE_INFO_GLOBAL_MEM_CACHE_TYPE = 43,
    /// `uint32_t`
    UR_DEVICE_INFO_GLOBAL_MEM_CACHELINE_SIZE = 44,
    /// `uint64_t`
    UR_DEVICE_INFO_GLOBAL_MEM_CACHE_SIZE = 45,
    /// `uint64_t`
    UR_DEVICE_INFO_GLOBAL_MEM_SIZE = 46,
    /// `uint64_t`
    UR_DEVICE_INFO_GLOBAL_MEM_FREE = 47,
    /// `uint64_t`
    UR_DEVICE_INFO_MAX_CONSTANT_BUFFER_SIZE = 48,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_CONSTANT_ARGS = 49,
    /// `ur_device_local_mem_type_t`
    UR_DEVICE_INFO_LOCAL_MEM_TYPE = 50,
    /// `uint64_t`
    UR_DEVICE_INFO_LOCAL_MEM_SIZE = 51,
    /// `ur_bool_t`
    UR_DEVICE_INFO_ERROR_CORRECTION_SUPPORT = 52,
    /// `ur_bool_t`
    UR_DEVICE_INFO_HOST_UNIFIED_MEMORY = 53,
    /// `size_t`
    UR_DEVICE_INFO_PROFILING_TIMER_RESOLUTION = 54,
    /// `ur_bool_t`
    UR_DEVICE_INFO_ENDIAN_LITTLE = 55,
    /// `ur_bool_t`
    UR_DEVICE_INFO_AVAILABLE = 56,
    /// `ur_bool_t`
    UR_DEVICE_INFO_COMPILER_AVAILABLE = 57,
    /// `ur_bool_t`
    UR_DEVICE_INFO_LINKER_AVAILABLE = 58,
    /// `ur_device_exec_capability_flags_t`
    UR_DEVICE_INFO_EXECUTION_CAPABILITIES = 59,
    /// `ur_queue_flags_t`
    UR_DEVICE_INFO_QUEUE_ON_DEVICE_PROPERTIES = 60,
    /// `ur_queue_flags_t`
    UR_DEVICE_INFO_QUEUE_ON_HOST_PROPERTIES = 61,
    /// `char[]`
    UR_DEVICE_INFO_BUILT_IN_KERNELS = 62,
    /// `ur_platform_handle_t`
    UR_DEVICE_INFO_PLATFORM = 63,
    /// `uint32_t`
    UR_DEVICE_INFO_REFERENCE_COUNT = 64,
    /// `char[]`
    UR_DEVICE_INFO_IL_VERSION = 65,
    /// `char[]`
    UR_DEVICE_INFO_NAME = 66,
    /// `char[]`
    UR_DEVICE_INFO_VENDOR = 67,
    /// `char[]`
    UR_DEVICE_INFO_DRIVER_VERSION = 68,
    /// `char[]`
    UR_DEVICE_INFO_PROFILE = 69,
    /// `char[]`
    UR_DEVICE_INFO_VERSION = 70,
    /// `char[]`
    UR_DEVICE_INFO_BACKEND_RUNTIME_VERSION = 71,
    /// `char[]`
    UR_DEVICE_INFO_EXTENSIONS = 72,
    /// `size_t`
    UR_DEVICE_INFO_PRINTF_BUFFER_SIZE = 73,
    /// `ur_bool_t`
    UR_DEVICE_INFO_PREFERRED_INTEROP_USER_SYNC = 74,
    /// `ur_device_handle_t`
    UR_DEVICE_INFO_PARENT_DEVICE = 75,
    /// `ur_device_partition_t[]`
    UR_DEVICE_INFO_SUPPORTED_PARTITIONS = 76,
    /// `uint32_t`
    UR_DEVICE_INFO_PARTITION_MAX_SUB_DEVICES = 77,
    /// `ur_device_affinity_domain_flags_t`
    UR_DEVICE_INFO_PARTITION_AFFINITY_DOMAIN = 78,
    /// `ur_device_partition_property_t[]`
    UR_DEVICE_INFO_PARTITION_TYPE = 79,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_NUM_SUB_GROUPS = 80,
    /// `ur_bool_t`
    UR_DEVICE_INFO_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS = 81,
    /// `uint32_t[]`
    UR_DEVICE_INFO_SUB_GROUP_SIZES_INTEL = 82,
    /// `ur_device_usm_access_capability_flags_t`
    UR_DEVICE_INFO_USM_HOST_SUPPORT = 83,
    /// `ur_device_usm_access_capability_flags_t`
    UR_DEVICE_INFO_USM_DEVICE_SUPPORT = 84,
    /// `ur_device_usm_access_capability_flags_t`
    UR_DEVICE_INFO_USM_SINGLE_SHARED_SUPPORT = 85,
    /// `ur_device_usm_access_capability_flags_t`
    UR_DEVICE_INFO_USM_CROSS_SHARED_SUPPORT = 86,
    /// `ur_device_usm_access_capability_flags_t`
    UR_DEVICE_INFO_USM_SYSTEM_SHARED_SUPPORT = 87,
    /// `uint8_t[]`
    UR_DEVICE_INFO_UUID = 88,
    /// `char[]`
    UR_DEVICE_INFO_PCI_ADDRESS = 89,
    /// `uint32_t`
    UR_DEVICE_INFO_GPU_EU_COUNT = 90,
    /// `uint32_t`
    UR_DEVICE_INFO_GPU_EU_SIMD_WIDTH = 91,
    /// `uint32_t`
    UR_DEVICE_INFO_GPU_EU_SLICES = 92,
    /// `uint32_t`
    UR_DEVICE_INFO_GPU_EU_COUNT_PER_SUBSLICE = 93,
    /// `uint32_t`
    UR_DEVICE_INFO_GPU_SUBSLICES_PER_SLICE = 94,
    /// `uint32_t`
    UR_DEVICE_INFO_GPU_HW_THREADS_PER_EU = 95,
    /// `uint64_t`
    UR_DEVICE_INFO_MAX_MEMORY_BANDWIDTH = 96,
    /// `ur_bool_t`
    UR_DEVICE_INFO_IMAGE_SRGB = 97,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BUILD_ON_SUBDEVICE = 98,
    /// `ur_bool_t`
    UR_DEVICE_INFO_ATOMIC_64 = 99,
    /// `ur_memory_order_capability_flags_t`
    UR_DEVICE_INFO_ATOMIC_MEMORY_ORDER_CAPABILITIES = 100,
    /// `ur_memory_scope_capability_flags_t`
    UR_DEVICE_INFO_ATOMIC_MEMORY_SCOPE_CAPABILITIES = 101,
    /// `ur_memory_order_capability_flags_t`
    UR_DEVICE_INFO_ATOMIC_FENCE_ORDER_CAPABILITIES = 102,
    /// `ur_memory_scope_capability_flags_t`
    UR_DEVICE_INFO_ATOMIC_FENCE_SCOPE_CAPABILITIES = 103,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BFLOAT16 = 104,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_COMPUTE_QUEUE_INDICES = 105,
    /// `ur_bool_t`
    UR_DEVICE_INFO_KERNEL_SET_SPECIALIZATION_CONSTANTS = 106,
    /// `uint32_t`
    UR_DEVICE_INFO_MEMORY_BUS_WIDTH = 107,
    /// `size_t[3]`
    UR_DEVICE_INFO_MAX_WORK_GROUPS_3D = 108,
    /// `ur_bool_t`
    UR_DEVICE_INFO_ASYNC_BARRIER = 109,
    /// `ur_bool_t`
    UR_DEVICE_INFO_MEM_CHANNEL_SUPPORT = 110,
    /// `ur_bool_t`
    UR_DEVICE_INFO_HOST_PIPE_READ_WRITE_SUPPORT = 111,
    /// `uint32_t`
    UR_DEVICE_INFO_MAX_REGISTERS_PER_WORK_GROUP = 112,
    /// `uint32_t`
    UR_DEVICE_INFO_IP_VERSION = 113,
    /// `ur_bool_t`
    UR_DEVICE_INFO_VIRTUAL_MEMORY_SUPPORT = 114,
    /// `ur_bool_t`
    UR_DEVICE_INFO_ESIMD_SUPPORT = 115,
    /// `ur_device_handle_t[]`
    UR_DEVICE_INFO_COMPONENT_DEVICES = 116,
    /// `ur_device_handle_t`
    UR_DEVICE_INFO_COMPOSITE_DEVICE = 117,
    /// `ur_bool_t`
    UR_DEVICE_INFO_GLOBAL_VARIABLE_SUPPORT = 118,
    /// `ur_bool_t`
    UR_DEVICE_INFO_USM_POOL_SUPPORT = 119,
    /// `uint32_t`
    UR_DEVICE_INFO_NUM_COMPUTE_UNITS = 120,
    /// `ur_bool_t`
    UR_DEVICE_INFO_PROGRAM_SET_SPECIALIZATION_CONSTANTS = 121,
    /// `ur_bool_t`
    UR_DEVICE_INFO_USE_NATIVE_ASSERT = 122,
    /// `ur_device_throttle_reasons_flags_t`
    UR_DEVICE_INFO_CURRENT_CLOCK_THROTTLE_REASONS = 123,
    /// `int32_t`
    UR_DEVICE_INFO_FAN_SPEED = 124,
    /// `int32_t`
    UR_DEVICE_INFO_MIN_POWER_LIMIT = 125,
    /// `int32_t`
    UR_DEVICE_INFO_MAX_POWER_LIMIT = 126,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BFLOAT16_CONVERSIONS_NATIVE = 127,
    /// `ur_kernel_launch_properties_flags_t`
    UR_DEVICE_INFO_KERNEL_LAUNCH_CAPABILITIES = 128,
    /// `uint8_t[]`
    UR_DEVICE_INFO_LUID = 129,
    /// `uint32_t`
    UR_DEVICE_INFO_NODE_MASK = 130,
    /// `ur_bool_t`
    UR_DEVICE_INFO_COMMAND_BUFFER_SUPPORT_EXP = 0x1000,
    /// `ur_device_command_buffer_update_capability_flags_t`
    UR_DEVICE_INFO_COMMAND_BUFFER_UPDATE_CAPABILITIES_EXP = 0x1001,
    /// `ur_bool_t`
    UR_DEVICE_INFO_COMMAND_BUFFER_EVENT_SUPPORT_EXP = 0x1002,
    /// `ur_bool_t`
    UR_DEVICE_INFO_COMMAND_BUFFER_SUBGRAPH_SUPPORT_EXP = 0x1003,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_IMAGES_SUPPORT_EXP = 0x2000,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_IMAGES_SHARED_USM_SUPPORT_EXP = 0x2001,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_IMAGES_1D_USM_SUPPORT_EXP = 0x2002,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_IMAGES_2D_USM_SUPPORT_EXP = 0x2003,
    /// `uint32_t`
    UR_DEVICE_INFO_IMAGE_PITCH_ALIGN_EXP = 0x2004,
    /// `size_t`
    UR_DEVICE_INFO_MAX_IMAGE_LINEAR_WIDTH_EXP = 0x2005,
    /// `size_t`
    UR_DEVICE_INFO_MAX_IMAGE_LINEAR_HEIGHT_EXP = 0x2006,
    /// `size_t`
    UR_DEVICE_INFO_MAX_IMAGE_LINEAR_PITCH_EXP = 0x2007,
    /// `ur_bool_t`
    UR_DEVICE_INFO_MIPMAP_SUPPORT_EXP = 0x2008,
    /// `ur_bool_t`
    UR_DEVICE_INFO_MIPMAP_ANISOTROPY_SUPPORT_EXP = 0x2009,
    /// `uint32_t`
    UR_DEVICE_INFO_MIPMAP_MAX_ANISOTROPY_EXP = 0x200A,
    /// `ur_bool_t`
    UR_DEVICE_INFO_MIPMAP_LEVEL_REFERENCE_SUPPORT_EXP = 0x200B,
    /// `ur_bool_t`
    UR_DEVICE_INFO_EXTERNAL_MEMORY_IMPORT_SUPPORT_EXP = 0x200C,
    /// `ur_bool_t`
    UR_DEVICE_INFO_EXTERNAL_SEMAPHORE_IMPORT_SUPPORT_EXP = 0x200E,
    /// `ur_bool_t`
    UR_DEVICE_INFO_CUBEMAP_SUPPORT_EXP = 0x2010,
    /// `ur_bool_t`
    UR_DEVICE_INFO_CUBEMAP_SEAMLESS_FILTERING_SUPPORT_EXP = 0x2011,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_1D_USM_SUPPORT_EXP = 0x2012,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_1D_SUPPORT_EXP = 0x2013,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_USM_SUPPORT_EXP = 0x2014,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_2D_SUPPORT_EXP = 0x2015,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_SAMPLED_IMAGE_FETCH_3D_SUPPORT_EXP = 0x2017,
    /// `ur_bool_t`
    UR_DEVICE_INFO_TIMESTAMP_RECORDING_SUPPORT_EXP = 0x2018,
    /// `ur_bool_t`
    UR_DEVICE_INFO_IMAGE_ARRAY_SUPPORT_EXP = 0x2019,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_UNIQUE_ADDRESSING_PER_DIM_SUPPORT_EXP = 0x201A,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_SAMPLE_1D_USM_SUPPORT_EXP = 0x201B,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_SAMPLE_2D_USM_SUPPORT_EXP = 0x201C,
    /// `ur_bool_t`
    UR_DEVICE_INFO_BINDLESS_IMAGES_GATHER_SUPPORT_EXP = 0x201D,
    /// `ur_bool_t`
    UR_DEVICE_INFO_ENQUEUE_NATIVE_COMMAND_SUPPORT_EXP = 0x2020,
    /// `ur_bool_t`
    UR_DEVICE_INFO_LOW_POWER_EVENTS_SUPPORT_EXP = 0x2021,
    /// `ur_exp_device_2d_block_array_capability_flags_t`
    UR_DEVICE_INFO_2D_BLOCK_ARRAY_CAPABILITIES_EXP = 0x2022,
    /// `ur_bool_t`
    UR_DEVICE_INFO_ASYNC_USM_ALLOCATIONS_SUPPORT_EXP = 0x2050,
    /// `ur_bool_t`
    UR_DEVICE_INFO_USM_P2P_SUPPORT_EXP = 0x4000,
    /// `ur_bool_t`
    UR_DEVICE_INFO_MULTI_DEVICE_COMPILE_SUPPORT_EXP = 0x6000,
    /// `ur_bool_t`
    UR_DEVICE_INFO_USM_CONTEXT_MEMCPY_SUPPORT_EXP = 0x7000,
    /// `ur_bool_t`
    UR_DEVICE_INFO_MEMORY_EXPORT_EXPORTABLE_DEVICE_MEM_EXP = 0x8000,
}

c_enums!(ur_device_info_t);
