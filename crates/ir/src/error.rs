//! Everything that can go wrong between a program's bytes and a launch.

use ursa_os::recover::Stopped;
use ursa_os::settings::InvalidSetting;

/// The result of any step from a program to a launch.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with its cause. Both C APIs map each variant to a code of their own.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{name}={value} is not usable: {expected}")]
    InvalidSetting {
        name: &'static str,
        value: String,
        expected: String,
    },
    #[error("not a usable SPIR-V module: {0}")]
    InvalidSpirv(String),
    #[error("not a usable program binary: {0}")]
    InvalidBinary(String),
    #[error("invalid options: {0}")]
    InvalidOptions(String),
    #[error("the program has no specialisation constant with id {0}")]
    UnknownSpecConstant(u32),
    #[error("specialisation constant {id} has {expected} bytes, not {given}")]
    SpecConstantSize {
        id: u32,
        expected: usize,
        given: usize,
    },
    /// The source or module is at fault; the text is also in the program's log.
    #[error("{0}")]
    Compile(String),
    /// Symbols are missing or defined twice; the text is also in the program's log.
    #[error("{0}")]
    Link(String),
    /// OpenCL C was given, and no usable clang is installed.
    #[error("{0}")]
    NoCompiler(String),
    /// The program is not in a state that allows the call, such as linking an uncompiled one.
    #[error("{0}")]
    InvalidOperation(&'static str),
    #[error("the program has not been built into an executable")]
    NotExecutable,
    #[error("the program has no kernel named `{0}`")]
    NoSuchKernel(String),
    /// The program has this kernel or function, and Ursa cannot run it.
    #[error("`{name}` cannot run: {cause}")]
    Refused { name: String, cause: String },
    #[error("the program exports no function named `{0}`")]
    NoSuchFunction(String),
    #[error("the program has no global variable named `{0}`")]
    NoSuchGlobal(String),
    #[error("a range has 1 to 3 dimensions, not {0}")]
    InvalidDimensions(u32),
    #[error("invalid global size: {0}")]
    InvalidGlobalSize(String),
    #[error("the global offset plus the global size overflows in dimension {0}")]
    InvalidGlobalOffset(usize),
    /// One dimension of the local size is above the device's limit.
    #[error("invalid work-item size: {0}")]
    InvalidItemSize(String),
    #[error("invalid work-group size: {0}")]
    InvalidLocalSize(String),
    #[error("the launch needs {needed} bytes of local memory, and the limit is {limit}")]
    TooMuchLocalMemory { needed: u64, limit: u64 },
    /// One of the stated [`limits`](crate::limits) is exceeded.
    #[error("{0}")]
    OutOfResources(String),
    #[error("could not get memory for {0}")]
    OutOfMemory(String),
    /// LLVM or the loader refused code that Ursa produced.
    #[error("code generation failed: {0}")]
    Backend(String),
}

impl From<ursa_os::OutOfMemory> for Error {
    fn from(cause: ursa_os::OutOfMemory) -> Self {
        Self::OutOfMemory(cause.0)
    }
}

impl From<Stopped> for Error {
    fn from(cause: Stopped) -> Self {
        match cause {
            Stopped::NoRoom(cause) => cause.into(),
            Stopped::OutOfMemory => {
                Self::OutOfMemory("compiling so large a kernel or program".into())
            }
            Stopped::Fatal(reason) => Self::Backend(reason),
        }
    }
}

impl From<InvalidSetting> for Error {
    fn from(setting: InvalidSetting) -> Self {
        Self::InvalidSetting {
            name: setting.name,
            value: setting.value,
            expected: setting.expected,
        }
    }
}
