//! Building, compiling and linking. Each is done, and its callback called, before the call returns.

use std::ffi::{c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use opencl_sys::*;
use ursa_runtime::{self as runtime, BinaryType, Header};

use super::context::{Callback, check_user_data};
use super::error::{Error, Result, create, require, status_of};
use super::lists::{optional, required};
use super::program::chosen_devices;
use super::{Context, Program};
use crate::boundary::{Failure, Function, Object, Ref, c_string};

type Devices = [Arc<runtime::Device>];

/// The codes by which one of the three calls blames its options and its program.
struct Step {
    bad_options: cl_int,
    failure: cl_int,
}

const BUILD: Step = Step {
    bad_options: CL_INVALID_BUILD_OPTIONS,
    failure: CL_BUILD_PROGRAM_FAILURE,
};
const COMPILE: Step = Step {
    bad_options: CL_INVALID_COMPILER_OPTIONS,
    failure: CL_COMPILE_PROGRAM_FAILURE,
};
const LINK: Step = Step {
    bad_options: CL_INVALID_LINKER_OPTIONS,
    failure: CL_LINK_PROGRAM_FAILURE,
};

impl Step {
    fn result(&self, outcome: runtime::Result<()>) -> Result {
        outcome
            .map_err(Error::from)
            .map_err(|error| match error.result_code() {
                CL_INVALID_BUILD_OPTIONS => error.with_code(self.bad_options),
                CL_INVALID_OPERATION | CL_INVALID_BINARY | CL_OUT_OF_HOST_MEMORY => error,
                _ => error.with_code(self.failure),
            })
    }

    /// Whether the work began, so that there is a log to read and a callback to call.
    fn began(&self, result: &Result) -> bool {
        result
            .as_ref()
            .err()
            .is_none_or(|error| error.result_code() == self.failure)
    }

    /// # Safety
    /// `callback` may be called with `program` and `data`.
    unsafe fn notify(
        &self,
        result: &Result,
        callback: Option<Callback>,
        program: cl_program,
        data: *mut c_void,
    ) {
        if let Some(callback) = callback.filter(|_| self.began(result)) {
            // SAFETY: the caller's promise.
            unsafe { callback(program, data) };
        }
    }

    /// Does this step to an existing program. `work` is written in the entry point.
    ///
    /// # Safety
    /// The arguments are as `clBuildProgram` takes them.
    unsafe fn run(
        &self,
        handle: cl_program,
        (device_count, devices): (cl_uint, *const cl_device_id),
        options: *const c_char,
        (callback, data): (Option<Callback>, *mut c_void),
        work: impl FnOnce(&Program, &Devices, &str) -> Result<runtime::Result<()>>,
    ) -> cl_int {
        status_of(Function::around(&work), || {
            let program = Program::get(handle)?;
            // SAFETY: the caller's promise.
            let (devices, options) = unsafe {
                (
                    optional("device_list", devices, device_count)?,
                    c_string(options),
                )
            };
            let devices: Vec<_> = match devices {
                [] => program.devices.iter().map(|it| it.inner.clone()).collect(),
                named => (named.iter().map(|&it| program.device(it))).collect::<Result<_>>()?,
            };
            check_user_data(callback.is_some(), data)?;
            if program.inner.has_kernels() {
                return Err(runtime::Error::ProgramHasKernels.into());
            }
            let result = self.result(work(&program, &devices, &options.unwrap_or_default())?);
            // SAFETY: the caller's promise.
            unsafe { self.notify(&result, callback, handle, data) };
            result
        })
    }
}

pub unsafe extern "C" fn clBuildProgram(
    program: cl_program,
    device_count: cl_uint,
    devices: *const cl_device_id,
    options: *const c_char,
    callback: Option<Callback>,
    data: *mut c_void,
) -> cl_int {
    let build = |program: &Program, devices: &Devices, options: &str| {
        Ok(program.inner.build_for(devices, options))
    };
    // SAFETY: the caller's promise.
    unsafe {
        BUILD.run(
            program,
            (device_count, devices),
            options,
            (callback, data),
            build,
        )
    }
}

pub unsafe extern "C" fn clCompileProgram(
    program: cl_program,
    device_count: cl_uint,
    devices: *const cl_device_id,
    options: *const c_char,
    header_count: cl_uint,
    headers: *const cl_program,
    header_names: *mut *const c_char,
    callback: Option<Callback>,
    data: *mut c_void,
) -> cl_int {
    // SAFETY: the caller's promise.
    unsafe {
        COMPILE.run(
            program,
            (device_count, devices),
            options,
            (callback, data),
            |program, devices, options| {
                let headers = optional("input_headers", headers, header_count)?;
                let names = optional("header_include_names", header_names, header_count)?;
                let names = names
                    .iter()
                    .map(|&name| c_string(name).ok_or_else(|| Error::null("a header's name")));
                compile(
                    program,
                    devices,
                    options,
                    headers,
                    &names.collect::<Result<Vec<_>>>()?,
                )
            },
        )
    }
}

fn compile(
    program: &Program,
    devices: &Devices,
    options: &str,
    headers: &[cl_program],
    names: &[impl AsRef<str>],
) -> Result<runtime::Result<()>> {
    let state = program.inner.state();
    let has_code = state.source().or(state.il()).is_some();
    require(
        has_code,
        CL_INVALID_OPERATION,
        "the program has neither source nor SPIR-V",
    )?;
    let states = headers
        .iter()
        .map(|&header| Ok(Program::get(header)?.inner.state()));
    let states = states.collect::<Result<Vec<_>>>()?;
    let headers = states.iter().zip(names).map(|(state, name)| {
        let no_source = || Error::new(CL_INVALID_OPERATION, "a header has no source");
        Ok(Header {
            name: name.as_ref(),
            source: state.source().ok_or_else(no_source)?,
        })
    });
    Ok(program
        .inner
        .compile_for(devices, options, &headers.collect::<Result<Vec<_>>>()?))
}

pub unsafe extern "C" fn clLinkProgram(
    context: cl_context,
    device_count: cl_uint,
    devices: *const cl_device_id,
    options: *const c_char,
    input_count: cl_uint,
    inputs: *const cl_program,
    callback: Option<Callback>,
    data: *mut c_void,
    code: *mut cl_int,
) -> cl_program {
    // A link that fails still gives its program, for the log.
    let mut linked = null_mut();
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            let context = Context::get(context)?;
            let devices = chosen_devices(&context, devices, device_count)?;
            let inputs = required("input_programs", inputs, input_count)?;
            check_user_data(callback.is_some(), data)?;
            let targets: Vec<_> = devices.iter().map(|it| it.inner.clone()).collect();
            let inputs = (inputs.iter()).map(|&input| linkable(input, &context, &targets));
            let inputs = inputs.collect::<Result<Vec<_>>>()?;
            let inputs: Vec<_> = inputs.iter().map(|input| &*input.inner).collect();
            let options = c_string(options).unwrap_or_default();
            let (inner, outcome) =
                runtime::Program::link(&context.inner, &targets, |_| true, &inputs, &options);
            let result = LINK.result(outcome);
            if LINK.began(&result) {
                linked = Program {
                    inner,
                    context,
                    devices,
                }
                .into_handle();
            }
            LINK.notify(&result, callback, linked, data);
            result.map(|()| linked)
        })
    };
    linked
}

fn linkable(handle: cl_program, context: &Context, devices: &Devices) -> Result<Ref<Program>> {
    let program = Program::get(handle)?;
    context.check_same(&program.context, "a program")?;
    let mut binaries = devices.iter().filter_map(|it| program.inner.binary_for(it));
    let is_linkable = binaries.all(|it| it.binary_type() != BinaryType::Executable);
    require(
        is_linkable,
        CL_INVALID_OPERATION,
        "only compiled objects and libraries can be linked",
    )?;
    Ok(program)
}
