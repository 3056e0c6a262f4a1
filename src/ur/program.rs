//! Programs: making, building and asking about them.

use std::collections::HashMap;
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::Arc;

use ursa_os::Mutex;
use ursa_runtime::{self as runtime, BinaryType, BuildStatus, Global};

use super::arguments::{
    Answer, check_not_empty, list, objects, release, retain, string, write_optional,
};
use super::context::Context;
use super::device::Device;
use super::error::{Error, Result, ensure, entry, reject};
use super::twin::Twin;
use super::types::*;
use crate::boundary::{Object, Ref, array, c_string};
use crate::cl;

/// Other names for the program's variables, each with the linkage name that it stands for.
type Aliases = HashMap<String, String>;

pub(super) struct Program {
    pub inner: Arc<runtime::Program>,
    pub context: Ref<Context>,
    /// Those that it was made for, and any sub-devices that it has been built for since.
    devices: Mutex<Vec<Ref<Device>>>,
    aliases: Aliases,
    pub twin: Twin<cl::Program>,
}

impl Program {
    /// For those of the context's devices that `inner` is for, or for a part of.
    pub fn wrap(inner: Arc<runtime::Program>, context: Ref<Context>) -> Self {
        let mut devices = context.devices.clone();
        devices.retain(|device| {
            inner
                .devices()
                .iter()
                .any(|it| it.is_part_of(&device.inner))
        });
        Self {
            inner,
            devices: Mutex::new(devices),
            context,
            aliases: Aliases::new(),
            twin: Twin::default(),
        }
    }

    pub fn devices(&self) -> Vec<Ref<Device>> {
        self.devices.lock().clone()
    }

    pub fn global(&self, device: &Arc<runtime::Device>, name: &str) -> Result<Global> {
        let find = |name: &str| self.inner.global(device, name);
        let aliased = self.aliases.get(name).and_then(|name| find(name).ok());
        Ok(aliased.map_or_else(|| find(name), Ok)?)
    }
}

/// Adds those of `more` that are new to `devices`.
fn extend(devices: &mut Vec<Ref<Device>>, more: &[Ref<Device>]) {
    for device in more {
        if !devices.contains(device) {
            ursa_os::without_fork(|| devices.push(device.clone()));
        }
    }
}

fn inner(devices: &[Ref<Device>]) -> Vec<Arc<runtime::Device>> {
    devices.iter().map(|device| device.inner.clone()).collect()
}

/// Reads the entries named `ALIAS@global_id_mapping`, whose bytes are a length and a linkage name.
///
/// # Safety
/// The metadata's array, names and values are valid.
unsafe fn aliases(properties: Option<&ur_program_properties_t>) -> Result<Aliases> {
    let Some(&ur_program_properties_t {
        count, pMetadatas, ..
    }) = properties
    else {
        return Ok(Aliases::new());
    };
    let cause = "there is a metadata array, and its count is 0";
    ensure(
        count > 0 || pMetadatas.is_null(),
        UR_RESULT_ERROR_INVALID_SIZE,
        cause,
    )?;
    let alias = |entry: &ur_program_metadata_t| {
        let is_bytes = CEnum::raw(entry.r#type) == UR_PROGRAM_METADATA_TYPE_BYTE_ARRAY.bits();
        // SAFETY: the name is a C string.
        let name = unsafe { c_string(entry.pName) }.filter(|_| is_bytes)?;
        let alias = name.strip_suffix("@global_id_mapping")?.to_owned();
        // SAFETY: a byte array's value points to `size` bytes.
        let bytes = unsafe { array(entry.value.pData.cast::<u8>(), entry.size) }?;
        Some((
            alias,
            String::from_utf8_lossy(bytes.get(size_of::<u64>()..)?).into_owned(),
        ))
    };
    // SAFETY: the caller's promise.
    Ok(unsafe { list(pMetadatas, count, "pMetadatas") }?
        .iter()
        .filter_map(alias)
        .collect())
}

/// Makes a program from a SPIR-V module. Faults in its code show when it is built.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramCreateWithIL(
    hContext: ur_context_handle_t,
    pIL: *const c_void,
    length: usize,
    pProperties: Option<&ur_program_properties_t>,
    phProgram: Option<&mut MaybeUninit<ur_program_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let (il, handle) = (required!(pIL), required!(phProgram));
        // SAFETY: the module has `length` bytes, and the properties are valid.
        let (il, aliases) = unsafe {
            (
                array(il.cast(), length).unwrap_or_default(),
                aliases(pProperties)?,
            )
        };
        let context = Context::get(hContext)?;
        check_not_empty(length)?;
        let inner = runtime::Program::from_il(&context.inner, il)?;
        handle.write(
            Program {
                aliases,
                ..Program::wrap(inner, context)
            }
            .into_handle(),
        );
        Ok(())
    })
}

