//! The work that a function makes for the optimiser and the vectoriser. Taking it is linear in the
//! function's size, although a few words of a module can stand for a great deal of work.

use ursa_ir::graph::order::cycles;
use ursa_llvm::{Block, Module, Value};

/// No vector is larger. An array or struct that is moved as a value is split into its elements.
const LARGEST_PLAIN_BYTES: u64 = 512;
const WEIGHT_OF_A_BYTE: u64 = 4;
/// Fewer branches cannot be tangled enough to matter.
const FEW_BRANCHES: u64 = 8;
/// Each level of loops takes another walk of the function, so the count stops past either of these.
pub const DEEPEST: u64 = 64;
pub const MOST_ENTRIES: u64 = 512;

/// A measure of code, or a limit on it. Passes take more than linear time in each of these.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weight {
    /// Without those that only keep a variable on the stack, which a front end may or may not do.
    pub instructions: u64,
    /// A switch counts one for each case.
    pub branches: u64,
    /// How deeply loops nest.
    pub depth: u64,
    /// The most entries that one loop has.
    pub entries: u64,
}

impl Weight {
    pub fn of(module: &Module, function: Value) -> Weight {
        let instructions = function.instructions().map(|each| work(module, each));
        let forks = |block: Block| block.successors().len().saturating_sub(1) as u64;
        let mut weight = Weight {
            instructions: instructions.fold(0, u64::saturating_add),
            branches: function.blocks().map(forks).sum(),
            ..Weight::default()
        };
        let start = function.blocks().next();
        let start = start.filter(|_| weight.branches > FEW_BRANCHES);
        let all = start
            .into_iter()
            .flat_map(|it| cycles(it, Block::successors));
        for cycle in all {
            weight.depth = weight.depth.max(cycle.depth);
            weight.entries = weight.entries.max(cycle.entries.len() as u64);
            if weight.depth > DEEPEST || weight.entries > MOST_ENTRIES {
                break;
            }
        }
        weight
    }

    pub fn of_all(module: &Module) -> Weight {
        let weights = module.functions().map(|each| Weight::of(module, each));
        weights.fold(Weight::default(), Weight::beside)
    }

    /// The most that any one function has of each measure.
    pub fn of_heaviest(module: &Module) -> Weight {
        let weights = module.functions().map(|each| Weight::of(module, each));
        weights.fold(Weight::default(), |a, b| Weight {
            instructions: a.instructions.max(b.instructions),
            branches: a.branches.max(b.branches),
            ..a.beside(b)
        })
    }

    /// The weight of two pieces of code, one after the other.
    pub fn beside(self, other: Weight) -> Weight {
        Weight {
            instructions: self.instructions.saturating_add(other.instructions),
            branches: self.branches.saturating_add(other.branches),
            depth: self.depth.max(other.depth),
            entries: self.entries.max(other.entries),
        }
    }

    /// The same, if `inner` may be in this one's deepest loop.
    pub fn around(self, inner: Weight) -> Weight {
        let depth = self.depth + inner.depth;
        Weight {
            depth,
            ..self.beside(inner)
        }
    }

    pub fn is_longer_than(self, limit: Weight) -> bool {
        self.instructions > limit.instructions || self.branches > limit.branches
    }

    pub fn is_more_tangled_than(self, limit: Weight) -> bool {
        self.depth > limit.depth || self.entries > limit.entries
    }

    pub fn exceeds(self, limit: Weight) -> bool {
        self.is_longer_than(limit) || self.is_more_tangled_than(limit)
    }
}

fn work(module: &Module, instruction: Value) -> u64 {
    let (moved, address) = match (instruction.loaded_from(), instruction.stored_value()) {
        (Some(address), _) => (instruction, Some(address)),
        (_, Some(value)) => (value, instruction.operands().nth(1)),
        _ => return u64::from(!instruction.is_alloca()),
    };
    match module.layout().size(moved.kind()) {
        ..=LARGEST_PLAIN_BYTES => u64::from(!address.is_some_and(Value::is_alloca)),
        bytes => bytes.saturating_mul(WEIGHT_OF_A_BYTE),
    }
}
