//! Kernels and their arguments.

use std::borrow::Cow;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use ursa_os::{Mutex, OnceLock};
use ursa_runtime::{self as runtime, Argument};

use super::arguments::{Answer, check_flags, optional, release, retain, string};
use super::buffer::Memory;
use super::device::Device;
use super::error::{Error, Result, ensure, entry};
use super::program::{Program, spec_constants};
use super::sampler::Sampler;
use super::twin::Twin;
use super::types::*;
use crate::boundary::{Object, Ref, array};
use crate::cl;

pub(super) struct Kernel {
    original: Arc<runtime::Kernel>,
    /// Takes the original's place once the kernel has specialisation constants of its own. Until
    /// then, no call pays for the lock.
    specialised: OnceLock<Mutex<Arc<runtime::Kernel>>>,
    pub program: Ref<Program>,
    pub twin: Twin<cl::Kernel>,
}

impl Kernel {
    pub fn wrap(
        original: Arc<runtime::Kernel>,
        program: Ref<Program>,
        twin: Twin<cl::Kernel>,
    ) -> Self {
        Self {
            original,
            specialised: OnceLock::new(),
            program,
            twin,
        }
    }

    /// A copy with the same arguments, which are then its own.
    pub fn detached(&self) -> runtime::Kernel {
        runtime::Kernel::clone(&self.inner())
    }

    #[inline]
    pub fn inner(&self) -> Cow<'_, Arc<runtime::Kernel>> {
        match self.specialised.get() {
            None => Cow::Borrowed(&self.original),
            Some(kernel) => Cow::Owned(kernel.lock().clone()),
        }
    }
}

/// An argument, with the object that it borrows from.
pub(super) enum HeldArgument<'a> {
    Plain(Argument<'a>),
    Memory(Ref<Memory>),
}

impl<'a> HeldArgument<'a> {
    /// A null handle is a null pointer to the kernel.
    pub fn memory(handle: ur_mem_handle_t) -> Result<Self> {
        let null = Self::Plain(Argument::Pointer(std::ptr::null()));
        Ok(optional::<Memory>(handle)?.map_or(null, Self::Memory))
    }

    /// # Safety
    /// A non-null `pArgValue` has `size` bytes, which last for `'a`.
    #[inline]
    pub unsafe fn value(pArgValue: *const c_void, size: usize) -> Result<Self> {
        // SAFETY: the caller's promise.
        let bytes = unsafe { array(required!(pArgValue).cast(), size) };
        Ok(Self::Plain(Argument::Value(bytes.unwrap_or_default())))
    }

    #[inline]
    pub fn get(&self) -> Argument<'_> {
        match self {
            Self::Plain(argument) => *argument,
            Self::Memory(memory) => memory.as_argument(),
        }
    }
}

