//! Why a module is refused.

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

/// Why a function or a declaration cannot be used. All that needs it shares the cause.
pub(crate) type Fault = std::sync::Arc<Error>;

/// A refusal. It displays as a line for the build log.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("not SPIR-V: {0}")]
    NotSpirv(&'static str),
    #[error("SPIR-V {major}.{minor} is not supported; versions 1.0 to 1.6 are")]
    Version { major: u8, minor: u8 },
    #[error("SPIR-V module: {0}")]
    Module(#[from] Problem),
    #[error("{instruction} at word {word}: {problem}")]
    Declaration {
        instruction: String,
        word: usize,
        problem: Problem,
    },
    #[error("{instruction} at word {word}, in function `{function}`: {problem}")]
    Instruction {
        instruction: String,
        word: usize,
        function: String,
        problem: Problem,
    },
}

/// What is wrong with an instruction, or with the module as a whole.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("the instruction is not supported")]
    UnsupportedInstruction,
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error("more than {most} {name}")]
    Limit { name: &'static str, most: u64 },
    #[error("an operand is missing")]
    MissingOperand,
    #[error("%{0} is not defined before this use")]
    Undefined(u32),
    #[error("%{0} is defined twice")]
    Redefined(u32),
    #[error("%{id} is not {expected}")]
    WrongKind { id: u32, expected: &'static str },
    #[error("expected {expected}, found {found}")]
    WrongType { expected: String, found: String },
    #[error("specialisation constant {id} takes {size} bytes, got {given}")]
    SpecValueSize { id: u32, size: usize, given: usize },
    #[error("the linkage name `{0}` is reserved, or has two meanings")]
    LinkageName(String),
    #[error("{0}")]
    Invalid(&'static str),
}

impl Problem {
    pub(crate) fn unsupported(what: impl ToString) -> Self {
        Self::Unsupported(what.to_string())
    }

    pub(crate) fn wrong_kind(id: u32, expected: &'static str) -> Self {
        Self::WrongKind { id, expected }
    }
}

/// Fails with `complaint` unless the rule holds.
pub(crate) fn require(holds: bool, complaint: &'static str) -> Result<()> {
    holds.then_some(()).ok_or(Problem::Invalid(complaint))
}
