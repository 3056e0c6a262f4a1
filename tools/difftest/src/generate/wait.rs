//! Locks, and groups that wait for earlier ones.

use super::group::BARRIER;
use super::{Generator, Role, Shape};
use crate::kernel::{Access, Block, Expr, Id, Lock, Locked, Math, Scalar, Space, Stmt};

const LOCKS: [Lock; 9] = [
    Lock::Spin(Access::Exchange),
    Lock::Spin(Access::CompareExchange),
    Lock::Spin(Access::Add),
    Lock::Spin(Access::Or),
    Lock::TestFirst,
    Lock::Bit,
    Lock::Ticket,
    Lock::Try,
    Lock::Two,
];
const LOCKED_BYTES: u32 = 16;
const PUBLISHED_BYTES: u32 = 8;

impl Generator {
    fn zeroed_buffer(&mut self, stride: u32) -> Expr {
        let index = self.kernel.regions.len();
        let buffer = self.region(Space::Global, Scalar::I32, stride, 0);
        self.kernel.regions[index].contents = 0;
        buffer
    }

    /// Records of locks in local memory, which the group's first item clears.
    fn local_locks(&mut self, count: u32, block: &mut Block) -> Expr {
        let records = self.region(Space::Local, Scalar::I32, LOCKED_BYTES, count);
        let clear = (0..count).map(|index| {
            let index = Expr::number(Scalar::I32, index.into());
            let record = self.member(records.clone(), index, LOCKED_BYTES);
            self.store(record, Expr::number(Scalar::I32.vector(4), 0))
        });
        let clear = clear.collect();
        let is_first = self.local_item().compare_number(Math::Eq, 0);
        block.extend([Stmt::when(is_first, clear), BARRIER]);
        records
    }

    pub(super) fn lock(&mut self) -> Block {
        use Math::*;
        let (count, mut block) = (self.pick(&[1, 1, 3]), Block::new());
        let ty = self.pick(&[Scalar::I32, Scalar::I32, Scalar::I64]);
        let together = self.uses_groups && !self.context.diverged;
        let is_local = together && self.chance(40);
        let records = match is_local {
            true => self.local_locks(count, &mut block),
            false => self.zeroed_buffer(LOCKED_BYTES),
        };
        if self.uses_sub_groups && self.chance(60) {
            block.extend(self.sub_group_operation());
        }
        let index = self.slot_index(count);
        let record = self.member(records.clone(), index, LOCKED_BYTES);
        let generic = self.chance(15);
        let record = self.temporary(if generic { record.generic() } else { record }, &mut block);
        let value = self.expr(ty.into(), Shape::Varying, 0);
        let inside = self.nested(Shape::Varying, |this| {
            this.context.lanes_unknown = true;
            match this.rng.u32(..100) {
                0..6 => this.lock(),
                6..30 => this.statement(),
                _ => Block::new(),
            }
        });
        let guard = self.chance(20).then(|| self.condition(Shape::Varying));
        let after = match self.rng.u32(..100) {
            _ if guard.is_some() => Block::new(),
            0..50 if self.uses_sub_groups => self.sub_group_operation(),
            0..75 if together => self.barrier(),
            _ => Block::new(),
        };
        let locked = Stmt::Locked(Box::new(Locked {
            form: self.pick(&LOCKS),
            seq_cst: self.chance(50),
            record,
            op: self.pick(&[Add, Add, Add, Sub, Xor, UMax]),
            value,
            sum: self.region(Space::Global, ty, ty.bytes(), 0),
            inside,
            after,
        }));
        block.push(match guard {
            Some(condition) => Stmt::when(condition, vec![locked]),
            None => locked,
        });
        if is_local {
            let number = self.member(records, Expr::number(Scalar::I32, 1), Locked::NUMBER_OFFSET);
            block.extend([BARRIER, self.absorb(number.load(ty, ty.bytes()))]);
            self.end_of_sharing(&mut block);
        }
        block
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
