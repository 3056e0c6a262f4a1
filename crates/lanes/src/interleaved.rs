//! Runs a few items in step as they are written, an instruction of each in turn.
//!
//! A hash is one long chain, in which each instruction waits for the one before. That leaves most of
//! a core idle, and the chain is too long for the CPU to look ahead to the next item's. Lanes would
//! fill the time, but not where they must gather, or where the item's own vectors fill the registers.
//!
//! Items that differ at a branch finish one at a time. If each group is one item, the items are
//! those of neighbouring groups, each with a local memory of its own.

use std::collections::HashSet;

use rustc_hash::FxHashMap;
use ursa_ir::graph::closure;
use ursa_ir::graph::order::{Part, parts};
use ursa_llvm::{Block, Fork, Interleaving, Module, Opcode, Value};

use crate::ir::Source;
use crate::prelude::primitive;
use crate::{KERNEL, Variant};

/// The function that runs the items in step.
pub const TOGETHER: &str = "ursa.items_kernel";
/// More items would not fit the registers.
pub const MOST_INTERLEAVED: u32 = 4;

/// A CPU overlaps shorter chains by itself, in cycles.
const SHORTEST_CHAIN: u32 = 64;
/// A core could start so many instructions in each cycle of a chain.
const ISSUE_WIDTH: u32 = 6;

/// What interleaving has to gain from a kernel, and what it would cost.
#[derive(Clone, Copy)]
pub struct Chain {
    /// How many items it takes to keep a core busy.
    pub items: u32,
    /// For each item.
    pub instructions: u32,
    pub branches: u32,
}

/// Whether the items that run together differ in `source`.
pub fn is_own(source: Source, variant: &Variant) -> bool {
    match source {
        Source::Item => variant.items() != Some(1),
        Source::Outer | Source::Local => variant.items() == Some(1),
        _ => false,
    }
}

/// If the kernel has a long chain, which leaves room for another item's.
pub fn find_chain(module: &Module, variant: &Variant) -> Option<Chain> {
    let kernel = module.function(KERNEL)?;
    let measure = |block: Block| (longest_chain(block), block.instructions().count() as u32);
    let (cycles, instructions) = kernel.blocks().map(measure).max()?;
    let items = ISSUE_WIDTH * cycles / instructions;
    if cycles < SHORTEST_CHAIN || items == 0 {
        return None;
    }
    let source = |value: Value| primitive(&value.callee()?.name());
    let is_id = |value: &Value| source(*value).is_some_and(|it| is_own(it, variant));
    let plan = plan(kernel, kernel.instructions().filter(is_id).collect());
    let stores = plan.forks.iter().map(|fork| fork.late.len()).sum::<usize>();
    Some(Chain {
        items,
        instructions: (kernel.instructions().count() + 2 * (plan.early.len() + stores)) as u32,
        branches: (kernel
            .blocks()
            .filter(|it| it.successors().len() > 1)
            .count()
            + plan.forks.len()) as u32,
    })
}

/// In rough cycles.
fn longest_chain(block: Block) -> u32 {
    let mut ready = FxHashMap::<Value, u32>::default();
    for value in block.instructions() {
        let start = value.operands().filter_map(|it| ready.get(&it)).max();
        let latency = match value.opcode() {
            Some(Opcode::LLVMPHI | Opcode::LLVMGetElementPtr | Opcode::LLVMBitCast) => 0,
            Some(Opcode::LLVMLoad) => 5,
            Some(Opcode::LLVMMul) => 3,
            _ if value.kind().scalar().float_bits().is_some() => 3,
            _ => 1,
        };
        ready.insert(value, start.unwrap_or(&0) + latency);
    }
    ready.into_values().max().unwrap_or(0)
}

/// Defines [`TOGETHER`]. The kernel's parameters are its arguments, `sources`, and the two that
/// [`Value::interleave`] asks for.
pub fn define(module: &mut Module, sources: &[Source], variant: &Variant, items: u32) {
    module.erase_calls("llvm.lifetime.");
    let kernel = module.function(KERNEL).expect("it was imported");
    let ids = kernel.parameters().skip(1).zip(sources);
    let ids = ids.filter(|&(_, &source)| is_own(source, variant));
    let plan = plan(kernel, ids.map(|(parameter, _)| parameter).collect());
    kernel.interleave(TOGETHER, items as usize, &plan);
    let together = module.function(TOGETHER).expect("it has been defined");
    together.make_internal();
    together.force_inlining();
}

