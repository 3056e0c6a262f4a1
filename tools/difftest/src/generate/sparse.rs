//! The shapes of graph and sparse-matrix kernels, for which the compiler has code of its own.

use super::{Generator, Recipe, Shape};
use crate::kernel::{Block, Expr, Math, Scalar, Stmt};

/// Each kind of kernel here comes once in so many seeds.
const PERIOD: u64 = 25;

/// Whether the seed's kernel is a [frontier](Generator::frontier).
pub fn is_frontier(seed: u64) -> bool {
    seed % PERIOD == 1
}

/// Whether the seed's kernel is mostly [indirect loads](Generator::indirect_load).
pub fn is_indirect(seed: u64) -> bool {
    seed % PERIOD == 7
}

impl Generator {
    /// A whole kernel, in which only the items whose own flag says so have anything to do.
    pub(super) fn frontier(&mut self) -> Block {
        let recipes: [(Recipe, u32); 3] = [
            (Self::gather_loop, 12),
            (Self::new_slot, 1),
            (Self::atomic, 1),
        ];
        self.recipes = recipes.into();
        let item = self.item();
        let flag = self.load_fresh(Scalar::I32.into(), item);
        let is_set = flag
            .apply_number(Math::And, self.pick(&[1, 3, 31]))
            .compare_number(self.pick(&[Math::Eq, Math::Eq, Math::Ne]), 1);
        let work = vec![Stmt::when(is_set, self.nested(Shape::Varying, Self::entry))];
        match self.chance(40) {
            true => vec![Stmt::when(self.bound_on_id(), work)],
            false => work,
        }
    }

    /// A load whose index comes straight from memory, and may be overwritten there before its use.
    pub(super) fn indirect_load(&mut self) -> Block {
        let (narrow, item, mut block) = (Scalar::I8, self.item(), Block::new());
        let entry = self.fresh(narrow, 1, item);
        let index = self.temporary(entry.clone().load(narrow, 1), &mut block);
        if self.chance(30) {
            block.push(self.store(entry, Expr::number(narrow, 3)));
        }
        let (ty, signed) = (self.some_type(), self.chance(50));
        let value = self.load_fresh(ty, index.convert(Scalar::I64, signed));
        block.push(self.absorb(value));
        block
    }

    /// Each item walks a list of its own length, and gathers through its entries.
    pub(super) fn gather_loop(&mut self) -> Block {
        let mut block = Block::new();
        let (count, counter) = self.counter(Shape::Varying, &mut block);
        let item = self.item();
        let start = self.load_fresh(Scalar::I32.into(), item);
        let start = self.temporary(start.apply_number(Math::And, 63), &mut block);
        let body = self.nested(Shape::Varying, |this| {
            let position = start.apply(Math::AddNsw, counter.get());
            let entry = this.load_fresh(Scalar::I32.into(), position);
            let ty = this.some_type().scalar.into();
            let value = this.load_fresh(ty, entry.apply_number(Math::And, 31));
            vec![this.absorb(value)]
        });
        block.push(Stmt::Loop {
            condition: counter.get().compare(Math::SLt, count),
            body,
            step: vec![self.increment(counter)],
        });
        block
    }
}
