//! Barriers, local memory and collectives.

use super::{Generator, Role, Shape};
use crate::kernel::{
    Block, Collective, Expr, Id, Launch, Math, Op, Scalar, Scope, Space, Stmt, Type,
};

pub const BARRIER: Stmt = Stmt::Barrier(Scope::Group);

impl Generator {
    /// Builds something that the whole group has to reach, or else a plain statement.
    pub(super) fn together(&mut self, build: impl FnOnce(&mut Self, &mut Block)) -> Block {
        if self.context.diverged {
            return self.assignment();
        }
        let mut block = Block::new();
        build(self, &mut block);
        block
    }

    fn largest_group(&self) -> u32 {
        self.launches
            .iter()
            .map(Launch::group_items)
            .max()
            .unwrap_or(1) as u32
    }

    /// Local memory with a member for each work-item.
    pub(super) fn local_array(&mut self, element: Scalar, stride: u32) -> Expr {
        self.region(Space::Local, element, stride, self.largest_group())
    }

    /// Values of several shapes are made before the barrier and used after it.
    pub(super) fn barrier(&mut self) -> Block {
        self.together(|this, block| {
            let mut live = Vec::new();
            for _ in 0..this.rng.u32(..3) {
                let (ty, shape) = (this.some_type(), this.some_shape());
                let value = match this.rng.u32(..5) {
                    4 => this.shared_by_neighbours(ty),
                    0 => this.affine(false),
                    1 => this.condition(shape),
                    _ => this.expr(ty, shape, 1),
                };
                live.push(this.temporary(value, block));
            }
            block.push(BARRIER);
            block.extend(live.into_iter().map(|value| this.absorb(value)));
        })
    }

    /// A loop around a test on which the group agrees, though the compiler cannot know that. One
    /// arm has a barrier or both have, and another may follow.
    pub(super) fn barriers_in_arms(&mut self) -> Block {
        self.together(|this, block| {
            let (count, counter) = this.counter(Shape::Uniform, block);
            let body = this.loop_body(Shape::Uniform, |this| {
                let item = this.item();
                let zero = this.fresh(Scalar::I32, 4, item).load(Scalar::I32, 4);
                this.kernel
                    .regions
                    .last_mut()
                    .expect("it is fresh")
                    .contents = 0;
                let turn = zero.apply(Math::Add, counter.get());
                let mut arm = |percent| match this.chance(percent) {
                    true => this.nested(Shape::Uniform, Self::exchange),
                    false => this.nested(Shape::Uniform, Self::assignment),
                };
                let mut body = vec![Stmt::If {
                    condition: turn.apply_number(Math::And, 1).compare_number(Math::Eq, 0),
                    then: arm(100),
                    otherwise: arm(70),
                }];
                if this.chance(50) {
                    body.extend(this.barrier());
                }
                body
            });
            block.push(Stmt::Loop {
                condition: counter.get().compare(Math::SLt, count),
                body,
                step: vec![this.increment(counter)],
            });
        })
    }

    /// Memory that a group shares, with `ty` for each work-item.
    pub(super) fn tile(&mut self, ty: Type) -> Expr {
        if self.chance(85) {
            return self.local_array(ty.scalar, ty.bytes());
        }
        let group = self.linear(Id::Group, Id::Groups);
        let buffer = self.region(Space::Global, ty.scalar, ty.bytes(), 0);
        self.member(
            buffer,
            group.apply(Math::Mul, self.volume(Id::LocalSize)),
            ty.bytes(),
        )
    }

    pub(super) fn publish(&mut self, tile: &Expr, index: Expr, ty: Type) -> Stmt {
        let (pointer, value) = (
            self.member(tile.clone(), index, ty.bytes()),
            self.expr(ty, Shape::Varying, 1),
        );
        self.store(pointer, value)
    }

    pub(super) fn fetch(&mut self, tile: &Expr, index: Expr, ty: Type) -> Expr {
        self.member(tile.clone(), index, ty.bytes())
            .load(ty, ty.scalar.bytes())
    }

    /// Some position below `count`, for the one at `own` to read from.
    pub(super) fn neighbour(&mut self, own: Expr, count: Expr) -> Expr {
        let ty = own.ty.scalar;
        match self.rng.u32(..4) {
            0 => count.apply_number(Math::Sub, 1).apply(Math::Sub, own),
            1 => own
                .apply(Math::Add, self.parameter(ty, &[1, 2, 5, 16]))
                .apply(Math::URem, count),
            2 => own
                .apply(Math::Xor, self.parameter(ty, &[1, 2, 8]))
                .apply(Math::URem, count),
            _ => {
                let shape = self.some_shape();
                self.expr(ty.into(), shape, 0).apply(Math::URem, count)
            }
        }
    }

