//! Functions of the work-item's id, of the kinds that a vectoriser reasons about.

use super::{Generator, Role, Shape};
use crate::kernel::{Expr, Id, Launch, Math, Scalar};

/// The first value of an id along a dimension, and how many it takes.
type IdRange = fn(&Launch, usize) -> [u64; 2];

impl Generator {
    /// An `i64` that differs between any two work-items.
    pub(super) fn item(&mut self) -> Expr {
        if let Some(index) = &self.context.stride_index {
            return index.clone();
        }
        if self.chance(20) {
            return Id::GlobalLinear.into();
        }
        let mut dims: Vec<usize> = (0..self.kernel.dimensions).collect();
        if self.chance(20) {
            dims.reverse();
        }
        let mut item = self.position(dims[dims.len() - 1]);
        for &dim in dims.iter().rev().skip(1) {
            let pitch = match self.chance(50) {
                true => Id::GlobalSize(dim).into(),
                false => self.arg(Scalar::I64, |rng, launch| launch.global[dim] + rng.u64(..2)),
            };
            item = item
                .apply(Math::Mul, pitch)
                .apply(Math::Add, self.position(dim));
        }
        item
    }

    fn position(&mut self, dim: usize) -> Expr {
        if self.uses_groups && self.chance(25) {
            let start = Expr::from(Id::Group(dim)).apply(Math::Mul, Id::LocalSize(dim).into());
            return start.apply(Math::Add, Id::Local(dim).into());
        }
        Id::Global(dim).into()
    }

    pub(super) fn local_item(&mut self) -> Expr {
        if self.chance(25) {
            return Id::LocalLinear.into();
        }
        self.linear(Id::Local, Id::LocalSize)
    }

    /// One number from an id in each dimension.
    pub(super) fn linear(&self, id: fn(usize) -> Id, size: fn(usize) -> Id) -> Expr {
        let last = self.kernel.dimensions - 1;
        (0..last).rfold(id(last).into(), |outer, dim| {
            outer
                .apply(Math::Mul, size(dim).into())
                .apply(Math::Add, id(dim).into())
        })
    }

    /// The product over the dimensions of one of the sizes.
    pub(super) fn volume(&self, size: fn(usize) -> Id) -> Expr {
        (1..self.kernel.dimensions).fold(size(0).into(), |product, dim| {
            product.apply(Math::Mul, size(dim).into())
        })
    }

    pub(super) fn index_type(&mut self) -> Scalar {
        use Scalar::*;
        self.pick(&[I8, I16, I32, I32, I32, I32, I64, I64])
    }

    /// An index computed from the id. If `distinct`, no two work-items are meant to share it.
    pub(super) fn affine(&mut self, distinct: bool) -> Expr {
        if self.chance(20) {
            return self.wrapping_index();
        }
        let id = if !distinct && self.uses_groups && self.chance(30) {
            self.local_item()
        } else {
            self.item()
        };
        let fits_a_byte = self.launches.iter().all(|launch| launch.items() <= 128);
        let mut index = match self.index_type() {
            Scalar::I8 if distinct && !fits_a_byte => id,
            ty => id.convert(ty, false),
        };
        if self.chance(12) {
            index = self.tile_index(index);
        }
        for _ in 0..self.rng.u32(..4) {
            index = if !distinct && self.chance(35) {
                self.fold_index(index)
            } else {
                self.move_index(index)
            };
        }
        if self.chance(90) {
            index.convert(Scalar::I64, self.chance(60))
        } else {
            index
        }
    }

    /// A narrow index that wraps in the launch's first row, often next to the edge of a chunk.
    fn wrapping_index(&mut self) -> Expr {
        let (ty, signed) = (
            self.pick(&[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I32]),
            self.chance(60),
        );
        let (descends, edge) = (self.chance(25), u64::from(signed) << (ty.bits() - 1));
        let start = self.arg(ty, |rng, launch| {
            let lane = rng.u64(..launch.global[0]);
            let first_wrapped = launch.offset[0] + [lane, lane | 7, (lane | 7) + 2][rng.usize(..3)];
            if descends {
                edge.wrapping_sub(1).wrapping_add(first_wrapped)
            } else {
                edge.wrapping_sub(first_wrapped)
            }
        });
        let id = self.item().convert(ty, false);
        start
            .apply(if descends { Math::Sub } else { Math::Add }, id)
            .convert(Scalar::I64, signed)
    }

