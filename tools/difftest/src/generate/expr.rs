//! Arithmetic and conditions.

use super::{Generator, Role, Shape};
use crate::kernel::{Expr, Id, Math, Op, Scalar, Type, sample};
use fastrand::Rng;

pub fn random_type(rng: &mut Rng) -> Type {
    use Scalar::*;
    let scalar = [
        I8, I8, I16, I16, I32, I32, I32, I32, I32, I32, I64, I64, F32, F32, F32, F64, F16,
    ][rng.usize(..17)];
    scalar.vector(match rng.u32(..100) {
        0 => 16,
        1 => 8,
        2..7 => rng.u32(2..5),
        _ => 1,
    })
}

impl Generator {
    pub(super) fn expr(&mut self, ty: Type, shape: Shape, depth: u32) -> Expr {
        if ty.scalar == Scalar::Bool {
            return if ty.len == 1 {
                self.condition(shape)
            } else {
                self.comparison(ty.len, shape)
            };
        }
        if depth == 0 || self.chance(25) {
            return self.leaf(ty, shape);
        }
        let operand = self.expr(ty, shape, depth - 1);
        match self.rng.u32(..100) {
            0..8 => {
                let len = if self.chance(50) { ty.len } else { 1 };
                let condition = self.expr(Scalar::Bool.vector(len), shape, 0);
                self.coerce(condition, ty.of(Scalar::Bool))
                    .select(operand, self.leaf(ty, shape))
            }
            8..35 if ty.len > 1 => self.rearrange(operand, shape),
            _ if ty.scalar.is_float() => self.float_math(operand, shape),
            _ => self.integer_math(operand, shape),
        }
    }

    fn leaf(&mut self, ty: Type, shape: Shape) -> Expr {
        let mut vars = self.context.vars.clone();
        vars.retain(|var| shape == Shape::Varying || var.shape == Shape::Uniform);
        vars.retain(|var| var.role != Role::Inexact);
        let value = match self.rng.u32(..100) {
            0..45 if !vars.is_empty() => self.pick(&vars).get(),
            45..60 => self.input(ty, shape),
            0..80 => self.some_id(shape),
            80..90 => self.arg(ty.scalar, |rng, _| sample(ty.scalar, rng)),
            _ => Expr::new(ty, Op::Const(sample(ty.scalar, &mut self.rng)), []),
        };
        self.coerce(value, ty)
    }

    /// A value that takes no memory access, which is most of what a kernel costs to compile.
    pub(super) fn cheap_value(&mut self, ty: Type, shape: Shape) -> Expr {
        let value = self
            .some_id(shape)
            .convert(Scalar::I32, false)
            .apply_number(Math::Xor, 5);
        self.coerce(value, ty)
    }

    fn some_id(&mut self, shape: Shape) -> Expr {
        let dim = if self.chance(5) {
            2
        } else {
            self.rng.usize(..self.kernel.dimensions)
        };
        let mut uniform = vec![Id::GlobalSize(dim), Id::Offset(dim)];
        let mut varying = vec![Id::Global(dim), Id::Global(0), Id::GlobalLinear];
        if self.uses_groups {
            uniform.extend([
                Id::Group(dim),
                Id::Group(0),
                Id::LocalSize(dim),
                Id::Groups(dim),
            ]);
            varying.extend([Id::Local(dim), Id::Local(0), Id::LocalLinear]);
        }
        if self.uses_sub_groups {
            uniform.push(Id::SubGroups);
            varying.extend([Id::SubGroup, Id::SubGroupLocal, Id::SubGroupSize]);
        }
        self.pick(if shape == Shape::Uniform {
            &uniform
        } else {
            &varying
        })
        .into()
    }

    /// Turns any number or vector into a `ty`.
    pub(super) fn coerce(&mut self, value: Expr, ty: Type) -> Expr {
        let from = value.ty;
        let reinterpret = from.bytes() == ty.bytes() && from != ty && self.chance(50);
        if reinterpret && from.scalar.is_integer() && ty.scalar.is_integer() {
            return Expr::new(ty, Op::Repack, [value]);
        }
        if reinterpret && from.scalar.is_float() && ty.scalar.is_integer() && from.len == ty.len {
            return Expr::math(ty, Math::Bitcast, [value]);
        }
        let signed = self.chance(50);
        match (from.len, ty.len) {
            (have, want) if have == want => value.convert(ty.scalar, signed),
            (1, want) => {
                let pair = Expr::new(
                    ty.scalar.vector(2),
                    Op::Build,
                    [value.convert(ty.scalar, signed), Expr::number(ty.scalar, 1)],
                );
                let picks = (0..want).map(|index| u32::from(index == 2)).collect();
                Expr::new(
                    ty,
                    Op::Shuffle(picks),
                    [pair, Expr::number(ty.scalar.vector(2), 3)],
                )
            }
            (have, 1) => {
                let index = Expr::number(Scalar::I32, self.rng.u32(..have).into());
                Expr::new(from.scalar, Op::Extract, [value, index]).convert(ty.scalar, signed)
            }
            (have, want) => {
                let picks = (0..want).map(|_| self.rng.u32(..have)).collect();
                let resized = Expr::new(
                    from.scalar.vector(want),
                    Op::Shuffle(picks),
                    [value, Expr::number(from, 0)],
                );
                resized.convert(ty.scalar, signed)
            }
        }
    }