    pub(super) fn exchange(&mut self) -> Block {
        self.together(|this, block| {
            let (ty, narrow) = (this.some_type(), this.pick(&[Scalar::I32, Scalar::I64]));
            let (tile, own) = (this.tile(ty), this.local_item().convert(narrow, false));
            block.extend([this.publish(&tile, own.clone(), ty), BARRIER]);
            if this.chance(30) {
                block.extend(this.statement());
            }
            let other = this.neighbour(
                own.clone(),
                this.volume(Id::LocalSize).convert(narrow, false),
            );
            let value = this.fetch(&tile, other, ty);
            if this.chance(30) {
                // The value has to be kept across the barrier: it cannot be loaded again.
                let value = this.temporary(value, block);
                block.extend([
                    BARRIER,
                    this.publish(&tile, own.clone(), ty),
                    this.absorb(value),
                ]);
                let value = this.fetch(&tile, own, ty);
                block.push(this.absorb(value));
            } else {
                block.push(this.absorb(value));
                this.end_of_sharing(block);
            }
        })
    }

    /// Where the code may run again, its next writes must wait for these reads.
    pub(super) fn end_of_sharing(&mut self, block: &mut Block) {
        if self.context.depth > 0 {
            block.push(BARRIER);
        }
    }

    pub(super) fn tree_reduction(&mut self) -> Block {
        self.together(|this, block| {
            let (ty, narrow) = (this.some_type(), this.pick(&[Scalar::I32, Scalar::I64]));
            let (tile, own) = (this.tile(ty), this.local_item().convert(narrow, false));
            block.push(this.publish(&tile, own.clone(), ty));
            let half = this.arg(narrow, |_, launch| {
                launch.group_items().next_power_of_two() / 2
            });
            let span = this.bind(half, Shape::Uniform, Role::Temporary, block);
            let (less, other) = (
                this.pick(&[Math::ULt, Math::SLt]),
                own.clone().apply(Math::AddNsw, span.get()),
            );
            let exists = other
                .clone()
                .compare(less, this.volume(Id::LocalSize).convert(narrow, false));
            let add = if ty.scalar.is_float() {
                Math::FAdd
            } else {
                Math::Add
            };
            let sum = this
                .fetch(&tile, own.clone(), ty)
                .apply(add, this.fetch(&tile, other, ty));
            let pointer = this.member(tile.clone(), own.clone(), ty.bytes());
            let combine = Stmt::when(exists, vec![this.store(pointer, sum)]);
            block.push(Stmt::Loop {
                condition: span.get().compare_number(Math::Ne, 0),
                body: vec![
                    BARRIER,
                    Stmt::when(own.compare(less, span.get()), vec![combine]),
                ],
                step: vec![span.set(span.get().apply_number(Math::LShr, 1))],
            });
            let total = this.fetch(&tile, Expr::number(narrow, 0), ty);
            block.extend([BARRIER, this.absorb(total)]);
            this.end_of_sharing(block);
        })
    }

    /// A table that the group fills between them, may count into, and then reads.
    pub(super) fn shared_table(&mut self) -> Block {
        self.together(|this, block| {
            let (scalar, len) = (
                this.pick(&[Scalar::I32, Scalar::I32, Scalar::I64]),
                this.pick(&[1, 5, 16, 70]),
            );
            let table = this.region(Space::Local, scalar, scalar.bytes(), len);
            let own = this.local_item().convert(Scalar::I32, false);
            let index = this.bind(own, Shape::Varying, Role::Temporary, block);
            let stride = this.volume(Id::LocalSize).convert(Scalar::I32, false);
            block.push(Stmt::Loop {
                condition: index.get().compare_number(Math::SLt, len.into()),
                body: vec![this.publish(&table, index.get(), scalar.into())],
                step: vec![index.set(index.get().apply(Math::AddNsw, stride))],
            });
            block.push(BARRIER);
            if this.chance(70) {
                let shape = this.some_shape();
                let bin = this.below(len, shape);
                let pointer = this.member(table.clone(), bin, scalar.bytes());
                let count = Stmt::Atomic(this.atomic_on(pointer, scalar));
                block.extend([
                    Stmt::when(this.condition(Shape::Varying), vec![count]),
                    BARRIER,
                ]);
            }
            let bin = this.below(len, Shape::Varying);
            let value = this.fetch(&table, bin, scalar.into());
            block.push(this.absorb(value));
            this.end_of_sharing(block);
        })
    }

