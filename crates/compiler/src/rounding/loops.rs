//! The loops of a function whose loops are rotated, simplified and closed by phis.

use std::collections::HashMap;

use ursa_ir::graph::order::{Part, parts};
use ursa_llvm::{Block, Opcode, Value};

#[derive(Default)]
pub struct Loops<'m> {
    /// Each block after those that lead to it, but for the edges that close loops.
    order: Vec<Block<'m>>,
    /// The header of the innermost loop around each block that is in one.
    headers: HashMap<Block<'m>, Block<'m>>,
    pub simple: Vec<Simple<'m>>,
}

/// An innermost loop with one way in, which is left only at the end of an iteration.
pub struct Simple<'m> {
    /// In order, from the header to the latch.
    blocks: Vec<Block<'m>>,
    pub preheader: Block<'m>,
    pub latch: Block<'m>,
    /// Only the latch leads to it.
    exit: Block<'m>,
}

impl<'m> Loops<'m> {
    /// As if there were none, and with the blocks in any order.
    pub fn ignored(function: Value<'m>) -> Self {
        Self {
            order: function.blocks().collect(),
            ..Self::default()
        }
    }

    pub fn of(function: Value<'m>) -> Self {
        let mut sources = HashMap::<_, Vec<_>>::new();
        for block in function.blocks() {
            for next in block.successors() {
                sources.entry(next).or_default().push(block);
            }
        }
        let mut loops = Self::default();
        let outermost = (function.blocks().take(1)).flat_map(|it| parts(it, &Block::successors));
        let mut pending: Vec<_> = outermost.map(|part| (part, None)).collect();
        pending.reverse();
        while let Some((part, mut header)) = pending.pop() {
            let (Part::Block(block) | Part::Loop(block, _)) = part;
            if let Part::Loop(_, body) = part {
                header = Some(block);
                loops.simple.extend(Simple::new(block, &body, &sources));
                pending.extend(body.into_iter().rev().map(|part| (part, header)));
            }
            loops.order.push(block);
            loops.headers.extend(header.map(|header| (block, header)));
        }
        loops
    }

    /// Each after its operands, unless it is a phi. What is inserted meanwhile is left out.
    pub fn instructions(&self) -> Vec<Value<'m>> {
        (self.order.iter().flat_map(|block| block.instructions())).collect()
    }

    /// The header of the innermost loop that computes a value.
    pub fn around(&self, value: Value<'m>) -> Option<Block<'m>> {
        self.headers.get(&value.block()?).copied()
    }
}

impl<'m> Simple<'m> {
    fn new(
        header: Block<'m>,
        body: &[Part<Block<'m>>],
        sources: &HashMap<Block<'m>, Vec<Block<'m>>>,
    ) -> Option<Self> {
        /// A loop of more blocks will not be vectorised.
        const MOST_BLOCKS: usize = 32;
        let mut blocks = vec![header];
        for part in body {
            match *part {
                Part::Block(block) if blocks.len() < MOST_BLOCKS => blocks.push(block),
                _ => return None,
            }
        }
        let latch = *blocks.last()?;
        let outside = |block: &Block<'m>| !blocks.contains(block);
        let entries = blocks.iter().flat_map(|block| &sources[block]).copied();
        let exits = blocks.iter().flat_map(|block| block.successors());
        let entries: Vec<_> = entries.filter(outside).collect();
        let exits: Vec<_> = exits.filter(outside).collect();
        let (&[preheader], &[exit]) = (&entries[..], &exits[..]) else {
            return None;
        };
        let is_closed = sources[&header].len() == 2 && sources[&header].contains(&preheader);
        (is_closed && sources[&exit] == [latch]).then_some(Self {
            blocks,
            preheader,
            latch,
            exit,
        })
    }

    pub fn instructions(&self) -> impl Iterator<Item = Value<'m>> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }

    /// The first place after the loop.
    pub fn after(&self) -> Value<'m> {
        self.exit.start().expect("the IR has been verified")
    }

    pub fn contains(&self, value: Value<'m>) -> bool {
        value.block().is_some_and(|it| self.blocks.contains(&it))
    }

    /// The header's phis.
    pub fn variables(&self) -> impl Iterator<Item = Variable<'m>> {
        let phis = self.blocks[0].instructions();
        let phis = phis.take_while(|it| it.opcode() == Some(Opcode::LLVMPHI));
        phis.filter_map(|phi| {
            let from = |block| Some(phi.incoming().find(|&(source, _)| source == block)?.1);
            Some(Variable {
                phi,
                first: from(self.preheader)?,
                next: from(self.latch)?,
            })
        })
    }
}

/// A value that one iteration hands to the next.
#[derive(Clone, Copy)]
pub struct Variable<'m> {
    pub phi: Value<'m>,
    pub first: Value<'m>,
    pub next: Value<'m>,
}

pub fn terminator(block: Block<'_>) -> Value<'_> {
    let last = block.instructions().last();
    last.expect("the IR has been verified")
}