/// Loads what `UR_PROGRAM_INFO_BINARIES` gave, on any CPU and from any earlier Ursa. Each device
/// has a binary of its own. The program must still be built or linked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramCreateWithBinary(
    hContext: ur_context_handle_t,
    numDevices: u32,
    phDevices: *mut ur_device_handle_t,
    pLengths: *mut usize,
    ppBinaries: *mut *const u8,
    pProperties: Option<&ur_program_properties_t>,
    phProgram: Option<&mut MaybeUninit<ur_program_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let (lengths, binaries) = (required!(pLengths), required!(ppBinaries));
        let handle = required!(phProgram);
        // SAFETY: the array has `numDevices` handles, and the properties are valid.
        let (devices, aliases) = unsafe {
            (
                objects::<Device>(phDevices, numDevices, "phDevices")?,
                aliases(pProperties)?,
            )
        };
        let context = Context::get(hContext)?;
        check_not_empty(devices.len())?;
        let mut pairs = Vec::new();
        for (index, device) in devices.iter().enumerate() {
            // SAFETY: both arrays have an entry for each device, and the binary has its length.
            let binary = unsafe { array(binaries.add(index).read(), lengths.add(index).read()) };
            let null = || {
                reject(
                    UR_RESULT_ERROR_INVALID_VALUE,
                    format!("binary {index} is null"),
                )
            };
            pairs.push((&device.inner, binary.ok_or_else(null)?));
        }
        let inner = runtime::Program::from_binaries(&context.inner, &pairs)?;
        handle.write(
            Program {
                inner,
                context,
                devices: Mutex::new(devices),
                aliases,
                twin: Twin::default(),
            }
            .into_handle(),
        );
        Ok(())
    })
}

fn check_devices(context: &Context, devices: &[Ref<Device>]) -> Result<()> {
    Ok(devices
        .iter()
        .try_for_each(|device| context.inner.check_device(&device.inner))?)
}

type Step = fn(&runtime::Program, &[Arc<runtime::Device>], &str) -> runtime::Result<()>;
const BUILD: Step = runtime::Program::build_for;
const COMPILE: Step = |program, devices, options| program.compile_for(devices, options, &[]);

/// No `devices` stands for all the program's.
///
/// # Safety
/// `options` is null or a C string.
unsafe fn run_step(
    step: Step,
    program: ur_program_handle_t,
    devices: &[Ref<Device>],
    options: *const c_char,
) -> Result<()> {
    let program = Program::get(program)?;
    check_devices(&program.context, devices)?;
    let targets = match devices {
        [] => inner(&program.devices()),
        named => inner(named),
    };
    // SAFETY: the caller's promise.
    let options = unsafe { c_string(options) }.unwrap_or_default();
    let outcome = step(&program.inner, &targets, &options);
    if outcome != Err(runtime::Error::DeviceNotInProgram) {
        // libsycl looks among the program's devices for the one that it built for.
        extend(&mut program.devices.lock(), devices);
    }
    Ok(outcome?)
}

