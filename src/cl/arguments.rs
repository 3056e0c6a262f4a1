//! Setting a kernel's arguments, and asking how they were declared.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{self as runtime, Access, Argument, ArgumentKind, Declaration, Parameter};

use super::error::{Error, Result, require, status};
use super::{Info, Kernel, Memory, Sampler};
use crate::boundary::{Object, array};

/// One of a kernel's arguments.
struct Slot<'a> {
    kernel: &'a Kernel,
    index: usize,
    parameter: &'a Parameter,
}

impl<'a> Slot<'a> {
    #[inline]
    fn new(kernel: &'a Kernel, index: cl_uint) -> Result<Self> {
        let (signature, index) = (kernel.inner.info(), index as usize);
        let parameter = signature
            .args
            .get(index)
            .ok_or_else(|| runtime::Error::ArgumentIndex {
                kernel: signature.name.clone(),
                index,
                count: signature.args.len(),
            })?;
        Ok(Self {
            kernel,
            index,
            parameter,
        })
    }

    #[inline]
    fn set(&self, argument: Argument) -> Result {
        Ok(self.kernel.inner.set_argument(self.index, argument)?)
    }

    #[cold]
    fn refuse(&self, code: cl_int, fault: impl std::fmt::Display) -> Error {
        let (index, kernel) = (self.index, &self.kernel.inner.info().name);
        Error::new(code, format!("argument {index} of kernel {kernel} {fault}"))
    }

    /// # Safety
    /// `value` is null or holds `size` bytes.
    #[inline]
    unsafe fn set_from(&self, size: usize, value: *const c_void) -> Result {
        let handle = || {
            if size != size_of::<cl_mem>() {
                let fault = format_args!("takes a handle of 8 bytes, got {size}");
                return Err(self.refuse(CL_INVALID_ARG_SIZE, fault));
            }
            if value.is_null() {
                return Ok(std::ptr::null_mut());
            }
            // SAFETY: the caller's promise.
            Ok(unsafe { value.cast::<cl_mem>().read_unaligned() })
        };
        match (self.parameter.kind, value.is_null()) {
            (ArgumentKind::Global | ArgumentKind::Constant, _) => self.set_buffer(handle()?),
            (ArgumentKind::Sampler, _) => {
                self.set(Argument::Sampler(Sampler::get(handle()?)?.inner))
            }
            (ArgumentKind::Local, true) => self.set(Argument::Local(size)),
            (ArgumentKind::Local, false) => Err(self.refuse(
                CL_INVALID_ARG_VALUE,
                "is local memory, so arg_value must be null",
            )),
            (_, true) => {
                Err(self.refuse(CL_INVALID_ARG_VALUE, "needs a value, but arg_value is null"))
            }
            (ArgumentKind::Image(access), false) => self.set_image(handle()?, access),
            (ArgumentKind::Value, false) => {
                // SAFETY: the caller's promise.
                self.set(Argument::Value(
                    unsafe { array(value.cast(), size) }.unwrap_or_default(),
                ))
            }
        }
    }

    /// The specification withholds it for source that was built without the option.
    fn declaration(&self) -> Result<&'a Declaration> {
        let program = self.kernel.program.inner.state();
        let is_withheld =
            program.source().is_some() && !program.options().contains("-cl-kernel-arg-info");
        let declaration = self.parameter.declaration.as_ref().filter(|_| !is_withheld);
        let fault = "has no recorded declaration: build with -cl-kernel-arg-info";
        declaration.ok_or_else(|| self.refuse(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, fault))
    }

    #[inline]
    fn set_buffer(&self, handle: cl_mem) -> Result {
        match handle.is_null() {
            true => self.set(Argument::Pointer(std::ptr::null())),
            false => self.set(Argument::Buffer(Memory::get(handle)?.buffer()?)),
        }
    }

    fn set_image(&self, handle: cl_mem, declared: Access) -> Result {
        let memory = Memory::get(handle)?;
        let (image, allowed) = (memory.image()?, memory.flags.access());
        if allowed != Access::ReadWrite && allowed != declared {
            let fault = format_args!("is {declared:?}, and the image is {allowed:?}");
            return Err(self.refuse(CL_INVALID_ARG_VALUE, fault));
        }
        self.set(Argument::Image(image))
    }
}

pub unsafe extern "C" fn clSetKernelArg(
    kernel: cl_kernel,
    index: cl_uint,
    size: usize,
    value: *const c_void,
) -> cl_int {
    status(|| {
        let kernel = Kernel::get(kernel)?;
        // SAFETY: the caller's promise.
        unsafe { Slot::new(&kernel, index)?.set_from(size, value) }
    })
}

