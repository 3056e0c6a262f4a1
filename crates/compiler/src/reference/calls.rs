//! The calls by which the reference executor's code reaches its scheduler.

use ursa_ir::intrinsics::{Combiner, Element, Intrinsic, Scan, Scope};

/// `i64 (i64 operation, i64 value, i64 source)`: stops, and returns the operation's result.
pub const MEET: &str = "ursa.reference.meet";
/// `void (i64 position)` and `void ()`: they bracket each call that may stop for its sub-group.
pub const ENTER: &str = "ursa.reference.enter";
pub const LEAVE: &str = "ursa.reference.leave";
/// `void ()`: comes before each read of what other items may write meanwhile.
pub const POLL: &str = "ursa.reference.poll";
/// `void (i64 count, i64 bytes)`: returns only if the stack has room for so many elements of that
/// size, and then for any of the kernel's frames.
pub const CHECK: &str = "ursa.reference.check_depth";

/// An intrinsic at which work-items meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Barrier(Scope),
    Combine(Scope, Scan, Combiner, Element),
    /// A broadcast or a shuffle: each takes the value of the item that it names.
    Fetch(Scope),
    Ballot,
}

impl Operation {
    pub fn of(intrinsic: Intrinsic) -> Option<Self> {
        Some(match intrinsic {
            Intrinsic::Barrier(scope) => Self::Barrier(scope),
            Intrinsic::Collective(scope, scan, how, element) => {
                Self::Combine(scope, scan, how, element)
            }
            Intrinsic::Broadcast(_) => Self::Fetch(Scope::Group),
            Intrinsic::Shuffle(_) => Self::Fetch(Scope::SubGroup),
            Intrinsic::Ballot => Self::Ballot,
            _ => return None,
        })
    }

    /// A number by which generated code names the operation.
    pub fn code(self) -> u64 {
        let (kind, [scan, how, element]) = match self {
            Self::Barrier(_) => (0, [0; 3]),
            Self::Combine(_, scan, how, element) => (1, [scan as u8, how as u8, element as u8]),
            Self::Fetch(_) => (2, [0; 3]),
            Self::Ballot => (3, [0; 3]),
        };
        u64::from_le_bytes([kind, self.scope() as u8, scan, how, element, 0, 0, 0])
    }

    pub fn from_code(code: u64) -> Self {
        let [kind, scope, scan, how, element, ..] = code.to_le_bytes().map(usize::from);
        let scope = Scope::ALL[scope];
        match kind {
            0 => Self::Barrier(scope),
            1 => Self::Combine(
                scope,
                Scan::ALL[scan],
                Combiner::ALL[how],
                Element::ALL[element],
            ),
            2 => Self::Fetch(scope),
            _ => Self::Ballot,
        }
    }

    pub fn scope(self) -> Scope {
        match self {
            Self::Barrier(scope) | Self::Combine(scope, ..) | Self::Fetch(scope) => scope,
            Self::Ballot => Scope::SubGroup,
        }
    }
}
