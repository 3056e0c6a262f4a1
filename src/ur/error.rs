//! Why a call fails, which code says so, and the frame around every entry point.

use std::borrow::Cow;
use std::fmt::Debug;

use ursa_os::log::{self, Level};
use ursa_runtime::{self as runtime, CompilerError};

use super::layers;
use super::selector::SelectorError;
use super::types::*;
use crate::boundary::{BadHandle, Failure, Function, Panic, ShortBuffer, guard};

pub(super) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error("{0} is null")]
    NullPointer(&'static str),
    #[error(transparent)]
    Handle(#[from] BadHandle<ur_result_t>),
    #[error(transparent)]
    UnknownEnumerator(#[from] UnknownEnumerator),
    #[error("the flags {0:#x} are not defined")]
    UnknownFlags(u32),
    #[error("{0} does not apply here")]
    Inapplicable(String),
    #[error("{0} is not supported")]
    Unsupported(&'static str),
    #[error("the tables are those of API version 0.12, not {}.{}", .0 >> 16, .0 & 0xffff)]
    UnknownVersion(u32),
    #[error(
        "this oneAPI release is not one that Ursa serves ({0}), so it offers no device: install one of those, or a newer Ursa"
    )]
    UnknownRelease(String),
    #[error("ONEAPI_DEVICE_SELECTOR: {0}")]
    Selector(#[from] SelectorError),
    /// A rule of the specification is broken, and it names this code.
    #[error("{1}")]
    Rejected(ur_result_t, Cow<'static, str>),
    #[error(transparent)]
    ShortBuffer(#[from] ShortBuffer),
    /// Boxed to keep every call's `Result` small.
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

impl Failure for Error {
    fn result_code(&self) -> i32 {
        self.code().bits() as i32
    }
}

impl Error {
    /// For a query or an option that the API has, and this object does not.
    pub fn inapplicable(enumerator: impl Debug) -> Self {
        Self::Inapplicable(format!("{enumerator:?}"))
    }

    /// Gives the code `to` in place of `from`, for a call that has a code of its own.
    pub fn recode(self, from: ur_result_t, to: ur_result_t) -> Self {
        if self.code() == from {
            reject(to, self.to_string())
        } else {
            self
        }
    }

    /// Whether Ursa cannot do what was asked, and libsycl would give no more than the code. It has
    /// words of its own for a failed build, a bad range and a lack of memory, and it takes a failed
    /// query for an answer.
    fn is_refusal(&self, function: Function) -> bool {
        let is_refusal = matches!(
            self.code(),
            UR_RESULT_ERROR_UNSUPPORTED_FEATURE
                | UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT
                | UR_RESULT_ERROR_INVALID_IMAGE_SIZE
                | UR_RESULT_ERROR_INVALID_BINARY
                | UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE
                | UR_RESULT_ERROR_OUT_OF_RESOURCES
                | UR_RESULT_ERROR_UNKNOWN
        );
        // The last stands for the calls of later releases, which libsycl tries and does without.
        let queries = ["Info", "Support", "ProcAddrTable", "unsupported"];
        let is_query = |name: String| queries.iter().any(|part| name.contains(part));
        is_refusal && !is_query(function.to_string())
    }

    pub fn code(&self) -> ur_result_t {
        match self {
            Self::NullPointer(_) => UR_RESULT_ERROR_INVALID_NULL_POINTER,
            Self::Handle(BadHandle { address: 0, .. }) => UR_RESULT_ERROR_INVALID_NULL_HANDLE,
            Self::Handle(BadHandle { code, .. }) | Self::Rejected(code, _) => *code,
            Self::UnknownEnumerator(_) | Self::UnknownFlags(_) => {
                UR_RESULT_ERROR_INVALID_ENUMERATION
            }
            Self::Inapplicable(_) => UR_RESULT_ERROR_UNSUPPORTED_ENUMERATION,
            Self::Unsupported(_) => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            Self::UnknownVersion(_) | Self::UnknownRelease(_) => {
                UR_RESULT_ERROR_UNSUPPORTED_VERSION
            }
            Self::Selector(_) => UR_RESULT_ERROR_INVALID_VALUE,
            Self::ShortBuffer(_) => UR_RESULT_ERROR_INVALID_SIZE,
            Self::Runtime(error) => runtime_code(error),
            Self::Panic(_) => UR_RESULT_ERROR_UNKNOWN,
        }
    }
}

pub(super) fn reject(code: ur_result_t, cause: impl Into<Cow<'static, str>>) -> Error {
    Error::Rejected(code, cause.into())
}

/// Fails with `code` and the cause `otherwise` unless `rule` holds.
#[inline]
pub(super) fn ensure(rule: bool, code: ur_result_t, otherwise: &'static str) -> Result<()> {
    if rule {
        Ok(())
    } else {
        Err(reject(code, otherwise))
    }
}

fn runtime_code(error: &runtime::Error) -> ur_result_t {
    use runtime::Error as E;
    match error {
        E::Compiler(error) => compiler_code(error),
        E::InvalidValue(_) | E::InvalidAlignment(_) | E::NotMapped(_) => {
            UR_RESULT_ERROR_INVALID_VALUE
        }
        E::InvalidOperation(_) | E::ProgramHasKernels => UR_RESULT_ERROR_INVALID_OPERATION,
        E::KernelDiffers(_) => UR_RESULT_ERROR_INVALID_KERNEL,
        E::DeviceNotInContext | E::DeviceNotInProgram => UR_RESULT_ERROR_INVALID_DEVICE,
        E::PartitionFailed(_) => UR_RESULT_ERROR_DEVICE_PARTITION_FAILED,
        E::InvalidPartitionCount(_) => UR_RESULT_ERROR_INVALID_DEVICE_PARTITION_COUNT,
        E::AllocationSize { .. } => UR_RESULT_ERROR_INVALID_BUFFER_SIZE,
        E::OutOfMemory(_) => UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
        E::UnknownAllocation(_) | E::NestedSubBuffer => UR_RESULT_ERROR_INVALID_MEM_OBJECT,
        E::OutOfBounds(_) | E::InvalidSize(_) => UR_RESULT_ERROR_INVALID_SIZE,
        E::Overlap => UR_RESULT_ERROR_OVERLAPPING_REGIONS,
        E::InvalidImageSize(_) => UR_RESULT_ERROR_INVALID_IMAGE_SIZE,
        E::InvalidImageDescription(_) => UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR,
        E::ArgumentIndex { .. } => UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX,
        E::ArgumentSize { .. } | E::EmptyLocalArgument { .. } => {
            UR_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE
        }
        E::ArgumentKind { .. } => UR_RESULT_ERROR_INVALID_ARGUMENT,
        E::ArgumentNotSet { .. } => UR_RESULT_ERROR_INVALID_KERNEL_ARGS,
        E::OutOfResources(_) | E::NoThread(_) => UR_RESULT_ERROR_OUT_OF_RESOURCES,
        E::NotYetProfiled => UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE,
        E::UserEventFailed(_) | E::UserEventAbandoned | E::DependencyFailed(_) => {
            UR_RESULT_ERROR_IN_EVENT_LIST_EXEC_STATUS
        }
        E::LostInFork => UR_RESULT_ERROR_DEVICE_LOST,
        E::Panicked => UR_RESULT_ERROR_UNKNOWN,
    }
}

fn compiler_code(error: &CompilerError) -> ur_result_t {
    use CompilerError as E;
    match error {
        E::InvalidSetting { .. } | E::SpecConstantSize { .. } | E::NoSuchGlobal(_) => {
            UR_RESULT_ERROR_INVALID_VALUE
        }
        E::InvalidSpirv(_) | E::InvalidBinary(_) => UR_RESULT_ERROR_INVALID_BINARY,
        E::InvalidOptions(_) | E::Compile(_) | E::Link(_) | E::Backend(_) => {
            UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE
        }
        E::Refused { .. } => UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
        E::UnknownSpecConstant(_) => UR_RESULT_ERROR_INVALID_SPEC_ID,
        E::NoCompiler(_) => UR_RESULT_ERROR_COMPILER_NOT_AVAILABLE,
        E::InvalidOperation(_) => UR_RESULT_ERROR_INVALID_OPERATION,
        E::NotExecutable => UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE,
        E::NoSuchKernel(_) | E::NoSuchFunction(_) => UR_RESULT_ERROR_INVALID_KERNEL_NAME,
        E::InvalidDimensions(_) => UR_RESULT_ERROR_INVALID_WORK_DIMENSION,
        E::InvalidGlobalSize(_) | E::InvalidGlobalOffset(_) => UR_RESULT_ERROR_INVALID_VALUE,
        E::InvalidItemSize(_) | E::InvalidLocalSize(_) => UR_RESULT_ERROR_INVALID_WORK_GROUP_SIZE,
        E::TooMuchLocalMemory { .. } | E::OutOfResources(_) => UR_RESULT_ERROR_OUT_OF_RESOURCES,
        E::OutOfMemory(_) => UR_RESULT_ERROR_OUT_OF_HOST_MEMORY,
    }
}

/// Runs the body of an entry point, whose name it knows from the closure's type.
#[inline]
pub(super) fn entry(body: impl FnOnce() -> Result<()>) -> ur_result_t {
    let function = Function::around(&body);
    match guard(function, body) {
        Ok(()) if !layers::is_tracing() => UR_RESULT_SUCCESS,
        outcome => conclude(function, outcome),
    }
}

#[cold]
fn conclude(function: Function, outcome: Result<()>) -> ur_result_t {
    let (code, level, cause) = match &outcome {
        Ok(()) => (UR_RESULT_SUCCESS, Level::Debug, None),
        Err(error) => (error.code(), Level::Info, Some(error)),
    };
    if let Some(error) = cause.filter(|error| error.is_refusal(function)) {
        log::explain_once(format_args!("{function}: {error}"));
    }
    if layers::is_tracing() || log::enabled(level) {
        let place = layers::code_location()
            .map(|at| format!(" at {at}"))
            .unwrap_or_default();
        let cause = cause.map(|error| format!(": {error}")).unwrap_or_default();
        layers::report(level, format_args!("{function}{place} -> {code:?}{cause}"));
    }
    code
}