    /// A step that keeps distinct indices distinct, unless they wrap right round.
    fn move_index(&mut self, index: Expr) -> Expr {
        use Math::*;
        let ty = index.ty.scalar;
        let (add, sub) = (
            self.pick(&[Add, AddNsw, AddNsw, AddNuw]),
            self.pick(&[Sub, SubNsw, SubNuw]),
        );
        let (mul, shl) = (
            self.pick(&[Mul, MulNsw, MulNsw, MulNuw]),
            self.pick(&[Shl, ShlNsw]),
        );
        match self.rng.u32(..100) {
            0..20 if ty != Scalar::I64 => {
                let edge = if self.chance(60) {
                    1 << (ty.bits() - 1)
                } else {
                    0i64
                };
                let distances: Vec<i64> = (0..4).map(|_| edge - self.rng.i64(1..40)).collect();
                index.apply(add, self.parameter(ty, &distances))
            }
            0..35 => index.apply(
                self.pick(&[add, sub]),
                self.parameter(ty, &[1, 2, 3, 5, 16, 100]),
            ),
            35..45 => self.parameter(ty, &[0, 7, 20, 127]).apply(sub, index),
            45..62 => index.apply(
                mul,
                self.parameter(ty, &[1, 1, 2, 3, 4, 5, 8, -1, -1, -2, -3]),
            ),
            62..68 => index.apply_number(shl, self.rng.i64(1..4)),
            68..72 => index.apply_number(shl, 1).apply_number(Or, 1),
            72..76 => index.apply(Xor, self.parameter(ty, &[1, 4, 7, -1, 32])),
            76..84 => self.split_into_rows(index),
            84..90 => self.tile_index(index),
            90..95 if ty.bits() < 32 => index.convert(Scalar::I32, self.chance(50)),
            _ => match self.vars_with(Role::Counter).pop() {
                Some(counter) => {
                    let pitch = self.arg(ty, |_, launch| launch.items());
                    index.apply(add, counter.get().convert(ty, true).apply(mul, pitch))
                }
                None => index,
            },
        }
    }

    /// `index / n * (n + 1) + index % n`.
    fn split_into_rows(&mut self, index: Expr) -> Expr {
        let width = self.divisor(index.ty.scalar);
        let (div, rem) = self.pick(&[(Math::UDiv, Math::URem), (Math::SDiv, Math::SRem)]);
        let row = index
            .clone()
            .apply(div, width.clone())
            .apply(Math::Mul, width.clone().apply_number(Math::Add, 1));
        row.apply(Math::Add, index.apply(rem, width))
    }

    /// Spreads the index over short rows, or over a checkerboard, with constant distances in each.
    fn tile_index(&mut self, index: Expr) -> Expr {
        use Math::*;
        let (ty, bits) = (index.ty.scalar, self.rng.i64(1..5));
        let (length, add) = (1 << bits, self.pick(&[Add, AddNsw, AddNuw]));
        let row = index.clone().apply_number(self.pick(&[LShr, AShr]), bits);
        let column = index.apply_number(And, length - 1);
        let column = match self.chance(30) {
            true => column.apply_number(Xor, self.rng.i64(1..length)),
            false => column,
        };
        let step = self.pick(&[1, 1, 1, 2, 3, 17]);
        let pitch = match step {
            17 => Expr::number(ty, 2),
            _ => self.parameter(ty, &[1, 2, 4].map(|rows| rows * step * length + rows / 4)),
        };
        row.apply(Mul, pitch)
            .apply(add, column.apply_number(Mul, step))
    }

    fn divisor(&mut self, ty: Scalar) -> Expr {
        self.parameter(ty, &[1, 2, 3, 4, 7, 8, 10, 16, 32, 50, 64])
    }

    /// A step that gives several work-items one index.
    fn fold_index(&mut self, index: Expr) -> Expr {
        use Math::*;
        let ty = index.ty.scalar;
        match self.rng.u32(..100) {
            0..45 => index.apply(self.pick(&[UDiv, SDiv, URem, SRem]), self.divisor(ty)),
            45..65 => index.apply(
                And,
                self.parameter(ty, &[1, 3, 7, 15, 31, 63, 127, -4, -16, 0x1d]),
            ),
            65..82 => index.apply(
                self.pick(&[LShr, AShr]),
                self.parameter(ty, &[1, 2, 3, 4, 5, 6]),
            ),
            82..92 => index.apply(
                self.pick(&[SMin, SMax, UMin]),
                self.parameter(ty, &[0, 5, 20, 70]),
            ),
            _ => index.apply(Mul, self.parameter(ty, &[0, 0, 1])),
        }
    }

    /// A condition like `local_id < n`.
    pub(super) fn bound_on_id(&mut self) -> Expr {
        use Math::*;
        let dim = if self.chance(70) {
            0
        } else {
            self.rng.usize(..self.kernel.dimensions)
        };
        let (id, range): (Expr, IdRange) = match self.rng.u32(..100) {
            0..35 if self.uses_groups => (Id::Local(dim).into(), |launch, dim| {
                [0, launch.group_shape()[dim]]
            }),
            35..50 if self.uses_groups => {
                (self.local_item(), |launch, _| [0, launch.group_items()])
            }
            0..80 => (Id::Global(dim).into(), |launch, dim| {
                [launch.offset[dim], launch.global[dim]]
            }),
            _ => (self.affine(false), |launch, _| [0, launch.items()]),
        };
        let ty = self.index_type();
        let id = id.convert(ty, true);
        let id = if self.chance(20) {
            self.move_index(id)
        } else {
            id
        };
        let ty = id.ty.scalar;
        let limit = match self.rng.u32(..100) {
            0..15 => Expr::number(ty, self.pick(&[-1, 0, 1, 3, 8, 16, 20, 32, 33])),
            15..30 => self
                .computed_below(40, Shape::Uniform)
                .apply_number(Sub, 3)
                .convert(ty, true),
            _ => self.arg(ty, |rng, launch| {
                let [start, len] = range(launch, dim);
                (start + rng.u64(..len + 4)).wrapping_sub(1)
            }),
        };
        let math = self.pick(&[ULt, ULt, SLt, SLt, ULe, SLe, Eq, Ne]);
        if self.chance(75) {
            id.compare(math, limit)
        } else {
            limit.compare(math, id)
        }
    }
}