/// Finds every fault and places the program's variables. A kernel's machine code is made when it
/// is first launched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramBuild(
    hContext: ur_context_handle_t,
    hProgram: ur_program_handle_t,
    pOptions: *const c_char,
) -> ur_result_t {
    entry(|| {
        Context::get(hContext)?;
        // SAFETY: the options are null or a C string.
        unsafe { run_step(BUILD, hProgram, &[], pOptions) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramBuildExp(
    hProgram: ur_program_handle_t,
    numDevices: u32,
    phDevices: *mut ur_device_handle_t,
    pOptions: *const c_char,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the array has `numDevices` handles, and the options are null or a C string.
        unsafe {
            run_step(
                BUILD,
                hProgram,
                &objects(phDevices, numDevices, "phDevices")?,
                pOptions,
            )
        }
    })
}

/// Checks a program, and leaves its imports for `urProgramLink`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramCompile(
    hContext: ur_context_handle_t,
    hProgram: ur_program_handle_t,
    pOptions: *const c_char,
) -> ur_result_t {
    entry(|| {
        Context::get(hContext)?;
        // SAFETY: the options are null or a C string.
        unsafe { run_step(COMPILE, hProgram, &[], pOptions) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramCompileExp(
    hProgram: ur_program_handle_t,
    numDevices: u32,
    phDevices: *mut ur_device_handle_t,
    pOptions: *const c_char,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the array has `numDevices` handles, and the options are null or a C string.
        unsafe {
            run_step(
                COMPILE,
                hProgram,
                &objects(phDevices, numDevices, "phDevices")?,
                pOptions,
            )
        }
    })
}

/// The new program is for all the context's devices, but is linked only for `devices`, if any are given.
///
/// # Safety
/// `inputs` is null or has `count` handles, and `options` is null or a C string.
unsafe fn link(
    context: ur_context_handle_t,
    devices: &[Ref<Device>],
    (inputs, count): (*const ur_program_handle_t, u32),
    options: *const c_char,
    output: &mut ur_program_handle_t,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let (inputs, options) = unsafe {
        (
            objects::<Program>(inputs, count, "phPrograms")?,
            c_string(options),
        )
    };
    let context = Context::get(context)?;
    check_not_empty(inputs.len())?;
    check_devices(&context, devices)?;
    let parts: Vec<_> = inputs.iter().map(|input| &*input.inner).collect();
    let (mut all, named) = (context.devices.clone(), inner(devices));
    extend(&mut all, devices);
    let wanted = |device: &_| named.is_empty() || named.iter().any(|it| Arc::ptr_eq(it, device));
    let options = options.unwrap_or_default();
    let (inner, outcome) =
        runtime::Program::link(&context.inner, &inner(&all), wanted, &parts, &options);
    let aliases = inputs
        .iter()
        .flat_map(|input| input.aliases.clone())
        .collect();
    *output = Program {
        aliases,
        devices: Mutex::new(all),
        ..Program::wrap(inner, context)
    }
    .into_handle();
    let lacks_input = |device: &Arc<_>| parts.iter().any(|it| it.binary_for(device).is_none());
    let cause = "a program to be linked has not been compiled for one of the devices";
    ensure(
        !named.iter().any(lacks_input),
        UR_RESULT_ERROR_INVALID_OPERATION,
        cause,
    )?;
    outcome.map_err(|error| {
        Error::from(error).recode(
            UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE,
            UR_RESULT_ERROR_PROGRAM_LINK_FAILURE,
        )
    })
}

/// After a failure `*phProgram` is null, or a program that holds the log and must be released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramLink(
    hContext: ur_context_handle_t,
    count: u32,
    phPrograms: *const ur_program_handle_t,
    pOptions: *const c_char,
    phProgram: Option<&mut MaybeUninit<ur_program_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phProgram).write(null_mut());
        // SAFETY: the array has `count` handles, and the options are null or a C string.
        unsafe { link(hContext, &[], (phPrograms, count), pOptions, output) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramLinkExp(
    hContext: ur_context_handle_t,
    numDevices: u32,
    phDevices: *mut ur_device_handle_t,
    count: u32,
    phPrograms: *const ur_program_handle_t,
    pOptions: *const c_char,
    phProgram: Option<&mut MaybeUninit<ur_program_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phProgram).write(null_mut());
        // SAFETY: the arrays have the lengths given, and the options are null or a C string.
        unsafe {
            let devices = objects(phDevices, numDevices, "phDevices")?;
            link(hContext, &devices, (phPrograms, count), pOptions, output)
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urProgramRetain(hProgram: ur_program_handle_t) -> ur_result_t {
    entry(|| retain::<Program>(hProgram))
}

#[unsafe(no_mangle)]
pub extern "C" fn urProgramRelease(hProgram: ur_program_handle_t) -> ur_result_t {
    entry(|| release::<Program>(hProgram))
}

/// The address of a kernel, or of a function that is exported or has its address taken. C can call
/// a function that takes scalars and pointers. It uses this device's variables, and lasts until
/// the program is rebuilt or released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramGetFunctionPointer(
    hDevice: ur_device_handle_t,
    hProgram: ur_program_handle_t,
    pFunctionName: *const c_char,
    ppFunctionPointer: Option<&mut MaybeUninit<*mut c_void>>,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the name is a C string.
        let name = unsafe { string(pFunctionName, "pFunctionName") }?;
        let address = required!(ppFunctionPointer).write(null_mut());
        let program = Program::get(hProgram)?;
        let device = program.context.device(hDevice)?;
        let found = program.inner.function_pointer(&device.inner, &name)?;
        *address = found.cast_mut().cast();
        Ok(())
    })
}

/// The storage that the program's kernels use on this device, found by linkage name, by
/// host-access name, or through `global_id_mapping` metadata.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramGetGlobalVariablePointer(
    hDevice: ur_device_handle_t,
    hProgram: ur_program_handle_t,
    pGlobalVariableName: *const c_char,
    pGlobalVariableSizeRet: Option<&mut MaybeUninit<usize>>,
    ppGlobalVariablePointerRet: Option<&mut MaybeUninit<*mut c_void>>,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the name is a C string.
        let name = unsafe { string(pGlobalVariableName, "pGlobalVariableName") }?;
        let address = required!(ppGlobalVariablePointerRet);
        let program = Program::get(hProgram)?;
        let global = program.global(&program.context.device(hDevice)?.inner, &name)?;
        write_optional(pGlobalVariableSizeRet, global.size());
        address.write(global.address().cast());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramGetInfo(
    hProgram: ur_program_handle_t,
    propName: MaybeUninit<ur_program_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let program = Program::get(hProgram)?;
        let (state, devices) = (program.inner.state(), program.devices());
        let binaries = (devices.iter()).map(|it| program.inner.state_on(&it.inner).binary());
        match CEnum::decode(propName)? {
            UR_PROGRAM_INFO_REFERENCE_COUNT => answer.value(program.reference_count()),
            UR_PROGRAM_INFO_CONTEXT => answer.value(program.context.handle()),
            UR_PROGRAM_INFO_NUM_DEVICES => answer.value(devices.len() as u32),
            UR_PROGRAM_INFO_DEVICES => answer.handles(&devices),
            UR_PROGRAM_INFO_IL => answer.slice(state.il().unwrap_or_default()),
            UR_PROGRAM_INFO_BINARY_SIZES => {
                answer.slice(&binaries.map(|it| it.len()).collect::<Vec<_>>())
            }
            // SAFETY: each of the caller's pointers has room for the size that it was told.
            UR_PROGRAM_INFO_BINARIES => unsafe { answer.binaries(&binaries.collect::<Vec<_>>()) },
            UR_PROGRAM_INFO_NUM_KERNELS => answer.value(program.inner.kernel_names()?.len()),
            UR_PROGRAM_INFO_KERNEL_NAMES => answer.string(&program.inner.kernel_names()?.join(";")),
        }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramGetBuildInfo(
    hProgram: ur_program_handle_t,
    hDevice: ur_device_handle_t,
    propName: MaybeUninit<ur_program_build_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let program = Program::get(hProgram)?;
        let state = program
            .inner
            .state_on(&program.context.device(hDevice)?.inner);
        match CEnum::decode(propName)? {
            UR_PROGRAM_BUILD_INFO_STATUS => answer.value(match state.status() {
                BuildStatus::None => UR_PROGRAM_BUILD_STATUS_NONE,
                BuildStatus::Error => UR_PROGRAM_BUILD_STATUS_ERROR,
                BuildStatus::Success => UR_PROGRAM_BUILD_STATUS_SUCCESS,
            }),
            UR_PROGRAM_BUILD_INFO_OPTIONS => answer.string(state.options()),
            UR_PROGRAM_BUILD_INFO_LOG => answer.string(state.log()),
            UR_PROGRAM_BUILD_INFO_BINARY_TYPE => answer.value(match state.binary_type() {
                BinaryType::None => UR_PROGRAM_BINARY_TYPE_NONE,
                BinaryType::Object => UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
                BinaryType::Library => UR_PROGRAM_BINARY_TYPE_LIBRARY,
                BinaryType::Executable if state.executable().is_ok() => {
                    UR_PROGRAM_BINARY_TYPE_EXECUTABLE
                }
                // A loaded binary must still be built or linked.
                BinaryType::Executable => UR_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            }),
        }
    })
}

