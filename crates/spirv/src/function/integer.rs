//! Integer and boolean operations. None of them traps.

use spirv::Op;

use super::Translator;
use crate::error::{Result, require};
use crate::ir::{Class, Kind, Ty, Value, truncate};

impl<'m> Translator<'_, 'm> {
    /// An operation that may carry promises not to wrap.
    fn wrapping(&mut self, operation: &str, a: Value, b: Value) -> Value<'m> {
        let unsigned = if self.decorations.no_unsigned_wrap {
            " nuw"
        } else {
            ""
        };
        let signed = if self.decorations.no_signed_wrap {
            " nsw"
        } else {
            ""
        };
        self.ir
            .binary(format_args!("{operation}{unsigned}{signed}"), a, b)
    }

    pub(super) fn integer_binary(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        // LLVM-based producers let arithmetic on one-bit integers through as booleans.
        let (a, b) = self.pair_in(if ty.is(Class::Bool) {
            Class::Bool
        } else {
            Class::Int
        })?;
        Ok(match op {
            Op::IAdd => self.wrapping("add", a, b),
            Op::ISub => self.wrapping("sub", a, b),
            Op::IMul => self.wrapping("mul", a, b),
            Op::BitwiseAnd => self.ir.binary("and", a, b),
            Op::BitwiseOr => self.ir.binary("or", a, b),
            _ => self.ir.binary("xor", a, b),
        })
    }

    pub(super) fn shift(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        let (base, shift) = (self.operand_in(Class::Int)?, self.operand_in(Class::Int)?);
        let mut shift = self.ir.resize("zext", shift, base.ty);
        shift.ty.expect(base.ty)?;
        // Too large a count gives some value in SPIR-V, but poison in LLVM.
        let width = base.ty.bits().into();
        if shift.constant().is_none_or(|count| count >= width) {
            shift = self.ir.with_constant("urem", shift, width);
        }
        Ok(match op {
            Op::ShiftLeftLogical => self.wrapping("shl", base, shift),
            Op::ShiftRightLogical => self.ir.binary("lshr", base, shift),
            _ => self.ir.binary("ashr", base, shift),
        })
    }

    pub(super) fn integer_unary(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        let value = self.operand_in(Class::Int)?;
        Ok(match op {
            Op::SNegate => self.wrapping("sub", Value::zero(value.ty), value),
            Op::Not => self.ir.not(value),
            Op::BitReverse => self.ir.llvm("bitreverse", &[value]),
            _ => {
                let count = self.ir.llvm("ctpop", &[value]);
                self.ir.resize("zext", count, ty.expect_class(Class::Int)?)
            }
        })
    }

    /// The divisor, with 1 in place of 0.
    fn nonzero(&mut self, divisor: Value<'m>) -> Value<'m> {
        if divisor.constant().is_some_and(|bits| bits != 0) {
            return divisor;
        }
        let is_zero = self.ir.test("eq", divisor, 0);
        self.ir
            .select(is_zero, Value::splat(divisor.ty, 1), divisor)
    }

    pub(super) fn divide_unsigned(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        let (a, b) = self.pair_in(Class::Int)?;
        let b = self.nonzero(b);
        Ok(self
            .ir
            .binary(if op == Op::UDiv { "udiv" } else { "urem" }, a, b))
    }

    /// To divide by -1 is to divide the negation by 1. The guard looks at the divisor alone, so
    /// that a divisor which all work-items share is still shared afterwards.
    pub(super) fn divide_signed(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        let (mut a, b) = self.pair_in(Class::Int)?;
        let mut divisor = self.nonzero(b);
        if b.constant()
            .is_none_or(|bits| bits == truncate(u64::MAX, b.ty.bits()))
        {
            let negates = self.ir.test("eq", b, u64::MAX);
            divisor = self.ir.select(negates, Value::splat(b.ty, 1), divisor);
            if op == Op::SDiv {
                let negated = self.ir.binary("sub", Value::zero(a.ty), a);
                a = self.ir.select(negates, negated, a);
            }
        }
        let result = self
            .ir
            .binary(if op == Op::SDiv { "sdiv" } else { "srem" }, a, divisor);
        if op != Op::SMod {
            return Ok(result);
        }
        let signs = self.ir.binary("xor", result, b);
        let (opposed, inexact) = (self.ir.test("slt", signs, 0), self.ir.test("ne", result, 0));
        let adjusts = self.ir.binary("and", opposed, inexact);
        let adjusted = self.ir.binary("add", result, b);
        Ok(self.ir.select(adjusts, adjusted, result))
    }

    /// The operations whose result is a low word and a high one.
    pub(super) fn double_word(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        let (a, b) = self.pair_in(Class::Int)?;
        self.index.types.check_parts(ty, [a.ty; 2].into_iter())?;
        let words = match op {
            Op::IAddCarry => {
                let sum = self.ir.binary("add", a, b);
                let carry = self.ir.compare("ult", sum, a);
                [sum, self.ir.resize("zext", carry, a.ty)]
            }
            Op::ISubBorrow => {
                let borrow = self.ir.compare("ult", a, b);
                [
                    self.ir.binary("sub", a, b),
                    self.ir.resize("zext", borrow, a.ty),
                ]
            }
            _ => {
                let name = if op == Op::UMulExtended {
                    "u_mul_hi"
                } else {
                    "s_mul_hi"
                };
                [
                    self.ir.binary("mul", a, b),
                    self.call_library(a.ty, name, &[a, b])?,
                ]
            }
        };
        Ok(self.ir.composite(ty, &words))
    }

    /// The next operand, a count of bits, in each component of a `ty`.
    fn bit_count(&mut self, ty: Ty) -> Result<Value<'m>> {
        let count = self.count(ty.scalar())?;
        Ok(self.ir.broadcast(count, ty.lanes))
    }

    /// An empty field would shift by the whole width, so its result is selected instead.
    pub(super) fn bit_field(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        let base = self.operand_in(Class::Int)?;
        let ty = base.ty;
        let new = (op == Op::BitFieldInsert)
            .then(|| self.operand_of(ty))
            .transpose()?;
        let (offset, count) = (self.bit_count(ty)?, self.bit_count(ty)?);
        let empty = self.ir.test("eq", count, 0);
        let spare = self
            .ir
            .binary("sub", Value::splat(ty, ty.bits().into()), count);
        // A field that leaves its type gives some value, but must not give poison.
        let [offset, spare] =
            [offset, spare].map(|bits| self.ir.with_constant("urem", bits, ty.bits().into()));
        let Some(new) = new else {
            let low = self.ir.binary("lshr", base, offset);
            let high = self.ir.binary("shl", low, spare);
            let shift = if op == Op::BitFieldSExtract {
                "ashr"
            } else {
                "lshr"
            };
            let field = self.ir.binary(shift, high, spare);
            return Ok(self.ir.select(empty, Value::zero(ty), field));
        };
        let ones = self.ir.binary("lshr", Value::ones(ty), spare);
        let [mask, placed] = [ones, new].map(|bits| self.ir.binary("shl", bits, offset));
        let differences = self.ir.binary("xor", base, placed);
        let flips = self.ir.binary("and", differences, mask);
        let merged = self.ir.binary("xor", base, flips);
        Ok(self.ir.select(empty, base, merged))
    }

    pub(super) fn integer_dot(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        let (widen, saturation) = match op {
            Op::SDot => (["sext", "sext"], None),
            Op::UDot => (["zext", "zext"], None),
            Op::SUDot => (["sext", "zext"], None),
            Op::SDotAccSat => (["sext", "sext"], Some("sadd.sat")),
            Op::UDotAccSat => (["zext", "zext"], Some("uadd.sat")),
            _ => (["sext", "zext"], Some("sadd.sat")),
        };
        ty.expect_scalar(Class::Int)?;
        let (mut a, mut b) = self.pair_in(Class::Int)?;
        let accumulator = saturation.map(|_| self.operand_of(ty)).transpose()?;
        if let Some(format) = self.operands.optional() {
            require(
                format == 0 && a.ty == Ty::I32,
                "only four bytes can be packed",
            )?;
            [a, b] = [a, b].map(|packed| self.ir.cast("bitcast", packed, Ty::I8.with_lanes(4)));
        }
        a.ty.expect_vector()?;
        let (a, b) = (
            self.ir.resize(widen[0], a, ty),
            self.ir.resize(widen[1], b, ty),
        );
        let products = self.ir.binary("mul", a, b);
        let sum = self.ir.fold("add", products);
        Ok(match saturation.zip(accumulator) {
            Some((add, accumulator)) => self.ir.llvm(add, &[sum, accumulator]),
            None => sum,
        })
    }

    pub(super) fn compare_integers(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        let predicate = match op {
            Op::IEqual => "eq",
            Op::INotEqual => "ne",
            Op::UGreaterThan => "ugt",
            Op::SGreaterThan => "sgt",
            Op::UGreaterThanEqual => "uge",
            Op::SGreaterThanEqual => "sge",
            Op::ULessThan => "ult",
            Op::SLessThan => "slt",
            Op::ULessThanEqual => "ule",
            _ => "sle",
        };
        // LLVM-based producers compare booleans and pointers this way too.
        let a = self.operand()?;
        let comparable = matches!(a.ty.kind, Kind::Int(_) | Kind::Bool | Kind::Pointer(_));
        let b = self.operand_of(a.ty.expect_that(comparable, "an integer")?)?;
        Ok(self.ir.compare(predicate, a, b))
    }

    pub(super) fn logic(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        let a = self.operand_in(Class::Bool)?;
        match op {
            Op::LogicalNot => return Ok(self.ir.not(a)),
            Op::Any => return Ok(self.ir.fold("or", a)),
            Op::All => return Ok(self.ir.fold("and", a)),
            _ => {}
        }
        let b = self.operand_of(a.ty)?;
        Ok(match op {
            Op::LogicalEqual => self.ir.compare("eq", a, b),
            Op::LogicalNotEqual => self.ir.binary("xor", a, b),
            Op::LogicalOr => self.ir.binary("or", a, b),
            _ => self.ir.binary("and", a, b),
        })
    }
}
