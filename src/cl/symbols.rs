//! The addresses of a program's variables and functions, through which OpenMP's runtime maps them.

use std::ffi::{c_char, c_void};

use opencl_sys::*;
use ursa_runtime::{self as runtime, CompilerError};

use super::Program;
use super::error::{Error, require, status, store};
use crate::boundary::{Object, c_string};

/// Callers tell a name that the program lacks from other failures by its code.
fn with_own_code(error: runtime::Error) -> Error {
    use CompilerError::{NoSuchFunction, NoSuchGlobal};
    match error {
        runtime::Error::Compiler(NoSuchFunction(_) | NoSuchGlobal(_)) => {
            Error::from(error).with_code(CL_INVALID_ARG_VALUE)
        }
        _ => error.into(),
    }
}

pub unsafe extern "C" fn clGetDeviceGlobalVariablePointerINTEL(
    device: cl_device_id,
    program: cl_program,
    name: *const c_char,
    size: *mut usize,
    address: *mut *mut c_void,
) -> cl_int {
    status(|| {
        let program = Program::get(program)?;
        let device = program.device(device)?;
        // SAFETY: the caller's promise.
        let name = unsafe { c_string(name) }.ok_or_else(|| Error::null("the name"))?;
        require(
            !address.is_null(),
            CL_INVALID_VALUE,
            "the place for the address is null",
        )?;
        let global = program
            .inner
            .global(&device, &name)
            .map_err(with_own_code)?;
        // SAFETY: the caller's promise.
        unsafe {
            store(size, global.size());
            store(address, global.address().cast());
        }
        Ok(())
    })
}

pub unsafe extern "C" fn clGetDeviceFunctionPointerINTEL(
    device: cl_device_id,
    program: cl_program,
    name: *const c_char,
    address: *mut cl_ulong,
) -> cl_int {
    status(|| {
        let program = Program::get(program)?;
        let device = program.device(device)?;
        // SAFETY: the caller's promise.
        let name = unsafe { c_string(name) }.ok_or_else(|| Error::null("the name"))?;
        require(
            !address.is_null(),
            CL_INVALID_VALUE,
            "the place for the address is null",
        )?;
        let found = program.inner.function_pointer(&device, &name);
        let found = found.map_err(with_own_code)?.expose_provenance();
        // SAFETY: the caller's promise.
        unsafe { store(address, found as cl_ulong) };
        Ok(())
    })
}