/// Calls add up, and take effect at the next build or compile. A boolean has one byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urProgramSetSpecializationConstants(
    hProgram: ur_program_handle_t,
    count: u32,
    pSpecConstants: *const ur_specialization_constant_info_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the array has `count` entries.
        let constants = unsafe { spec_constants(pSpecConstants, count) }?;
        let program = Program::get(hProgram)?;
        Ok(constants
            .into_iter()
            .try_for_each(|(id, value)| program.inner.set_spec_constant(id, value))?)
    })
}

/// Each constant's id and value.
///
/// # Safety
/// `pSpecConstants` is null or has `count` entries, whose values are null or have their sizes.
pub(super) unsafe fn spec_constants<'a>(
    pSpecConstants: *const ur_specialization_constant_info_t,
    count: u32,
) -> Result<Vec<(u32, &'a [u8])>> {
    // SAFETY: the caller's promise.
    let constants = unsafe { list(required!(pSpecConstants), count, "pSpecConstants") }?;
    check_not_empty(constants.len())?;
    let read = |&ur_specialization_constant_info_t { id, size, pValue }| {
        let cause = || format!("the value of constant {id} is null");
        // SAFETY: the caller's promise.
        let value = unsafe { array(pValue.cast(), size) };
        Ok((
            id,
            value.ok_or_else(|| reject(UR_RESULT_ERROR_INVALID_VALUE, cause()))?,
        ))
    };
    constants.iter().map(read).collect()
}