    fn rearrange(&mut self, vector: Expr, shape: Shape) -> Expr {
        let ty = vector.ty;
        if self.chance(40) {
            let picks = (0..ty.len).map(|_| self.rng.u32(..2 * ty.len)).collect();
            return Expr::new(ty, Op::Shuffle(picks), [vector, self.leaf(ty, shape)]);
        }
        let component = match self.chance(50) {
            true => self.leaf(ty.scalar.into(), shape),
            false => Expr::new(
                ty.scalar,
                Op::Extract,
                [self.leaf(ty, shape), self.below(ty.len, shape)],
            ),
        };
        Expr::new(
            ty,
            Op::Insert,
            [vector, component, self.below(ty.len, shape)],
        )
    }

    /// An `i32` from 0 to `limit - 1`, no more varying than `shape`.
    pub(super) fn below(&mut self, limit: u32, shape: Shape) -> Expr {
        if self.chance(25) {
            return Expr::number(Scalar::I32, self.rng.u32(..limit).into());
        }
        self.computed_below(limit, shape)
    }

    pub(super) fn computed_below(&mut self, limit: u32, shape: Shape) -> Expr {
        let value = match self.leaf(Scalar::I32.into(), shape) {
            Expr {
                op: Op::Const(_), ..
            } => self.some_id(shape).convert(Scalar::I32, false),
            value => value,
        };
        value.apply_number(Math::URem, limit.into())
    }

    fn integer_math(&mut self, operand: Expr, shape: Shape) -> Expr {
        use Math::*;
        let (ty, bits) = (operand.ty, i64::from(operand.ty.scalar.bits()));
        let other_shape = if self.chance(30) {
            Shape::Uniform
        } else {
            shape
        };
        let (math, other) = match self.rng.u32(..100) {
            0..4 => return Expr::math(ty, self.pick(&[Clz, Popcount, Abs]), [operand]),
            4..12 => (
                self.pick(&[Shl, LShr, AShr]),
                Expr::number(ty, self.rng.i64(1..bits)),
            ),
            12..18 => (
                self.pick(&[Shl, LShr, AShr]),
                self.leaf(ty, other_shape).apply_number(And, bits - 1),
            ),
            18..24 => (
                self.pick(&[UDiv, SDiv, URem, SRem]),
                Expr::number(ty, self.pick(&[-7, 3, 8, 10, 100])),
            ),
            24..28 => (
                self.pick(&[UDiv, SDiv, URem, SRem]),
                self.leaf(ty, other_shape).apply_number(Or, 1),
            ),
            28..38 => {
                let math = self.pick(&[SMin, SMax, UMin, UMax, UMulHi, Rotate, SAddSat, USubSat]);
                (math, self.leaf(ty, other_shape))
            }
            _ => {
                let math = self.pick(&[Add, Add, AddNsw, Sub, SubNsw, Mul, MulNsw, And, Or, Xor]);
                (math, self.leaf(ty, other_shape))
            }
        };
        operand.apply(math, other)
    }

    fn float_math(&mut self, operand: Expr, shape: Shape) -> Expr {
        use Math::*;
        let ty = operand.ty;
        match self.rng.u32(..100) {
            0..15 => Expr::math(ty, self.pick(&[FNeg, FAbs, Sqrt, Floor]), [operand]),
            15..22 if ty.scalar != Scalar::F16 => Expr::math(
                ty,
                Fma,
                [operand, self.leaf(ty, shape), self.leaf(ty, shape)],
            ),
            _ => operand.apply(
                self.pick(&[FAdd, FAdd, FSub, FMul, FMul, FDiv, FMin, FMax]),
                self.leaf(ty, shape),
            ),
        }
    }

    pub(super) fn condition(&mut self, shape: Shape) -> Expr {
        match self.rng.u32(..100) {
            0..10 => {
                let math = self.pick(&[Math::Both, Math::Both, Math::Either, Math::Differ]);
                let other_shape = if self.chance(40) {
                    Shape::Uniform
                } else {
                    shape
                };
                self.condition(shape)
                    .apply(math, self.condition(other_shape))
            }
            10..14 => Expr::math(Scalar::Bool, Math::Not, [self.condition(shape)]),
            14..55 if shape == Shape::Varying => self.bound_on_id(),
            14..70 => {
                let limit = self.pick(&[2, 2, 3, 4, 16]);
                self.computed_below(limit, shape)
                    .compare_number(self.pick(&[Math::Eq, Math::Ne]), 0)
            }
            _ => self.comparison(1, shape),
        }
    }

    fn comparison(&mut self, len: u32, shape: Shape) -> Expr {
        use Math::*;
        let ty = self.some_type().scalar.vector(len);
        let maths: &[Math] = match ty.scalar.is_float() {
            true => &[FEq, FLt, FLt, FLe, FUnordNe, FUnordLt],
            false => &[Ne, ULt, ULe, SLt, SLe],
        };
        self.leaf(ty, shape)
            .compare(self.pick(maths), self.leaf(ty, shape))
    }
}