pub extern "C" fn clSetKernelArgSVMPointer(
    kernel: cl_kernel,
    index: cl_uint,
    address: *const c_void,
) -> cl_int {
    status(|| set_pointer(kernel, index, address))
}

pub extern "C" fn clSetKernelArgMemPointerINTEL(
    kernel: cl_kernel,
    index: cl_uint,
    address: *const c_void,
) -> cl_int {
    status(|| set_pointer(kernel, index, address))
}

#[inline]
fn set_pointer(kernel: cl_kernel, index: cl_uint, address: *const c_void) -> Result {
    let kernel = Kernel::get(kernel)?;
    let slot = Slot::new(&kernel, index)?;
    match slot.parameter.kind {
        ArgumentKind::Global | ArgumentKind::Constant => {
            slot.set(Argument::Pointer(address.cast()))
        }
        _ => Err(slot.refuse(
            CL_INVALID_ARG_VALUE,
            "is not a pointer to global or constant memory",
        )),
    }
}

/// A kernel can reach all memory without being told of it, so the hints are only checked.
pub extern "C" fn clSetKernelExecInfo(
    kernel: cl_kernel,
    name: cl_kernel_exec_info,
    size: usize,
    value: *const c_void,
) -> cl_int {
    status(|| {
        Kernel::get(kernel)?;
        let fits = match name {
            CL_KERNEL_EXEC_INFO_SVM_PTRS | CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => {
                size.is_multiple_of(size_of::<*const c_void>())
            }
            CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM
            | CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL
            | CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL
            | CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => size == size_of::<cl_bool>(),
            _ => {
                return Err(Error::invalid_value(format!(
                    "{name:#x} is not a hint for kernels"
                )));
            }
        };
        let is_given = size == 0 || !value.is_null();
        require(
            fits && is_given,
            CL_INVALID_VALUE,
            "param_value is null or has the wrong size",
        )
    })
}

pub unsafe extern "C" fn clGetKernelArgInfo(
    kernel: cl_kernel,
    index: cl_uint,
    name: cl_kernel_arg_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let kernel = Kernel::get(kernel)?;
        let slot = Slot::new(&kernel, index)?;
        let declaration = slot.declaration()?;
        match name {
            CL_KERNEL_ARG_ADDRESS_QUALIFIER => info.value(address_qualifier(slot.parameter.kind)),
            CL_KERNEL_ARG_ACCESS_QUALIFIER => info.value(access_qualifier(slot.parameter.kind)),
            CL_KERNEL_ARG_TYPE_QUALIFIER => info.value(type_qualifier(declaration)),
            CL_KERNEL_ARG_TYPE_NAME => info.string(&declaration.type_name),
            CL_KERNEL_ARG_NAME => info.string(&declaration.name),
            _ => Err(Error::unknown_query(name)),
        }
    })
}

fn address_qualifier(kind: ArgumentKind) -> cl_kernel_arg_address_qualifier {
    match kind {
        ArgumentKind::Global | ArgumentKind::Image(_) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
        ArgumentKind::Constant => CL_KERNEL_ARG_ADDRESS_CONSTANT,
        ArgumentKind::Local => CL_KERNEL_ARG_ADDRESS_LOCAL,
        ArgumentKind::Value | ArgumentKind::Sampler => CL_KERNEL_ARG_ADDRESS_PRIVATE,
    }
}

fn access_qualifier(kind: ArgumentKind) -> cl_kernel_arg_access_qualifier {
    match kind {
        ArgumentKind::Image(Access::ReadOnly) => CL_KERNEL_ARG_ACCESS_READ_ONLY,
        ArgumentKind::Image(Access::WriteOnly) => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        ArgumentKind::Image(Access::ReadWrite) => CL_KERNEL_ARG_ACCESS_READ_WRITE,
        _ => CL_KERNEL_ARG_ACCESS_NONE,
    }
}

/// A bitfield of 64 bits, though `opencl-sys` declares 32.
fn type_qualifier(declaration: &Declaration) -> cl_bitfield {
    let bits = (u32::from(declaration.is_const) * CL_KERNEL_ARG_TYPE_CONST)
        | (u32::from(declaration.is_restrict) * CL_KERNEL_ARG_TYPE_RESTRICT)
        | (u32::from(declaration.is_volatile) * CL_KERNEL_ARG_TYPE_VOLATILE);
    bits.into()
}
