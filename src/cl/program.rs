//! Making programs, and asking about them.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;

use opencl_sys::*;
use ursa_runtime::{self as runtime, BinaryType, BuildStatus};

use super::error::{Error, Result, create, require, status, store};
use super::lists::{optional, required};
use super::{Context, Device, Info};
use crate::boundary::{Failure, Object, Ref, array};

pub struct Program {
    pub inner: Arc<runtime::Program>,
    pub context: Ref<Context>,
    pub devices: Vec<Ref<Device>>,
}

impl Program {
    /// A program for all of its context's devices.
    fn new(inner: Arc<runtime::Program>, context: Ref<Context>) -> Self {
        Self {
            inner,
            devices: context.devices.clone(),
            context,
        }
    }

    /// Accepts the program's devices and their sub-devices.
    pub(super) fn device(&self, device: cl_device_id) -> Result<Arc<runtime::Device>> {
        let device = Device::get(device)?;
        let is_ours = self
            .devices
            .iter()
            .any(|own| device.inner.is_part_of(&own.inner));
        require(
            is_ours,
            CL_INVALID_DEVICE,
            "the device is not one of the program's",
        )?;
        Ok(device.inner.clone())
    }
}

/// The devices of `context` that a list names, or all of them if there is no list.
///
/// # Safety
/// `list` is null or holds `count` handles.
pub unsafe fn chosen_devices(
    context: &Context,
    list: *const cl_device_id,
    count: cl_uint,
) -> Result<Vec<Ref<Device>>> {
    // SAFETY: the caller's promise.
    let devices = Device::distinct(unsafe { optional("device_list", list, count) }?)?;
    for device in &devices {
        context.inner.check_device(&device.inner)?;
    }
    Ok(if devices.is_empty() {
        context.devices.clone()
    } else {
        devices
    })
}

/// The caller's bytes, of which there must be some.
///
/// # Safety
/// `start` is null or holds `length` bytes, which stay unchanged for `'a`.
unsafe fn bytes<'a>(name: &str, start: *const u8, length: usize) -> Result<&'a [u8]> {
    // SAFETY: the caller's promise.
    let bytes = unsafe { array(start, length) }.filter(|bytes| !bytes.is_empty());
    bytes.ok_or_else(|| Error::invalid_value(format!("{name} is null or empty")))
}

/// # Safety
/// The arguments are as `clCreateProgramWithSource` takes them.
unsafe fn join_source(strings: &[*const c_char], lengths: *const usize) -> Result<Vec<u8>> {
    let mut source = Vec::new();
    for (index, &string) in strings.iter().enumerate() {
        require(
            !string.is_null(),
            CL_INVALID_VALUE,
            "one of the strings is null",
        )?;
        // SAFETY: the caller's promise; a string without a length ends in a NUL.
        let text = unsafe {
            match if lengths.is_null() {
                0
            } else {
                lengths.add(index).read()
            } {
                0 => CStr::from_ptr(string).to_bytes(),
                length => std::slice::from_raw_parts(string.cast(), length),
            }
        };
        // Lengths that count the terminator, as `sizeof` does, are common.
        source.extend_from_slice(text.strip_suffix(b"\0").unwrap_or(text));
    }
    Ok(source)
}

pub unsafe extern "C" fn clCreateProgramWithSource(
    context: cl_context,
    count: cl_uint,
    strings: *mut *const c_char,
    lengths: *const usize,
    code: *mut cl_int,
) -> cl_program {
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            let context = Context::get(context)?;
            let source = join_source(required("strings", strings, count)?, lengths)?;
            let inner = runtime::Program::from_source(&context.inner, &source)?;
            Ok(Program::new(inner, context).into_handle())
        })
    }
}

pub unsafe extern "C" fn clCreateProgramWithIL(
    context: cl_context,
    module: *const c_void,
    length: usize,
    code: *mut cl_int,
) -> cl_program {
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            let context = Context::get(context)?;
            let inner =
                runtime::Program::from_il(&context.inner, bytes("il", module.cast(), length)?)?;
            Ok(Program::new(inner, context).into_handle())
        })
    }
}

