//! Loads, stores and copies.

use super::{Generator, Role, Shape};
use crate::kernel::{Block, Expr, Id, Math, Op, Region, Scalar, Space, Stmt, Type};

/// Beyond this many regions, constants stand in for reads.
const MANY_REGIONS: usize = 12;

/// Initialised memory that belongs to one work-item.
#[derive(Clone)]
pub struct Slot {
    pub pointer: Expr,
    pub element: Scalar,
    pub bytes: u32,
}

impl Slot {
    /// A slot of the same layout.
    pub fn at(self, pointer: Expr) -> Self {
        Self { pointer, ..self }
    }
}

/// The best alignment that every member of an array can have.
pub fn alignment(stride: u32) -> u32 {
    1 << stride.trailing_zeros().min(7)
}

impl Generator {
    /// A pointer to a new array of `len` members, each of `stride` bytes.
    pub(super) fn region(&mut self, space: Space, element: Scalar, stride: u32, len: u32) -> Expr {
        let zeros = space == Space::Constant && self.chance(40);
        let region = Region {
            space,
            element,
            bytes: if space == Space::Global {
                0
            } else {
                stride * len
            },
            align: alignment(stride),
            passed_in: space == Space::Global || (space == Space::Local && self.chance(40)),
            contents: if zeros { 0 } else { self.rng.u64(1..1 << 20) },
        };
        self.kernel.regions.push(region);
        Expr::new(
            Scalar::Pointer(space),
            Op::Region(self.kernel.regions.len() - 1),
            [],
        )
    }

    pub(super) fn member(&mut self, array: Expr, index: Expr, stride: u32) -> Expr {
        array.offset(index, stride, self.chance(80))
    }

    /// A pointer to member `index` of a new buffer.
    pub(super) fn fresh(&mut self, element: Scalar, stride: u32, index: Expr) -> Expr {
        let buffer = self.region(Space::Global, element, stride, 0);
        self.member(buffer, index, stride)
    }

    pub(super) fn store(&mut self, pointer: Expr, value: Expr) -> Stmt {
        Stmt::Store {
            pointer,
            align: value.ty.scalar.bytes(),
            value,
        }
    }

    fn store_fresh(&mut self, index: Expr, value: Expr) -> Stmt {
        let pointer = self.fresh(value.ty.scalar, value.ty.bytes(), index);
        Stmt::Store {
            pointer,
            align: alignment(value.ty.bytes()),
            value,
        }
    }

    pub(super) fn output(&mut self, value: Expr) -> Stmt {
        let index = self.item();
        self.store_fresh(
            index,
            if value.ty.scalar == Scalar::Bool {
                value.convert(Scalar::I8, false)
            } else {
                value
            },
        )
    }

    /// A read of memory that nothing writes.
    pub(super) fn input(&mut self, ty: Type, shape: Shape) -> Expr {
        if self.kernel.regions.len() > MANY_REGIONS {
            return Expr::number(ty, self.rng.i64(..));
        }
        if self.chance(8) {
            let table = self.region(Space::Constant, ty.scalar, ty.bytes(), 5);
            let index = self.below(5, shape);
            return self
                .member(table, index, ty.bytes())
                .load(ty, ty.scalar.bytes());
        }
        let index = match self.rng.u32(..100) {
            0..6 if shape == Shape::Varying && self.uses_groups => {
                return self.shared_by_neighbours(ty);
            }
            0..70 if shape == Shape::Varying => self.item(),
            70..85 if shape == Shape::Varying => self.affine(false),
            0..75 => self.parameter(Scalar::I32, &[0, 1, 5]),
            _ => self.below(32, shape),
        };
        self.load_fresh(ty, index)
    }

    /// A loaded value that is the same in a chunk of lanes, but not in the whole group.
    pub(super) fn shared_by_neighbours(&mut self, ty: Type) -> Expr {
        let index = self
            .local_item()
            .apply_number(Math::LShr, self.rng.i64(2..6));
        self.load_fresh(ty, index)
    }

    pub(super) fn load_fresh(&mut self, ty: Type, index: Expr) -> Expr {
        self.fresh(ty.scalar, ty.bytes(), index)
            .load(ty, alignment(ty.bytes()))
    }

    pub(super) fn affine_load(&mut self) -> Block {
        let (ty, index) = (self.some_type(), self.affine(false));
        let value = if self.chance(15) {
            index
        } else {
            self.load_fresh(ty, index)
        };
        vec![self.absorb(value)]
    }