fn plan<'m>(kernel: Value<'m>, ids: Vec<Value<'m>>) -> Interleaving<'m> {
    let entry = kernel.blocks().next().expect("it is defined");
    let (mut blocks, mut straight) = (Vec::new(), HashSet::new());
    for part in parts(entry, &Block::successors) {
        if let Part::Block(block) = part {
            straight.insert(block);
        }
        flatten(part, &mut blocks);
    }
    let instructions = || blocks.iter().flat_map(|block| block.instructions());
    let mut users = FxHashMap::<_, Vec<_>>::default();
    for user in instructions() {
        (user.operands()).for_each(|operand| users.entry(operand).or_default().push(user));
    }
    let users = |value| users.get(&value).cloned().unwrap_or_default();
    let roots = instructions().filter(|&it| !can_be_shared(it)).chain(ids);
    let own = HashSet::from_iter(closure(roots, users));

    let is_fork = |block: &Block| {
        let last = block.instructions().last().expect("it has a terminator");
        block.successors().len() > 1 && own.contains(&last)
    };
    let fork = |block| Fork {
        block,
        late: Vec::new(),
    };
    let mut forks = Vec::from_iter(blocks.iter().copied().filter(is_fork).map(fork));
    let fork_at: FxHashMap<_, _> = forks.iter().map(|it| it.block).zip(0..).collect();
    let mut predecessors = FxHashMap::<_, Vec<_>>::default();
    for &block in &blocks {
        for next in block.successors() {
            predecessors.entry(next).or_default().push(block);
        }
    }
    let (mut recorded, mut early) = (Vec::new(), HashSet::new());
    for value in instructions().filter(|_| !fork_at.is_empty()) {
        let ends = needed_at_ends(value, &users(value), &predecessors);
        let ends = Vec::<usize>::from_iter(ends.iter().filter_map(|it| fork_at.get(it).copied()));
        if ends.is_empty() {
            continue;
        }
        recorded.push(value);
        // Storing what is made only once costs little, and saves code at every fork.
        if value.block().is_some_and(|home| straight.contains(&home)) {
            early.insert(value);
        } else {
            ends.into_iter().for_each(|at| forks[at].late.push(value));
        }
    }
    Interleaving {
        blocks,
        own,
        forks,
        recorded,
        early,
    }
}

fn flatten<'m>(part: Part<Block<'m>>, blocks: &mut Vec<Block<'m>>) {
    match part {
        Part::Block(block) => blocks.push(block),
        Part::Loop(header, body) => {
            blocks.push(header);
            body.into_iter().for_each(|it| flatten(it, blocks));
        }
    }
}

/// Whether doing it once serves all items whose operands are the same.
fn can_be_shared(value: Value) -> bool {
    use Opcode::*;
    match (value.opcode(), value.callee().map(Value::name)) {
        (_, Some(name)) if primitive(&name).is_some() => true,
        (_, Some(name)) => {
            name.starts_with("llvm.") && !value.arguments().any(|it| it.kind().is_pointer())
        }
        (Some(LLVMLoad), _) => !value.is_volatile() && !value.observes_other_threads(),
        (opcode, _) => !matches!(
            opcode,
            Some(LLVMAlloca | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence | LLVMCall)
        ),
    }
}

/// The blocks whose terminator, or anything after it, may use `value`.
fn needed_at_ends<'m>(
    value: Value<'m>,
    users: &[Value<'m>],
    predecessors: &FxHashMap<Block<'m>, Vec<Block<'m>>>,
) -> Vec<Block<'m>> {
    let before = |block| match predecessors.get(&block) {
        Some(all) if Some(block) != value.block() => all.clone(),
        _ => Vec::new(),
    };
    let ends = users.iter().flat_map(|&user| {
        let block = user.block().expect("it is placed");
        match user.opcode() {
            Some(Opcode::LLVMPHI) => (user.incoming())
                .filter_map(|(from, operand)| (operand == value).then_some(from))
                .collect(),
            Some(Opcode::LLVMBr) => vec![block],
            _ => before(block),
        }
    });
    Vec::from_iter(closure(ends, before))
}