#[inline]
fn set_argument(kernel: ur_kernel_handle_t, index: u32, argument: Argument) -> Result<()> {
    Ok(Kernel::get(kernel)?
        .inner()
        .set_argument(index as usize, argument)?)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urKernelCreate(
    hProgram: ur_program_handle_t,
    pKernelName: *const c_char,
    phKernel: Option<&mut MaybeUninit<ur_kernel_handle_t>>,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the name is a C string.
        let name = unsafe { string(pKernelName, "pKernelName") }?;
        let handle = required!(phKernel);
        let program = Program::get(hProgram)?;
        let inner = Arc::new(runtime::Kernel::new(&program.inner, &name)?);
        handle.write(Kernel::wrap(inner, program, Twin::default()).into_handle());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urKernelSetArgValue(
    hKernel: ur_kernel_handle_t,
    argIndex: u32,
    argSize: usize,
    pProperties: Option<&ur_kernel_arg_value_properties_t>,
    pArgValue: *const c_void,
) -> ur_result_t {
    entry(|| {
        let _ = pProperties;
        // SAFETY: the value has `argSize` bytes.
        let value = unsafe { HeldArgument::value(pArgValue, argSize) }?;
        set_argument(hKernel, argIndex, value.get())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urKernelSetArgLocal(
    hKernel: ur_kernel_handle_t,
    argIndex: u32,
    argSize: usize,
    pProperties: Option<&ur_kernel_arg_local_properties_t>,
) -> ur_result_t {
    entry(|| {
        let _ = pProperties;
        set_argument(hKernel, argIndex, Argument::Local(argSize))
    })
}

/// `pArgValue` is the address that the kernel gets: USM, other host memory, or null.
#[unsafe(no_mangle)]
pub extern "C" fn urKernelSetArgPointer(
    hKernel: ur_kernel_handle_t,
    argIndex: u32,
    pProperties: Option<&ur_kernel_arg_pointer_properties_t>,
    pArgValue: *const c_void,
) -> ur_result_t {
    entry(|| {
        let _ = pProperties;
        set_argument(hKernel, argIndex, Argument::Pointer(pArgValue.cast()))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urKernelSetArgSampler(
    hKernel: ur_kernel_handle_t,
    argIndex: u32,
    pProperties: Option<&ur_kernel_arg_sampler_properties_t>,
    hArgValue: ur_sampler_handle_t,
) -> ur_result_t {
    entry(|| {
        let _ = pProperties;
        set_argument(
            hKernel,
            argIndex,
            Argument::Sampler(Sampler::get(hArgValue)?.inner),
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urKernelSetArgMemObj(
    hKernel: ur_kernel_handle_t,
    argIndex: u32,
    pProperties: Option<&ur_kernel_arg_mem_obj_properties_t>,
    hArgValue: ur_mem_handle_t,
) -> ur_result_t {
    entry(|| {
        check_flags(
            pProperties.map_or(0, |it| it.memoryAccess),
            UR_MEM_FLAGS_MASK,
        )?;
        set_argument(hKernel, argIndex, HeldArgument::memory(hArgValue)?.get())
    })
}

/// A kernel can reach all memory in any case, and has no cache to configure.
#[unsafe(no_mangle)]
pub extern "C" fn urKernelSetExecInfo(
    hKernel: ur_kernel_handle_t,
    propName: MaybeUninit<ur_kernel_exec_info_t>,
    propSize: usize,
    pProperties: Option<&ur_kernel_exec_info_properties_t>,
    pPropValue: *const c_void,
) -> ur_result_t {
    entry(|| {
        let _ = (propSize, pProperties);
        required!(pPropValue);
        Kernel::get(hKernel)?;
        Ok(CEnum::decode(propName).map(drop)?)
    })
}

/// Rebuilds this one kernel, which keeps its arguments. Calls add up. A program that has writable
/// variables is refused, since the new build could not share them; so is a kernel that has a
/// native handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urKernelSetSpecializationConstants(
    hKernel: ur_kernel_handle_t,
    count: u32,
    pSpecConstants: *const ur_specialization_constant_info_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the array has `count` entries.
        let constants = unsafe { spec_constants(pSpecConstants, count) }?;
        let kernel = Kernel::get(hKernel)?;
        let rebuilt = Arc::new(kernel.inner().specialise(&constants)?);
        ensure(
            !kernel.twin.exists(),
            UR_RESULT_ERROR_INVALID_OPERATION,
            "the kernel shares its code with a cl_kernel",
        )?;
        let current = kernel
            .specialised
            .get_or_init(|| Mutex::new(rebuilt.clone()));
        // An assignment would drop the old one first, and a child forked then would find it.
        drop(std::mem::replace(&mut *current.lock(), rebuilt));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urKernelRetain(hKernel: ur_kernel_handle_t) -> ur_result_t {
    entry(|| retain::<Kernel>(hKernel))
}

#[unsafe(no_mangle)]
pub extern "C" fn urKernelRelease(hKernel: ur_kernel_handle_t) -> ur_result_t {
    entry(|| release::<Kernel>(hKernel))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urKernelGetInfo(
    hKernel: ur_kernel_handle_t,
    propName: MaybeUninit<ur_kernel_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let kernel = Kernel::get(hKernel)?;
        let inner = kernel.inner();
        match CEnum::decode(propName)? {
            UR_KERNEL_INFO_FUNCTION_NAME => answer.string(&inner.info().name),
            UR_KERNEL_INFO_NUM_ARGS => answer.value(inner.info().args.len() as u32),
            UR_KERNEL_INFO_REFERENCE_COUNT => answer.value(kernel.reference_count()),
            UR_KERNEL_INFO_CONTEXT => answer.value(kernel.program.context.handle()),
            UR_KERNEL_INFO_PROGRAM => answer.value(kernel.program.handle()),
            UR_KERNEL_INFO_ATTRIBUTES => answer.string(&inner.info().attributes),
            query @ (UR_KERNEL_INFO_NUM_REGS | UR_KERNEL_INFO_SPILL_MEM_SIZE) => {
                Err(Error::inapplicable(query))
            }
        }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urKernelGetGroupInfo(
    hKernel: ur_kernel_handle_t,
    hDevice: ur_device_handle_t,
    propName: MaybeUninit<ur_kernel_group_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let kernel = Kernel::get(hKernel)?;
        let (device, inner) = (Device::get(hDevice)?, kernel.inner());
        let on_device = inner.on(&device.inner);
        let info = on_device.info();
        match CEnum::decode(propName)? {
            UR_KERNEL_GROUP_INFO_WORK_GROUP_SIZE => answer.value(info.max_group_size),
            UR_KERNEL_GROUP_INFO_COMPILE_WORK_GROUP_SIZE => {
                answer.value(info.required_local_size.unwrap_or_default())
            }
            UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE => answer.value(inner.local_bytes(&device.inner)),
            UR_KERNEL_GROUP_INFO_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
                answer.value(info.sub_group_size as usize)
            }
            // A lower bound, as the API allows: what stays out of registers is settled at launch.
            UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE => answer.value(0_usize),
            query => Err(Error::inapplicable(query)),
        }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urKernelGetSubGroupInfo(
    hKernel: ur_kernel_handle_t,
    hDevice: ur_device_handle_t,
    propName: MaybeUninit<ur_kernel_sub_group_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let kernel = Kernel::get(hKernel)?;
        let (device, inner) = (Device::get(hDevice)?, kernel.inner());
        let on_device = inner.on(&device.inner);
        let info = on_device.info();
        answer.value(match CEnum::decode(propName)? {
            UR_KERNEL_SUB_GROUP_INFO_MAX_SUB_GROUP_SIZE => info.sub_group_size,
            UR_KERNEL_SUB_GROUP_INFO_MAX_NUM_SUB_GROUPS => {
                (info.max_group_size as u32).div_ceil(info.sub_group_size)
            }
            UR_KERNEL_SUB_GROUP_INFO_COMPILE_NUM_SUB_GROUPS => 0,
            UR_KERNEL_SUB_GROUP_INFO_SUB_GROUP_SIZE_INTEL => {
                info.required_sub_group_size.unwrap_or(0)
            }
        })
    })
}
