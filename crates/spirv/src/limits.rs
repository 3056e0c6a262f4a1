//! Bounds on a module, far above real use, that keep the time and memory of a build in check.

use crate::error::{Problem, Result};

/// A bound, and the name by which a refusal calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub name: &'static str,
    pub most: u64,
}

pub const MODULE_BYTES: Limit = Limit::new("bytes in a module", 1 << 28);
pub const ID_BOUND: Limit = Limit::new("ids in a module", 1 << 22);
pub const TYPE_NESTING: Limit = Limit::new("levels of type nesting", 255);
pub const TYPE_BYTES: Limit = Limit::new("bytes in a type", 1 << 40);
pub const PARAMETERS: Limit = Limit::new("parameters of a function", 4096);
/// LLVM treats each element of an array or struct that is held as a value separately.
pub const VALUE_ELEMENTS: Limit = Limit::new("elements in a composite value", 1 << 12);
pub const INITIALISER_BYTES: Limit = Limit::new("bytes of non-zero initialisers", 1 << 28);
pub const FOLDED_ELEMENTS: Limit = Limit::new("elements of specialised composites", 1 << 22);
/// A few words can stand for a great deal of IR. Each use of a constant's element counts as one.
pub const OPERATIONS: Limit = Limit::new("operations in the translated module", 1 << 24);
pub const NAME_BYTES: Limit = Limit::new("bytes in the names of arguments", 1 << 28);
/// Each id that gets a name from a group keeps copies of it.
pub const GROUP_NAME_BYTES: Limit = Limit::new("bytes of names from decoration groups", 1 << 24);
/// Each kernel that cannot run keeps a copy of the cause.
pub const REFUSAL_BYTES: Limit = Limit::new("bytes in the causes of refusals", 1 << 26);
pub const KERNEL_ARGUMENTS: Limit = Limit::new("arguments of all kernels", 1 << 22);

impl Limit {
    const fn new(name: &'static str, most: u64) -> Self {
        Self { name, most }
    }

    /// Gives `amount` back if it is within the limit.
    pub(crate) fn admit(self, amount: u64) -> Result<u64> {
        let Self { name, most } = self;
        if amount > most {
            return Err(Problem::Limit { name, most });
        }
        Ok(amount)
    }

    /// Adds `amount` to a running total that must stay within the limit.
    pub(crate) fn spend(self, total: &mut u64, amount: u64) -> Result<()> {
        *total = self.admit(total.saturating_add(amount))?;
        Ok(())
    }
}
