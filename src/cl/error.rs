//! Why an OpenCL call fails, and how each kind of entry point reports it.

use std::borrow::Cow;
use std::ffi::c_void;

use opencl_sys::*;
use ursa_os::log::{self, Level};
use ursa_runtime::{self as runtime, CompilerError};

use crate::boundary::{BadHandle, Failure, Function, Panic, ShortBuffer, guard, write_array};

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A rule of the specification is broken, and it names this code.
    #[error("{1}")]
    Refused(cl_int, Cow<'static, str>),
    #[error(transparent)]
    Handle(#[from] BadHandle<cl_int>),
    #[error(transparent)]
    ShortBuffer(#[from] ShortBuffer),
    #[error(transparent)]
    Runtime(Box<runtime::Error>),
    #[error(transparent)]
    Panic(#[from] Panic),
}

impl From<runtime::Error> for Error {
    fn from(error: runtime::Error) -> Self {
        Self::Runtime(Box::new(error))
    }
}

impl From<CompilerError> for Error {
    fn from(error: CompilerError) -> Self {
        runtime::Error::from(error).into()
    }
}

impl Error {
    pub fn new(code: cl_int, cause: impl Into<Cow<'static, str>>) -> Self {
        Self::Refused(code, cause.into())
    }

    pub fn invalid_value(cause: impl Into<Cow<'static, str>>) -> Self {
        Self::new(CL_INVALID_VALUE, cause)
    }

    pub fn null(parameter: &str) -> Self {
        Self::invalid_value(format!("{parameter} is null"))
    }

    pub fn unknown_query(name: cl_uint) -> Self {
        Self::invalid_value(format!(
            "{name:#x} is not something that this query answers"
        ))
    }

    /// The same cause under another code, for a call that has its own.
    pub fn with_code(self, code: cl_int) -> Self {
        Self::new(code, self.to_string())
    }
}

impl Failure for Error {
    fn result_code(&self) -> cl_int {
        match self {
            Self::Refused(code, _) => *code,
            Self::Handle(handle) => handle.code,
            Self::ShortBuffer(_) => CL_INVALID_VALUE,
            Self::Runtime(error) => runtime_code(error),
            Self::Panic(_) => CL_OUT_OF_RESOURCES,
        }
    }
}

/// Fails with `code` unless the specification's `rule` holds.
#[inline]
pub fn require(rule: bool, code: cl_int, otherwise: &'static str) -> Result {
    if rule {
        Ok(())
    } else {
        Err(Error::new(code, otherwise))
    }
}

/// Runs the body of an entry point that returns its code. It knows the name from the closure's type.
#[inline]
pub fn status(body: impl FnOnce() -> Result) -> cl_int {
    status_of(Function::around(&body), body)
}

/// The same for a closure that is written elsewhere.
#[inline]
pub fn status_of(function: Function, body: impl FnOnce() -> Result) -> cl_int {
    guard(function, body).map_or_else(|error| failure(function, &error), |()| CL_SUCCESS)
}

#[cold]
fn failure(function: Function, error: &Error) -> cl_int {
    let code = error.result_code();
    if let Error::Runtime(cause) = error
        && let runtime::Error::Compiler(CompilerError::Refused { .. }) = **cause
    {
        log::explain_once(format_args!("{function}: {error}"));
    }
    log::write(Level::Info, format_args!("{function} -> {code}: {error}"));
    code
}

/// Runs the body of an entry point that returns a handle or an address, and stores its code.
///
/// # Safety
/// `code` is null or writable.
pub unsafe fn create(code: *mut cl_int, body: impl FnOnce() -> Result<*mut c_void>) -> *mut c_void {
    let (function, mut made) = (Function::around(&body), std::ptr::null_mut());
    let outcome = status_of(function, || body().map(|result| made = result));
    // SAFETY: the caller's promise.
    unsafe { store(code, outcome) };
    made
}

/// Writes an output that the caller may not want.
///
/// # Safety
/// `target` is null or writable.
pub unsafe fn store<T>(target: *mut T, value: T) {
    // SAFETY: the caller's promise.
    unsafe { write_array(target, 1, [value]) }
}

pub fn runtime_code(error: &runtime::Error) -> cl_int {
    use runtime::Error as E;
    match error {
        E::Compiler(error) => compiler_code(error),
        E::InvalidValue(_)
        | E::InvalidAlignment(_)
        | E::UnknownAllocation(_)
        | E::OutOfBounds(_)
        | E::InvalidSize(_)
        | E::NotMapped(_) => CL_INVALID_VALUE,
        E::InvalidOperation(_) | E::ProgramHasKernels => CL_INVALID_OPERATION,
        E::KernelDiffers(_) => CL_INVALID_KERNEL_DEFINITION,
        E::DeviceNotInContext | E::DeviceNotInProgram => CL_INVALID_DEVICE,
        E::PartitionFailed(_) => CL_DEVICE_PARTITION_FAILED,
        E::InvalidPartitionCount(_) => CL_INVALID_DEVICE_PARTITION_COUNT,
        E::AllocationSize { .. } => CL_INVALID_BUFFER_SIZE,
        E::OutOfMemory(_) => CL_MEM_OBJECT_ALLOCATION_FAILURE,
        E::Overlap => CL_MEM_COPY_OVERLAP,
        E::NestedSubBuffer => CL_INVALID_MEM_OBJECT,
        E::InvalidImageSize(_) => CL_INVALID_IMAGE_SIZE,
        E::InvalidImageDescription(_) => CL_INVALID_IMAGE_DESCRIPTOR,
        E::ArgumentIndex { .. } => CL_INVALID_ARG_INDEX,
        E::ArgumentSize { .. } | E::EmptyLocalArgument { .. } => CL_INVALID_ARG_SIZE,
        E::ArgumentKind { .. } => CL_INVALID_ARG_VALUE,
        E::ArgumentNotSet { .. } => CL_INVALID_KERNEL_ARGS,
        E::NotYetProfiled => CL_PROFILING_INFO_NOT_AVAILABLE,
        E::UserEventFailed(status) => *status,
        E::DependencyFailed(_) => CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        E::UserEventAbandoned => CL_INVALID_EVENT,
        E::OutOfResources(_) | E::LostInFork | E::NoThread(_) | E::Panicked => CL_OUT_OF_RESOURCES,
    }
}

fn compiler_code(error: &CompilerError) -> cl_int {
    use CompilerError as E;
    match error {
        E::InvalidSetting { .. } => CL_DEVICE_NOT_FOUND,
        E::InvalidSpirv(_)
        | E::SpecConstantSize { .. }
        | E::NoSuchFunction(_)
        | E::NoSuchGlobal(_) => CL_INVALID_VALUE,
        E::InvalidBinary(_) => CL_INVALID_BINARY,
        E::InvalidOptions(_) => CL_INVALID_BUILD_OPTIONS,
        E::UnknownSpecConstant(_) => CL_INVALID_SPEC_ID,
        // Clients show the log for this code alone, and without clang the log says what to install.
        E::Compile(_) | E::Link(_) | E::NoCompiler(_) => CL_BUILD_PROGRAM_FAILURE,
        E::InvalidOperation(_) => CL_INVALID_OPERATION,
        E::NotExecutable => CL_INVALID_PROGRAM_EXECUTABLE,
        E::Refused { .. } => CL_INVALID_KERNEL_DEFINITION,
        E::NoSuchKernel(_) => CL_INVALID_KERNEL_NAME,
        E::InvalidDimensions(_) => CL_INVALID_WORK_DIMENSION,
        E::InvalidGlobalSize(_) => CL_INVALID_GLOBAL_WORK_SIZE,
        E::InvalidGlobalOffset(_) => CL_INVALID_GLOBAL_OFFSET,
        E::InvalidItemSize(_) => CL_INVALID_WORK_ITEM_SIZE,
        E::InvalidLocalSize(_) => CL_INVALID_WORK_GROUP_SIZE,
        E::TooMuchLocalMemory { .. } | E::OutOfResources(_) | E::Backend(_) => CL_OUT_OF_RESOURCES,
        E::OutOfMemory(_) => CL_OUT_OF_HOST_MEMORY,
    }
}