    pub(super) fn affine_store(&mut self) -> Block {
        let (ty, distinct, mut block) = (self.some_type(), self.chance(80), Block::new());
        let index = self.affine(distinct);
        let index = self.temporary(index, &mut block);
        // Work-items that share an address must agree on the value.
        let value = if distinct {
            self.expr(ty, Shape::Varying, 1)
        } else {
            self.coerce(index.clone(), ty)
        };
        block.push(self.store_fresh(index, value));
        block
    }

    /// A store to an address that all lanes share: of a constant, or by one of them.
    pub(super) fn uniform_store(&mut self) -> Block {
        let ty = self.some_type();
        let (condition, index, value) = if self.chance(50) {
            (
                self.condition(Shape::Varying),
                self.below(4, Shape::Uniform),
                Expr::number(ty, 1),
            )
        } else if self.uses_groups && self.kernel.dimensions == 1 {
            let chosen = self.arg(Scalar::I64, |rng, launch| rng.u64(..launch.group_items()));
            (
                self.local_item().compare(Math::Eq, chosen),
                Id::Group(0).into(),
                self.expr(ty, Shape::Varying, 1),
            )
        } else {
            let chosen = self.arg(Scalar::I64, |rng, launch| rng.u64(..launch.items()));
            let condition = Expr::from(Id::GlobalLinear).compare(Math::Eq, chosen);
            (
                condition,
                Expr::number(Scalar::I32, 0),
                self.expr(ty, Shape::Varying, 1),
            )
        };
        vec![Stmt::when(condition, vec![self.store_fresh(index, value)])]
    }

    /// Some of the fields of a struct in a buffer, which may overlap.
    pub(super) fn record(&mut self) -> Block {
        let (element, writes, mut block) = (self.some_type().scalar, self.chance(50), Block::new());
        let stride = element.bytes() * self.pick(&[1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 16]);
        let index = if self.chance(60) {
            self.item()
        } else {
            self.affine(writes)
        };
        let pointer = self.fresh(element, stride, index);
        // Reading on into the next struct makes a stencil.
        let bytes = if !writes && self.chance(30) {
            3 * stride
        } else {
            stride
        };
        let slot = Slot {
            pointer: self.temporary(pointer, &mut block),
            element,
            bytes,
        };
        if self.chance(30) {
            let fields = (0..bytes / element.bytes())
                .take(8)
                .map(|field| Expr::number(Scalar::I32, field.into()));
            for field in fields {
                let pointer = self.member(slot.pointer.clone(), field, element.bytes());
                block.push(self.touch(pointer, element.into(), writes));
            }
            return block;
        }
        for _ in 0..self.rng.u32(1..5) {
            let (pointer, ty) = self.field(&slot, false);
            let writes = writes && self.chance(75);
            let access = self.touch(pointer, ty, writes);
            block.push(if self.chance(15) {
                Stmt::when(self.condition(Shape::Varying), vec![access])
            } else {
                access
            });
        }
        block
    }

    pub(super) fn touch(&mut self, pointer: Expr, ty: Type, writes: bool) -> Stmt {
        if writes {
            let value = self.expr(ty, Shape::Varying, 0);
            return self.store(pointer, value);
        }
        self.absorb(pointer.load(ty, ty.scalar.bytes()))
    }

    /// A pointer into a slot and a type that fits there, not always the slot's own.
    fn field(&mut self, slot: &Slot, computed: bool) -> (Expr, Type) {
        let other = self.pick(&Scalar::INTEGERS);
        let scalar = if other.bytes() <= alignment(slot.bytes) && self.chance(25) {
            other
        } else {
            slot.element
        };
        let room = slot.bytes / scalar.bytes();
        let len = Some(self.pick(&[1, 1, 1, 1, 1, 1, 2, 3, 4]))
            .filter(|&len| len <= room)
            .unwrap_or(1);
        let index = match computed {
            true => self.slot_index(room - len + 1),
            false => Expr::number(Scalar::I32, self.rng.u32(..=room - len).into()),
        };
        (
            self.member(slot.pointer.clone(), index, scalar.bytes()),
            scalar.vector(len),
        )
    }

    pub(super) fn slot_index(&mut self, limit: u32) -> Expr {
        let shape = self.some_shape();
        self.below(limit, shape)
    }

