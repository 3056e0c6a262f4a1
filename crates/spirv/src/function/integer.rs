//! Integer and boolean operations. None of them traps.

use spirv::Op;

use super::Translator;
use crate::error::{Result, require};
use crate::expect::Expect;
use ursa_builtins::lower::bit_field::BitField;
use ursa_builtins::lower::division::{divisor, quotient};
use ursa_builtins::lower::dot;
use ursa_ir::{Kind, Type, Value, emit};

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
        emit!(self.ir, a.ty, "{operation}{unsigned}{signed} {a}, {b:#}")
    }

    pub(super) fn integer_binary(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        // LLVM-based producers let arithmetic on one-bit integers through as booleans.
        let (a, b) = self.pair_in(if ty.is(Kind::Bool) {
            Kind::Bool
        } else {
            Kind::Int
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

    pub(super) fn shift(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let (base, shift) = (self.operand_in(Kind::Int)?, self.operand_in(Kind::Int)?);
        // A wide remainder would be slow.
        let counted = base.ty.with_bits(base.ty.bits.min(64));
        let mut shift = self.ir.cast_lanes(shift, counted);
        shift.ty.expect(counted)?;
        // Too large a count gives some value in SPIR-V, but poison in LLVM.
        let width = u64::from(base.ty.bits);
        if shift.constant().is_none_or(|count| count >= width) {
            shift = self.ir.binary_with("urem", shift, width);
        }
        let shift = self.ir.cast(shift.with_sign(false), base.ty);
        Ok(match op {
            Op::ShiftLeftLogical => self.wrapping("shl", base, shift),
            Op::ShiftRightLogical => self.ir.binary("lshr", base, shift),
            _ => self.ir.binary("ashr", base, shift),
        })
    }

    pub(super) fn integer_unary(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let value = self.operand_in(Kind::Int)?;
        Ok(match op {
            Op::SNegate => self.wrapping("sub", Value::zero(value.ty), value),
            Op::Not => self.ir.not(value),
            Op::BitReverse => self.ir.llvm("bitreverse", &[value]),
            _ => {
                let count = self.ir.llvm("ctpop", &[value]);
                self.ir.cast_lanes(count, ty.expect_kind(Kind::Int)?)
            }
        })
    }

    pub(super) fn divide(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let (ir, (a, b)) = (self.ir, self.pair_in(Kind::Int)?);
        let safe = divisor(ir, b.with_sign(!matches!(op, Op::UDiv | Op::UMod)));
        Ok(match op {
            Op::UDiv => ir.binary("udiv", a, safe),
            Op::UMod => ir.binary("urem", a, safe),
            Op::SDiv => quotient(ir, ir.binary("sdiv", a, safe), b),
            Op::SRem => ir.binary("srem", a, safe),
            _ => {
                let rest = ir.binary("srem", a, safe);
                let opposed = ir.compare_with("slt", ir.binary("xor", rest, b), 0);
                let adjusts = ir.binary("and", opposed, ir.compare_with("ne", rest, 0));
                ir.select(adjusts, ir.binary("add", rest, b), rest)
            }
        })
    }

    /// The operations whose result is a low word and a high one.
    pub(super) fn double_word(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let (a, b) = self.pair_in(Kind::Int)?;
        self.index.types.check_parts(ty, [a.ty; 2].into_iter())?;
        let words = match op {
            Op::IAddCarry => {
                let sum = self.ir.binary("add", a, b);
                let carry = self.ir.compare("ult", sum, a);
                [sum, self.ir.cast_lanes(carry, a.ty)]
            }
            Op::ISubBorrow => {
                let borrow = self.ir.compare("ult", a, b);
                [
                    self.ir.binary("sub", a, b),
                    self.ir.cast_lanes(borrow, a.ty),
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
        Ok(self.assemble(ty, &words))
    }

    pub(super) fn bit_field(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let base = self.operand_in(Kind::Int)?;
        let new = (op == Op::BitFieldInsert)
            .then(|| self.operand_of(base.ty))
            .transpose()?;
        let (offset, count) = (self.count(Type::UINT)?, self.count(Type::UINT)?);
        let field = BitField::new(self.ir, base.ty, offset, count);
        Ok(match new {
            Some(new) => field.insert(self.ir, base, new),
            None => field.extract(self.ir, base.with_sign(op == Op::BitFieldSExtract)),
        })
    }

    pub(super) fn integer_dot(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        ty.expect_scalar(Kind::Int)?;
        let (a, b) = self.pair_in(Kind::Int)?;
        let mut a = a.with_sign(!matches!(op, Op::UDot | Op::UDotAccSat));
        let mut b = b.with_sign(matches!(op, Op::SDot | Op::SDotAccSat));
        let accumulates = !matches!(op, Op::SDot | Op::UDot | Op::SUDot);
        let total = accumulates.then(|| self.operand_of(ty)).transpose()?;
        if let Some(format) = self.operands.optional() {
            require(
                format == 0 && a.ty == Type::UINT,
                "only four bytes can be packed",
            )?;
            [a, b] = [a, b].map(|word| dot::unpack(self.ir, word));
        }
        a.ty.expect_vector()?;
        Ok(match total {
            Some(total) => dot::accumulate(self.ir, a, b, total),
            None => dot::dot(self.ir, ty, a, b),
        })
    }

    pub(super) fn compare_integers(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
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
        let comparable = matches!(a.ty.kind, Kind::Int | Kind::Bool | Kind::Pointer);
        let b = self.operand_of(a.ty.expect_that(comparable, "an integer")?)?;
        Ok(self.ir.compare(predicate, a, b))
    }

    pub(super) fn logic(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let a = self.operand_in(Kind::Bool)?;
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
