//! Every way in which a call or a command can fail.

use crate::CompilerError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its text is a sentence that names the cause; each C API maps variants to its codes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// About a program, a kernel's name, a launch's range, or a `URSA_*` setting.
    #[error(transparent)]
    Compiler(#[from] CompilerError),

    /// An argument that no other variant describes.
    #[error("{0}")]
    InvalidValue(String),
    /// The object's state does not allow the call.
    #[error("{0}")]
    InvalidOperation(&'static str),
    #[error("the device is not one of the context's, nor a part of one")]
    DeviceNotInContext,
    #[error("the device is not one of the program's, nor a part of one")]
    DeviceNotInProgram,
    #[error("cannot partition the device: {0}")]
    PartitionFailed(String),
    #[error("invalid partition counts: {0}")]
    InvalidPartitionCount(String),

    /// A buffer or allocation that is empty, or larger than the device allows.
    #[error("an allocation has 1 to {limit} bytes, not {size}")]
    AllocationSize { size: usize, limit: u64 },
    #[error("the alignment {0} is not a power of two of at most {max}", max = crate::limits::MAX_ALIGNMENT)]
    InvalidAlignment(usize),
    #[error("out of memory: {0}")]
    OutOfMemory(String),
    #[error("{0:#x} is not the start of a live allocation of this context")]
    UnknownAllocation(usize),
    /// A range, rectangle or region reaches outside its memory object.
    #[error("{0}")]
    OutOfBounds(String),
    /// A size, pitch or pattern length that cannot be right.
    #[error("{0}")]
    InvalidSize(String),
    #[error("the source and the destination of the copy overlap")]
    Overlap,
    #[error("a sub-buffer cannot be cut from another sub-buffer")]
    NestedSubBuffer,
    #[error("{0:#x} is not a mapping of this memory object")]
    NotMapped(usize),
    #[error("invalid image size: {0}")]
    InvalidImageSize(String),
    #[error("invalid image description: {0}")]
    InvalidImageDescription(String),

    #[error("the program cannot be rebuilt while it has kernels")]
    ProgramHasKernels,
    #[error("kernel {0} is missing, or takes other arguments, on one of the program's devices")]
    KernelDiffers(String),
    #[error("kernel {kernel} has {count} arguments, so none has the index {index}")]
    ArgumentIndex {
        kernel: String,
        index: usize,
        count: usize,
    },
    #[error("argument {index} of kernel {kernel} takes {expected} bytes, got {given}")]
    ArgumentSize {
        kernel: String,
        index: usize,
        expected: usize,
        given: usize,
    },
    #[error("argument {index} of kernel {kernel} is local memory, whose size cannot be 0")]
    EmptyLocalArgument { kernel: String, index: usize },
    #[error("argument {index} of kernel {kernel} takes {expected}, got {given}")]
    ArgumentKind {
        kernel: String,
        index: usize,
        expected: &'static str,
        given: &'static str,
    },
    #[error("argument {index} of kernel {kernel} has not been set")]
    ArgumentNotSet { kernel: String, index: usize },
    /// A launch needs more stack or more concurrent groups than the device has.
    #[error("{0}")]
    OutOfResources(String),

    #[error("the event has no timestamps until it is complete")]
    NotYetProfiled,
    /// The host failed a user event, with this code of its own.
    #[error("the user event was given the error status {0}")]
    UserEventFailed(i32),
    #[error("a user event was released before its status was set")]
    UserEventAbandoned,
    /// The command did not run. Holds the failure that began the chain.
    #[error("a command that this one waited for failed: {0}")]
    DependencyFailed(Box<Error>),
    #[error("the command was in flight when the process forked, and ran on only in the parent")]
    LostInFork,
    #[error("no thread could be started, and {0}")]
    NoThread(String),
    #[error("the command stopped at an internal error")]
    Panicked,
}

impl Error {
    /// The failure of a command that waited for one that failed with `self`.
    pub(crate) fn for_dependant(&self) -> Self {
        match self {
            Self::DependencyFailed(_) => self.clone(),
            _ => Self::DependencyFailed(Box::new(self.clone())),
        }
    }

    pub(crate) fn is_inherited(&self) -> bool {
        matches!(self, Self::DependencyFailed(_))
    }
}