    pub(super) fn new_slot(&mut self) -> Block {
        let (element, len) = (
            self.some_type().scalar,
            self.pick(&[2, 3, 4, 5, 8, 8, 13, 16, 33]),
        );
        let mut block = Block::new();
        let mut slot = self.initialised_slot(element, len, &mut block);
        if self.chance(15) {
            let (other, shape) = (
                self.initialised_slot(element, len, &mut block),
                self.some_shape(),
            );
            let either = self.condition(shape).select(
                slot.pointer.clone().generic(),
                other.pointer.clone().generic(),
            );
            self.context.slots.push(other);
            slot = slot.at(self.temporary(either, &mut block));
        }
        self.context.slots.push(slot);
        [block, self.slot_access(), self.slot_access()].concat()
    }

    pub(super) fn initialised_slot(
        &mut self,
        element: Scalar,
        len: u32,
        block: &mut Block,
    ) -> Slot {
        let bytes = element.bytes() * len;
        let pointer = match self.rng.u32(..100) {
            0..70 if self.context.function == 0 => self.region(Space::Private, element, bytes, 1),
            70..85 if self.uses_groups => {
                let (array, index) = (self.local_array(element, bytes), self.local_item());
                self.member(array, index, bytes)
            }
            _ => {
                let index = self.item();
                self.fresh(element, bytes, index)
            }
        };
        let slot = Slot {
            pointer: self.temporary(pointer, block),
            element,
            bytes,
        };
        if slot.pointer.space() != Space::Global {
            self.initialise(&slot, block);
        }
        slot
    }

    fn initialise(&mut self, slot: &Slot, block: &mut Block) {
        let unit = slot.element.bytes();
        let count = Expr::number(Scalar::I32, (slot.bytes / unit).into());
        if self.chance(50) {
            let from = self.copy_source(slot);
            return block.push(Stmt::Copy {
                to: slot.pointer.clone(),
                from,
                count,
                unit,
                as_struct: false,
            });
        }
        let seed = self.expr(slot.element.into(), Shape::Varying, 0);
        let counter = self.bind(
            Expr::number(Scalar::I32, 0),
            Shape::Uniform,
            Role::Temporary,
            block,
        );
        let add = if slot.element.is_float() {
            Math::FAdd
        } else {
            Math::Add
        };
        let value = if self.chance(75) {
            seed.apply(add, counter.get().convert(slot.element, true))
        } else {
            seed
        };
        let pointer = self.member(slot.pointer.clone(), counter.get(), unit);
        block.push(Stmt::Loop {
            condition: counter.get().compare(Math::SLt, count),
            body: vec![self.store(pointer, value)],
            step: vec![counter.set(counter.get().apply_number(Math::AddNsw, 1))],
        });
    }

    /// Constant zeros make the copy a `memset`.
    fn copy_source(&mut self, like: &Slot) -> Expr {
        if self.chance(50) {
            return self.region(Space::Constant, like.element, like.bytes, 1);
        }
        let index = if self.chance(70) {
            self.item()
        } else {
            self.below(4, Shape::Uniform)
        };
        self.fresh(like.element, like.bytes, index)
    }

    pub(super) fn slot_access(&mut self) -> Block {
        let slot = self.pick(&self.context.slots.clone());
        let accesses = if self.chance(60) {
            &[true, false][..]
        } else {
            &[false]
        };
        let mut access = |writes| {
            let (pointer, ty) = self.field(&slot, true);
            self.touch(pointer, ty, writes)
        };
        accesses.iter().map(|&writes| access(writes)).collect()
    }

    pub(super) fn copy(&mut self) -> Block {
        let mut block = Block::new();
        let slot = match self.context.slots.last() {
            Some(slot) => slot.clone(),
            None => {
                let (element, len) = (self.some_type().scalar, self.rng.u32(1..10));
                self.initialised_slot(element, len, &mut block)
            }
        };
        let unit = if self.chance(30) {
            1
        } else {
            slot.element.bytes()
        };
        let count = match self.chance(60) {
            true => Expr::number(Scalar::I32, self.rng.u32(1..=slot.bytes / unit).into()),
            false => self.slot_index(slot.bytes / unit + 1),
        };
        let (from, as_struct) = (slot.pointer.clone(), self.chance(40));
        if self.chance(50) {
            let source = self.copy_source(&slot);
            block.push(Stmt::Copy {
                to: from.clone(),
                from: source,
                count: count.clone(),
                unit,
                as_struct,
            });
        }
        let index = self.item();
        block.push(Stmt::Copy {
            to: self.fresh(slot.element, slot.bytes, index),
            from,
            count,
            unit,
            as_struct,
        });
        block
    }
}
