//! Finds, many at a time, the items of a scalar kernel that have anything to do.
//!
//! Frontier searches and filters start with a test of the item's own data, and most items leave
//! there. One at a time that branch is unpredictable. The *sieve* is the kernel up to that test, in
//! lanes; each item that passes then runs the whole kernel alone. Running the start twice changes
//! nothing, since it only reads.

use rustc_hash::FxHashSet;

use crate::analysis::cfg::Cfg;
use crate::analysis::shape::{Scope, Shapes};
use crate::ir::{Block, Function, Op, Source, Terminator, Type, Value};

/// The most instructions that are worth running twice.
const LONGEST: usize = 48;

/// The sieve for `function`, if it starts with such a test and has no barriers.
pub fn cut(function: &Function, width: u32) -> Option<Function> {
    if function.has_barriers() {
        return None;
    }
    let sieve = cut_after(function, &path_to_test(function, width)?);
    // The state is the items' own.
    let needs_state = (sieve.placed()).any(|value| matches!(sieve[value].op, Op::Alloca { .. }));
    (!needs_state).then_some(sieve)
}

/// The blocks from the entry to the one behind the first test of each item's own data.
fn path_to_test(function: &Function, width: u32) -> Option<Vec<Block>> {
    let cfg = Cfg::of(function).ok()?;
    let shapes = Shapes::of(function, &cfg, Scope::Chunk(width));
    let (mut node, mut path, mut length) = (0, vec![Function::ENTRY], 0);
    let mut from_data = FxHashSet::<Value>::default();
    loop {
        let block = &function.blocks[cfg.blocks[node]];
        length += block.body.len();
        if cfg.predecessors[node].len() > 1 || !block.phis.is_empty() || length > LONGEST {
            return None;
        }
        for &value in &block.body {
            let inst = &function[value];
            let is_data = match inst.op {
                Op::Load(access) if access.is_plain() => shapes[inst.args[0]].stride()? != 0,
                Op::Alloca { .. } => false,
                ref op if op.is_pure() => false,
                _ => return None,
            };
            if is_data || inst.args.iter().any(|arg| from_data.contains(arg)) {
                from_data.insert(value);
            }
        }
        let successors = cfg.successors[node].iter();
        let mut onward = successors.filter(|&&next| !only_returns(function, cfg.blocks[next]));
        let (Some(&next), None) = (onward.next(), onward.next()) else {
            return None;
        };
        node = next;
        path.push(cfg.blocks[next]);
        if (block.terminator.condition()).is_some_and(|condition| from_data.contains(&condition)) {
            return Some(path);
        }
    }
}

fn only_returns(function: &Function, start: Block) -> bool {
    let data = |block: Block| &function.blocks[block];
    let jumps = std::iter::successors(Some(start), |&block| match data(block).terminator {
        Terminator::Jump(next) => Some(next),
        _ => None,
    });
    // Bounded, since the jumps may be a loop.
    let idle = jumps.take(LONGEST).map(data);
    idle.take_while(|block| block.body.is_empty())
        .any(|block| matches!(block.terminator, Terminator::Return))
}

/// The blocks of `path`, of which the last runs the item. All ways off the path return.
fn cut_after(function: &Function, path: &[Block]) -> Function {
    let mut sieve = function.clone();
    sieve.blocks.clear();
    let exit = Block::new(path.len() - 1);
    let (run, mut blocks) = (exit + 1, path.windows(2).peekable());
    while let Some(&[block, next]) = blocks.next() {
        let onward = match blocks.peek() {
            Some(_) => sieve.blocks.next_idx() + 1,
            None => run,
        };
        let mut data = function.blocks[block].clone();
        data.terminator = match data.terminator {
            Terminator::Branch(condition, targets) => Terminator::Branch(
                condition,
                targets.map(|to| if to == next { onward } else { exit }),
            ),
            _ => Terminator::Jump(onward),
        };
        sieve.blocks.push(data);
    }
    sieve.add_block(Terminator::Return);
    sieve.add_block(Terminator::Jump(exit));
    let item = sieve.source(Source::Item, Type::I64);
    let whole = sieve.add(Op::RunItem, Type::Void, &[item]);
    sieve.blocks[run].body.push(whole);
    crate::passes::remove_dead(&mut sieve);
    sieve
}
