//! Loops that step through memory: rounds over a tile that the group shares, and walks down columns.

use super::group::BARRIER;
use super::{Generator, Role, Shape};
use crate::kernel::{Block, Expr, Id, Math, Scalar, Stmt};

impl Generator {
    /// Each item reads a partner whose distance doubles from round to round.
    pub(super) fn butterfly(&mut self) -> Block {
        use Math::*;
        self.together(|this, block| {
            let (ty, narrow) = (this.some_type(), this.pick(&[Scalar::I32, Scalar::I64]));
            let (tile, own) = (this.tile(ty), this.local_item().convert(narrow, false));
            let count = this.volume(Id::LocalSize).convert(narrow, false);
            let span = this.bind(
                Expr::number(narrow, 1),
                Shape::Uniform,
                Role::Temporary,
                block,
            );
            let doubled = span.get().apply_number(Shl, 1);
            let within = (own
                .clone()
                .apply(Sub, this.parameter(narrow, &[0, 0, 5, 40])))
            .apply(this.pick(&[SRem, SRem, URem]), doubled.clone());
            let start = own.clone().apply(Sub, within.clone());
            let partner = start.apply(Add, within.clone().apply(Xor, span.get()));
            let value = this.fetch(&tile, partner.apply(URem, count.clone()), ty);
            let publish = this.publish(&tile, own, ty);
            block.push(Stmt::Loop {
                condition: span.get().compare(SLt, count),
                body: vec![
                    publish,
                    BARRIER,
                    this.absorb(value),
                    this.absorb(within),
                    BARRIER,
                ],
                step: vec![span.set(doubled)],
            });
        })
    }

    /// Each item adds to its element of one array from another, with no variable in between. Either
    /// array may be local or global, and the two may be one.
    pub(super) fn sum_in_memory(&mut self) -> Block {
        self.together(|this, block| {
            let (ty, own) = (
                Scalar::I32.into(),
                this.local_item().convert(Scalar::I32, false),
            );
            let shared = this.tile(ty);
            block.extend([this.publish(&shared, own.clone(), ty), BARRIER]);
            let (count, counter) = this.counter(Shape::Uniform, block);
            let item = this.item();
            let global = this.fresh(Scalar::I32, 4, item);
            let in_tile = this.member(shared.clone(), own.clone(), 4);
            let turned = (own.apply(Math::Add, counter.get())).apply(
                Math::URem,
                this.volume(Id::LocalSize).convert(Scalar::I32, false),
            );
            let (sum, term) = match this.rng.u32(..4) {
                0 => (in_tile, global),
                1 => (in_tile.clone(), in_tile),
                2 => (global, in_tile),
                _ => (global, this.member(shared, turned, 4)),
            };
            let [old, term] = [sum.clone(), term].map(|pointer| pointer.load(ty, 4));
            block.push(Stmt::Loop {
                condition: counter.get().compare(Math::SLt, count),
                body: vec![this.store(sum.clone(), old.clone().apply(Math::Add, term))],
                step: vec![this.increment(counter)],
            });
            block.push(this.absorb(old));
            this.end_of_sharing(block);
        })
    }

    /// Each item reads down its column, which the compiler prefetches as far as it thinks that the loop goes.
    pub(super) fn column_walk(&mut self) -> Block {
        use Math::*;
        self.nested(Shape::Varying, |this| {
            let mut block = Block::new();
            let (count, counter) = this.counter(Shape::Uniform, &mut block);
            let pitch = this.arg(Scalar::I64, |_, launch| launch.items());
            let body = this.loop_body(Shape::Varying, |this| {
                let row = counter.get().convert(Scalar::I64, true).apply(Mul, pitch);
                let (ty, index) = (this.some_type(), row.apply(Add, this.item()));
                let value = this.load_fresh(ty, index);
                let quotient = (this.parameter(Scalar::I32, &[3, 7, 20]))
                    .apply(UDiv, this.parameter(Scalar::I32, &[2, 3]));
                let stops = match this.rng.u32(..3) {
                    0 => quotient.compare(SLe, counter.get()),
                    1 => this.bound_on_id(),
                    _ => {
                        let id = Expr::from(Id::Global(0));
                        id.clone()
                            .apply_number(Add, 20)
                            .compare(SLt, id.apply_number(Mul, 2))
                    }
                };
                vec![this.absorb(value), Stmt::when(stops, vec![Stmt::Break(0)])]
            });
            block.push(Stmt::Loop {
                condition: counter.get().compare(SLt, count),
                body,
                step: vec![this.increment(counter)],
            });
            block
        })
    }
}
