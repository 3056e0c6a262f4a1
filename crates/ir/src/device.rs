//! What a device is, whatever machine it runs on. The compiler enforces this, clang defines its
//! macros from it, and both APIs answer their queries from it.

use std::ops::RangeInclusive;

use crate::{KernelInfo, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Cpu,
    Gpu,
}

/// No limit may be above that of the same name in [`limits`].
#[derive(Debug)]
pub struct Description {
    /// What it presents itself as.
    pub kind: Kind,
    /// Work-items in a work-group, in all and along any one dimension.
    pub work_group_size: u64,
    /// Work-items in one launch.
    pub global_size: u64,
    /// Local memory of a work-group: its variables and its arguments together.
    pub local_bytes: u64,
    /// One program-scope variable.
    pub global_variable_bytes: u64,
    /// Those that a kernel may require, the smallest first.
    pub sub_group_sizes: &'static [u32],
    /// Of a kernel that requires none.
    pub default_sub_group_size: u32,
    /// The width or height of a 1-D or 2-D image.
    pub image_2d_side: usize,
    pub image_3d_side: usize,
    pub image_layers: usize,
    /// Of a 1-D image over a buffer.
    pub image_buffer_pixels: usize,
    /// The next four are only reported: the APIs want a figure, and nothing stops a kernel at it.
    pub parameter_bytes: usize,
    /// Of each kind: readable images, writable images, samplers and constant buffers.
    pub arguments_of_a_kind: u32,
    pub constant_buffer_bytes: u64,
    pub printf_buffer_bytes: usize,
    /// The minor versions of SPIR-V 1.
    pub spirv_versions: RangeInclusive<u32>,
    /// The extensions that OpenCL C has no macro for.
    pub spirv_extensions: &'static [&'static str],
    pub opencl_c_extensions: &'static [&'static str],
    /// The optional features of OpenCL C 3.0.
    pub features: &'static [&'static str],
}

pub const CPU: Description = Description {
    kind: Kind::Cpu,
    work_group_size: limits::WORK_GROUP_SIZE,
    global_size: limits::GLOBAL_SIZE,
    local_bytes: limits::LOCAL_BYTES,
    global_variable_bytes: limits::GLOBAL_VARIABLE_BYTES,
    sub_group_sizes: &[4, 8, 16, 32, 64],
    default_sub_group_size: limits::DEFAULT_SUB_GROUP_SIZE,
    image_2d_side: 1 << 15,
    image_3d_side: 1 << 11,
    image_layers: 1 << 11,
    image_buffer_pixels: 1 << 27,
    parameter_bytes: 4096,
    arguments_of_a_kind: 256,
    constant_buffer_bytes: 1 << 24,
    printf_buffer_bytes: 1 << 24,
    spirv_versions: 0..=6,
    spirv_extensions: &[
        "cl_intel_spirv_subgroups",
        "cl_khr_il_program",
        "cl_khr_spirv_linkonce_odr",
        "cl_khr_spirv_no_integer_wrap_decoration",
    ],
    opencl_c_extensions: &[
        "cl_ext_float_atomics",
        "cl_intel_required_subgroup_size",
        "cl_intel_subgroups",
        "cl_intel_subgroups_char",
        "cl_intel_subgroups_long",
        "cl_intel_subgroups_short",
        "cl_khr_3d_image_writes",
        "cl_khr_byte_addressable_store",
        "cl_khr_depth_images",
        "cl_khr_expect_assume",
        "cl_khr_extended_bit_ops",
        "cl_khr_fp16",
        "cl_khr_fp64",
        "cl_khr_global_int32_base_atomics",
        "cl_khr_global_int32_extended_atomics",
        "cl_khr_image2d_from_buffer",
        "cl_khr_int64_base_atomics",
        "cl_khr_int64_extended_atomics",
        "cl_khr_integer_dot_product",
        "cl_khr_kernel_clock",
        "cl_khr_local_int32_base_atomics",
        "cl_khr_local_int32_extended_atomics",
        "cl_khr_srgb_image_writes",
        "cl_khr_subgroup_ballot",
        "cl_khr_subgroup_clustered_reduce",
        "cl_khr_subgroup_extended_types",
        "cl_khr_subgroup_non_uniform_arithmetic",
        "cl_khr_subgroup_non_uniform_vote",
        "cl_khr_subgroup_rotate",
        "cl_khr_subgroup_shuffle",
        "cl_khr_subgroup_shuffle_relative",
        "cl_khr_subgroups",
    ],
    features: &[
        "__opencl_c_3d_image_writes",
        "__opencl_c_atomic_order_acq_rel",
        "__opencl_c_atomic_order_seq_cst",
        "__opencl_c_atomic_scope_all_devices",
        "__opencl_c_atomic_scope_device",
        "__opencl_c_ext_fp32_global_atomic_add",
        "__opencl_c_ext_fp32_global_atomic_min_max",
        "__opencl_c_ext_fp32_local_atomic_add",
        "__opencl_c_ext_fp32_local_atomic_min_max",
        "__opencl_c_ext_fp64_global_atomic_add",
        "__opencl_c_ext_fp64_global_atomic_min_max",
        "__opencl_c_ext_fp64_local_atomic_add",
        "__opencl_c_ext_fp64_local_atomic_min_max",
        "__opencl_c_fp64",
        "__opencl_c_generic_address_space",
        "__opencl_c_images",
        "__opencl_c_int64",
        "__opencl_c_integer_dot_product_input_4x8bit",
        "__opencl_c_integer_dot_product_input_4x8bit_packed",
        "__opencl_c_kernel_clock_scope_device",
        "__opencl_c_kernel_clock_scope_sub_group",
        "__opencl_c_kernel_clock_scope_work_group",
        "__opencl_c_program_scope_global_variables",
        "__opencl_c_read_write_images",
        "__opencl_c_subgroups",
        "__opencl_c_work_group_collective_functions",
    ],
};

/// What programs assume of a GPU. Many take the largest size of sub-group for that of a warp.
pub const GPU: Description = Description {
    kind: Kind::Gpu,
    work_group_size: 1024,
    local_bytes: 64 << 10,
    sub_group_sizes: &[8, 16, 32],
    default_sub_group_size: 32,
    ..CPU
};

impl Default for &Description {
    fn default() -> Self {
        &CPU
    }
}

impl Description {
    pub fn extensions(&self) -> Vec<&'static str> {
        [self.opencl_c_extensions, self.spirv_extensions].concat()
    }

    /// Whether it has an extension or a feature of OpenCL C.
    pub fn has(&self, name: &str) -> bool {
        self.opencl_c_extensions.contains(&name) || self.features.contains(&name)
    }

    pub fn sub_groups_in_a_group(&self) -> u32 {
        self.work_group_size as u32 / self.sub_group_sizes[0]
    }

    /// Fills in what a kernel's source leaves to the device.
    pub fn complete(&self, kernel: &mut KernelInfo) {
        kernel.max_group_size = kernel.max_group_size.min(self.work_group_size);
        kernel.sub_group_size =
            (kernel.required_sub_group_size).unwrap_or(self.default_sub_group_size);
    }
}