    pub(super) fn group_collective(&mut self) -> Block {
        self.together(|this, block| {
            let (op, args) = match this.chance(20) {
                true => (
                    Collective::Pick,
                    vec![this.operand(), this.local_id_to_broadcast()],
                ),
                false => this.combination(),
            };
            block.extend(this.collective(Scope::Group, op, args));
        })
    }

    fn local_id_to_broadcast(&mut self) -> Expr {
        let dims = 0..self.kernel.dimensions;
        let mut ids: Vec<Expr> = dims
            .map(|dim| {
                self.arg(Scalar::I64, |rng, launch| {
                    rng.u64(..launch.group_shape()[dim])
                })
            })
            .collect();
        if ids.len() == 1 {
            ids.remove(0)
        } else {
            Expr::new(Scalar::I64.vector(ids.len() as u32), Op::Build, ids)
        }
    }

    fn operand(&mut self) -> Expr {
        let (ty, shape) = (
            self.some_type(),
            if self.chance(15) {
                Shape::Uniform
            } else {
                Shape::Varying
            },
        );
        self.expr(if ty.len > 4 { ty.scalar.into() } else { ty }, shape, 1)
    }

    /// A vote, a reduction or a scan.
    fn combination(&mut self) -> (Collective, Vec<Expr>) {
        use Math::*;
        if self.chance(15) {
            return (
                self.pick(&[Collective::Any, Collective::All]),
                vec![self.condition(Shape::Varying)],
            );
        }
        let kind = self.pick(&[
            Collective::Reduce as fn(_) -> _,
            Collective::Inclusive,
            Collective::Exclusive,
        ]);
        let scalar = self.some_type().scalar;
        if scalar.is_float() {
            // Small whole numbers, which sum exactly in any order.
            let value = self
                .computed_below(5, Shape::Varying)
                .convert(scalar, false);
            return (kind(self.pick(&[FAdd, FAdd, FMin, FMax])), vec![value]);
        }
        let shape = if self.chance(15) {
            Shape::Uniform
        } else {
            Shape::Varying
        };
        let math = self.pick(&[Add, Add, Add, Mul, And, Or, Xor, SMin, SMax, UMin, UMax]);
        (kind(math), vec![self.expr(scalar.into(), shape, 1)])
    }

    fn collective(&mut self, scope: Scope, op: Collective, args: Vec<Expr>) -> Block {
        let result = self.new_var(op.result_type(&args), Shape::Varying, Role::Temporary);
        let mut block = vec![Stmt::Collective {
            var: result.index,
            scope,
            op,
            args,
        }];
        block.push(if self.chance(30) {
            self.output(result.get())
        } else {
            self.absorb(result.get())
        });
        block
    }

    pub(super) fn sub_group_operation(&mut self) -> Block {
        if !self.uses_sub_groups || self.context.lanes_unknown {
            return self.assignment();
        }
        let (op, args) = match self.rng.u32(..100) {
            0..12 if !self.context.diverged => return self.sub_group_exchange(),
            12..35 if !self.context.diverged => {
                let lane = self.neighbour(Id::SubGroupLocal.into(), Id::SubGroupSize.into());
                (Collective::Pick, vec![self.operand(), lane])
            }
            35..43 => (Collective::First, vec![self.operand()]),
            43..48 => (Collective::Elect, vec![]),
            48..58 => (Collective::Ballot, vec![self.condition(Shape::Varying)]),
            _ => self.combination(),
        };
        self.collective(Scope::SubGroup, op, args)
    }

    fn sub_group_exchange(&mut self) -> Block {
        let (ty, barrier) = (self.some_type(), Stmt::Barrier(Scope::SubGroup));
        let (tile, own) = (self.tile(ty), self.local_item().convert(Scalar::I32, false));
        let publish = self.publish(&tile, own.clone(), ty);
        let lane = self.neighbour(Id::SubGroupLocal.into(), Id::SubGroupSize.into());
        let value = self.fetch(
            &tile,
            own.apply(Math::Sub, Id::SubGroupLocal.into())
                .apply(Math::Add, lane),
            ty,
        );
        vec![publish, barrier.clone(), self.absorb(value), barrier]
    }
}