pub unsafe extern "C" fn clCreateProgramWithBinary(
    context: cl_context,
    count: cl_uint,
    devices: *const cl_device_id,
    lengths: *const usize,
    binaries: *mut *const u8,
    statuses: *mut cl_int,
    code: *mut cl_int,
) -> cl_program {
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            let context = Context::get(context)?;
            let distinct = chosen_devices(&context, devices, count)?;
            let devices = required("device_list", devices, count)?.iter();
            let devices = devices.map(|&it| Ok(Device::get(it)?.inner.clone()));
            let devices = devices.collect::<Result<Vec<_>>>()?;
            let starts = required("binaries", binaries, count)?.iter();
            let binaries = starts.zip(required("lengths", lengths, count)?);
            let binaries = binaries.map(|(&start, &length)| bytes("a binary", start, length));
            let inner = (binaries.clone().collect::<Result<Vec<_>>>()).and_then(|binaries| {
                let pairs: Vec<_> = devices.iter().zip(binaries).collect();
                Ok(runtime::Program::from_binaries(&context.inner, &pairs)?)
            });
            for (index, binary) in binaries.enumerate().filter(|_| !statuses.is_null()) {
                let check = |binary| Ok(runtime::Program::read_binary(&context.inner, binary)?);
                let fault = inner.is_err().then(|| binary.and_then(check).err());
                let status = fault.flatten().map_or(CL_SUCCESS, |it| it.result_code());
                store(statuses.add(index), status);
            }
            Ok(Program {
                inner: inner?,
                context,
                devices: distinct,
            }
            .into_handle())
        })
    }
}

pub unsafe extern "C" fn clSetProgramSpecializationConstant(
    program: cl_program,
    id: cl_uint,
    size: usize,
    value: *const c_void,
) -> cl_int {
    status(|| {
        let program = Program::get(program)?;
        let is_spirv = program.inner.state().il().is_some();
        require(
            is_spirv,
            CL_INVALID_PROGRAM,
            "the program was not made from SPIR-V",
        )?;
        // SAFETY: the caller's promise.
        Ok(program
            .inner
            .set_spec_constant(id, unsafe { bytes("spec_value", value.cast(), size) }?)?)
    })
}

pub unsafe extern "C" fn clGetProgramInfo(
    program: cl_program,
    name: cl_program_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let program = Program::get(program)?;
        let (state, devices) = (program.inner.state(), &program.devices);
        let binaries = (devices.iter()).map(|it| program.inner.state_on(&it.inner).binary());
        match name {
            CL_PROGRAM_REFERENCE_COUNT => info.value(program.reference_count()),
            CL_PROGRAM_CONTEXT => info.value(program.context.handle()),
            CL_PROGRAM_NUM_DEVICES => info.value(devices.len() as cl_uint),
            CL_PROGRAM_DEVICES => info.handles(devices),
            CL_PROGRAM_SOURCE => info.slice(&[state.source().unwrap_or_default(), b"\0"].concat()),
            CL_PROGRAM_IL => info.slice(state.il().unwrap_or_default()),
            CL_PROGRAM_BINARY_SIZES => info.slice(&binaries.map(|it| it.len()).collect::<Vec<_>>()),
            // SAFETY: the caller's promise.
            CL_PROGRAM_BINARIES => unsafe { info.binaries(&binaries.collect::<Vec<_>>()) },
            CL_PROGRAM_NUM_KERNELS => info.value(program.inner.kernel_names()?.len()),
            CL_PROGRAM_KERNEL_NAMES => info.string(&program.inner.kernel_names()?.join(";")),
            CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
                state.executable()?;
                info.value(CL_FALSE)
            }
            _ => Err(Error::unknown_query(name)),
        }
    })
}

pub unsafe extern "C" fn clGetProgramBuildInfo(
    program: cl_program,
    device: cl_device_id,
    name: cl_program_build_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let program = Program::get(program)?;
        let state = program.inner.state_on(&*program.device(device)?);
        match name {
            CL_PROGRAM_BUILD_STATUS => info.value(match state.status() {
                BuildStatus::None => CL_BUILD_NONE,
                BuildStatus::Error => CL_BUILD_ERROR,
                BuildStatus::Success => CL_BUILD_SUCCESS,
            }),
            CL_PROGRAM_BUILD_OPTIONS => info.string(state.options()),
            CL_PROGRAM_BUILD_LOG => info.string(state.log()),
            CL_PROGRAM_BINARY_TYPE => info.value(match state.binary_type() {
                BinaryType::None => CL_PROGRAM_BINARY_TYPE_NONE,
                BinaryType::Object => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                BinaryType::Library => CL_PROGRAM_BINARY_TYPE_LIBRARY,
                BinaryType::Executable => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
            }),
            CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => info.value(
                state
                    .executable()
                    .map_or(0, |built| built.global_bytes() as usize),
            ),
            _ => Err(Error::unknown_query(name)),
        }
    })
}
