//! Groups that wait for earlier ones.

use super::{Generator, Role, Shape};
use crate::kernel::{Access, Block, Expr, Id, Math, Scalar, Space, Stmt};

const PUBLISHED_BYTES: u32 = 8;

impl Generator {
    fn zeroed_buffer(&mut self, stride: u32) -> Expr {
        let index = self.kernel.regions.len();
        let buffer = self.region(Space::Global, Scalar::I32, stride, 0);
        self.kernel.regions[index].contents = 0;
        buffer
    }

    /// Each group waits for what an earlier one publishes, as in a single-pass scan.
    pub(super) fn group_chain(&mut self) -> Block {
        use Math::*;
        if !self.context.loops.is_empty() {
            return self.assignment();
        }
        self.together(|this, block| {
            let records = this.zeroed_buffer(PUBLISHED_BYTES);
            let (group, own) = (this.linear(Id::Group, Id::Groups), this.local_item());
            let (size, per_item) = (this.volume(Id::LocalSize), this.chance(30));
            let record = |this: &mut Self, mut index: Expr, item: Expr| {
                if per_item {
                    index = index.apply(Mul, size.clone()).apply(Add, item);
                }
                this.member(records.clone(), index, PUBLISHED_BYTES)
            };
            let zero = Expr::number(Scalar::I32, 0);
            let [seen, total] =
                [(); 2].map(|()| this.bind(zero.clone(), Shape::Varying, Role::Temporary, block));
            let earlier = this.bind(group.clone(), Shape::Varying, Role::Temporary, block);

            let back = match this.chance(70) {
                true => earlier.get().apply_number(Sub, 1),
                false => earlier.get().apply_number(LShr, 1),
            };
            let other = this.neighbour(own.clone(), size.clone());
            let polls = [Access::Add, Access::Or, Access::CompareExchange];
            let body = vec![
                earlier.set(back),
                Stmt::Await {
                    var: seen.index,
                    record: record(this, earlier.get(), other),
                    poll: if this.chance(60) {
                        Access::Load
                    } else {
                        this.pick(&polls)
                    },
                },
                total.set(total.get().apply(Add, seen.get())),
            ];
            let condition = earlier.get().compare_number(Ne, 0);
            let mut wait = match this.chance(30) {
                true => Stmt::Loop {
                    condition,
                    body,
                    step: Block::new(),
                },
                false => Stmt::when(condition, body),
            };
            let is_leader = match this.chance(60) {
                true => own.clone().compare_number(Eq, 0),
                false => own.clone().apply_number(Add, 1).compare(Eq, size.clone()),
            };
            if this.chance(50) {
                wait = Stmt::when(is_leader.clone(), vec![wait]);
            }

            let value = this.expr(Scalar::I32.into(), Shape::Varying, 0);
            let mut publish = Stmt::Publish {
                record: record(this, group, own),
                value: value.apply(Add, total.get()),
            };
            if !per_item {
                publish = Stmt::when(is_leader, vec![publish]);
            }
            let [first, second] = match this.chance(75) {
                true => [wait, publish],
                false => [publish, wait],
            };
            block.push(first);
            block.extend(match this.rng.u32(..100) {
                0..30 => this.barrier(),
                30..50 if this.uses_sub_groups => this.sub_group_operation(),
                _ => Block::new(),
            });
            block.extend([second, this.absorb(total.get())]);
        })
    }
}
