//! Making kernels, and asking about them.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use opencl_sys::*;
use ursa_runtime::{self as runtime, KernelInfo};

use super::error::{Error, Result, create, require, status};
use super::lists::give_all;
use super::{Info, Program};
use crate::boundary::{Failure, Object, Ref, array, c_string};

pub struct Kernel {
    pub inner: Arc<runtime::Kernel>,
    pub program: Ref<Program>,
}

impl Kernel {
    fn new(program: &Ref<Program>, name: &str) -> Result<Self> {
        let inner = Arc::new(runtime::Kernel::new(&program.inner, name)?);
        Ok(Self {
            inner,
            program: program.clone(),
        })
    }

    /// The device that a query asks about, which may be null if the kernel has only one.
    fn device(&self, handle: cl_device_id) -> Result<Arc<runtime::Device>> {
        match &self.program.devices[..] {
            [only] if handle.is_null() => Ok(only.inner.clone()),
            _ => self.program.device(handle),
        }
    }
}

pub unsafe extern "C" fn clCreateKernel(
    program: cl_program,
    name: *const c_char,
    code: *mut cl_int,
) -> cl_kernel {
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            let program = Program::get(program)?;
            let name = c_string(name).ok_or_else(|| Error::null("kernel_name"))?;
            Ok(Kernel::new(&program, &name)?.into_handle())
        })
    }
}

pub unsafe extern "C" fn clCreateKernelsInProgram(
    program: cl_program,
    capacity: cl_uint,
    kernels: *mut cl_kernel,
    count: *mut cl_uint,
) -> cl_int {
    status(|| {
        let program = Program::get(program)?;
        // All are made before any is published, so that a failure leaks none.
        let names = program.inner.kernel_names()?;
        let made = names
            .iter()
            .map(|name| Kernel::new(&program, name))
            .filter(|made| {
                !(made.as_ref()).is_err_and(|it| it.result_code() == CL_INVALID_KERNEL_DEFINITION)
            })
            .collect::<Result<Vec<_>>>()?;
        // SAFETY: the caller's promise.
        unsafe {
            give_all(
                made.into_iter().map(Kernel::into_handle),
                capacity,
                kernels,
                count,
            )
        }
    })
}

pub unsafe extern "C" fn clCloneKernel(kernel: cl_kernel, code: *mut cl_int) -> cl_kernel {
    let clone = || {
        let kernel = Kernel::get(kernel)?;
        let inner = Arc::new(runtime::Kernel::clone(&kernel.inner));
        Ok(Kernel {
            inner,
            program: kernel.program.clone(),
        }
        .into_handle())
    };
    // SAFETY: the caller's promise.
    unsafe { create(code, clone) }
}

pub unsafe extern "C" fn clGetKernelInfo(
    kernel: cl_kernel,
    name: cl_kernel_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let kernel = Kernel::get(kernel)?;
        let signature = kernel.inner.info();
        match name {
            CL_KERNEL_FUNCTION_NAME => info.string(&signature.name),
            CL_KERNEL_NUM_ARGS => info.value(signature.args.len() as cl_uint),
            CL_KERNEL_REFERENCE_COUNT => info.value(kernel.reference_count()),
            CL_KERNEL_CONTEXT => info.value(kernel.program.context.handle()),
            CL_KERNEL_PROGRAM => info.value(kernel.program.handle()),
            CL_KERNEL_ATTRIBUTES => info.string(&signature.attributes),
            _ => Err(Error::unknown_query(name)),
        }
    })
}

pub unsafe extern "C" fn clGetKernelWorkGroupInfo(
    kernel: cl_kernel,
    device: cl_device_id,
    name: cl_kernel_work_group_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let kernel = Kernel::get(kernel)?;
        let device = kernel.device(device)?;
        let on_device = kernel.inner.on(&device);
        let signature = on_device.info();
        match name {
            CL_KERNEL_WORK_GROUP_SIZE => info.value(signature.max_group_size as usize),
            CL_KERNEL_COMPILE_WORK_GROUP_SIZE => info.value(
                signature
                    .required_local_size
                    .unwrap_or_default()
                    .map(|side| side as usize),
            ),
            // OpenMP's runtime would make teams of two items.
            CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE if signature.has_lone_items => {
                info.value(device.description().default_sub_group_size as usize)
            }
            CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
                info.value(signature.sub_group_size as usize)
            }
            CL_KERNEL_LOCAL_MEM_SIZE => info.value(kernel.inner.local_bytes(&device)),
            // The query asks for a lower bound, and private memory is laid out only at launch.
            CL_KERNEL_PRIVATE_MEM_SIZE | CL_KERNEL_SPILL_MEM_SIZE_INTEL => {
                info.value::<cl_ulong>(0)
            }
            _ => Err(Error::unknown_query(name)),
        }
    })
}

pub unsafe extern "C" fn clGetKernelSubGroupInfo(
    kernel: cl_kernel,
    device: cl_device_id,
    name: cl_kernel_sub_group_info,
    input_size: usize,
    input: *const c_void,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let (info, input) = unsafe {
        let input = array(input.cast::<usize>(), input_size / size_of::<usize>());
        (Info::new(size, value, size_out), input.unwrap_or_default())
    };
    status(|| {
        let kernel = Kernel::get(kernel)?;
        let device = kernel.device(device)?;
        let on_device = kernel.inner.on(&device);
        let signature = on_device.info();
        let lanes = signature.sub_group_size as usize;
        let items = || {
            let is_local_size = (1..=3).contains(&input.len()) && input_size == size_of_val(input);
            require(
                is_local_size,
                CL_INVALID_VALUE,
                "input_value must hold 1 to 3 sizes",
            )?;
            Ok::<_, Error>(input.iter().copied().fold(1, usize::saturating_mul))
        };
        match name {
            CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => info.value(items().and(Ok(lanes))?),
            CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => info.value(items()?.div_ceil(lanes)),
            CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
                require(
                    input.len() == 1,
                    CL_INVALID_VALUE,
                    "input_value must hold one count",
                )?;
                let dimensions = (size / size_of::<usize>()).clamp(1, 3);
                info.slice(&local_size_for(signature, input[0], dimensions)[..dimensions])
            }
            CL_KERNEL_MAX_NUM_SUB_GROUPS => {
                info.value((signature.max_group_size as usize).div_ceil(lanes))
            }
            CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => {
                info.value(signature.required_sub_group_size.unwrap_or(0) as usize)
            }
            CL_KERNEL_COMPILE_NUM_SUB_GROUPS => info.value(0_usize),
            _ => Err(Error::unknown_query(name)),
        }
    })
}

/// A local size with exactly `count` full sub-groups, or zeros if the kernel allows none.
fn local_size_for(kernel: &KernelInfo, count: usize, dimensions: usize) -> [usize; 3] {
    let items = (count as u64).saturating_mul(kernel.sub_group_size.into());
    let local = kernel.required_local_size.unwrap_or([items, 1, 1]);
    let fits = (1..=kernel.max_group_size).contains(&items)
        && local.iter().product::<u64>() == items
        && local[dimensions..].iter().all(|&side| side == 1);
    local.map(|side| if fits { side as usize } else { 0 })
}
