//! Conversions between types.

use spirv::{FPRoundingMode, Op};

use super::Translator;
use crate::error::{Result, require};
use crate::ir::{Class, Kind, Ty, Value};

/// A rounding mode as the names of built-in functions spell it.
pub(super) fn rounding_suffix(mode: FPRoundingMode) -> &'static str {
    match mode {
        FPRoundingMode::RTE => "_rte",
        FPRoundingMode::RTZ => "_rtz",
        FPRoundingMode::RTP => "_rtp",
        FPRoundingMode::RTN => "_rtn",
    }
}

/// How a conversion reads its operand, or its result.
#[derive(Clone, Copy, PartialEq)]
enum Number {
    Signed,
    Unsigned,
    Float,
}

impl Number {
    fn class(self) -> Class {
        if self == Self::Float {
            Class::Float
        } else {
            Class::Int
        }
    }

    fn suffix(self, ty: Ty) -> String {
        let suffix = ty.suffix().to_string();
        if self == Self::Unsigned {
            suffix.replace('i', "u")
        } else {
            suffix
        }
    }
}

impl<'m> Translator<'_, 'm> {
    pub(super) fn convert(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        use Number::{Float, Signed, Unsigned};
        let (from, to, cast) = match op {
            Op::ConvertFToU => (Float, Unsigned, ""),
            Op::ConvertFToS => (Float, Signed, ""),
            Op::ConvertSToF => (Signed, Float, "sitofp"),
            Op::ConvertUToF => (Unsigned, Float, "uitofp"),
            Op::UConvert => (Unsigned, Unsigned, "zext"),
            Op::SConvert => (Signed, Signed, "sext"),
            Op::SatConvertSToU => (Signed, Unsigned, ""),
            Op::SatConvertUToS => (Unsigned, Signed, ""),
            _ => (Float, Float, "fpext"),
        };
        let value = self.operand_in(from.class())?;
        value
            .ty
            .with_kind(ty.kind)
            .expect(ty.expect_class(to.class())?)?;
        let saturates = matches!(op, Op::SatConvertSToU | Op::SatConvertUToS)
            || self.decorations.saturated && to != Float;
        let usual = if to == Float {
            FPRoundingMode::RTE
        } else {
            FPRoundingMode::RTZ
        };
        let can_round = from == Float || to == Float;
        let rounding = self
            .decorations
            .rounding
            .filter(|&mode| can_round && mode != usual);
        if saturates || rounding.is_some() || cast.is_empty() {
            let saturation = if saturates { "_sat" } else { "" };
            let rounding = rounding.map_or("", rounding_suffix);
            // The library has only OpenCL C's types.
            let whole_bytes = Kind::Int(ty.bits().next_power_of_two().max(8) as u8);
            let kind = if saturates || to == Float {
                ty.kind
            } else {
                whole_bytes
            };
            let parts = match ty.lanes {
                1..=4 | 8 | 16 => vec![value],
                _ => self.ir.components(value),
            };
            let convert = |part: Value<'m>| {
                let ty = part.ty.with_kind(kind);
                let (to, from) = (to.suffix(ty), from.suffix(part.ty));
                let name = format!("convert{saturation}{rounding}.{to}.{from}");
                self.call_library_exactly(ty, &name, &[part])
            };
            let parts = parts.into_iter().map(convert).collect::<Result<Vec<_>>>()?;
            let whole = self.ir.vector(&parts);
            return Ok(self.ir.cast("trunc", whole, ty));
        }
        if from == to {
            return Ok(self.ir.resize(cast, value, ty));
        }
        Ok(self.ir.cast(cast, value, ty))
    }

    /// All storage classes share one address space.
    pub(super) fn convert_pointer(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        if op == Op::ConvertUToPtr {
            let address = self.count(Ty::I64)?;
            return Ok(self.ir.cast("inttoptr", address, Ty::PTR));
        }
        let pointer = self.operand_in(Class::Pointer)?;
        if op == Op::ConvertPtrToU {
            return Ok(self
                .ir
                .cast("ptrtoint", pointer, ty.expect_scalar(Class::Int)?));
        }
        Ok(pointer)
    }

    pub(super) fn bitcast(&mut self, _: Op, ty: Ty) -> Result<Value<'m>> {
        let mut value = self.operand()?;
        if value.ty == ty {
            return Ok(value);
        }
        for ty in [value.ty, ty] {
            ty.expect_that(ty.class().is_some(), "a scalar, vector or pointer")?;
        }
        require(
            value.ty.total_bits() == ty.total_bits(),
            "the types differ in size",
        )?;
        if value.ty == Ty::PTR {
            value = self.ir.cast("ptrtoint", value, Ty::I64);
        }
        if ty == Ty::PTR {
            let address = self.ir.cast("bitcast", value, Ty::I64);
            return Ok(self.ir.cast("inttoptr", address, ty));
        }
        Ok(self.ir.cast("bitcast", value, ty))
    }

    /// Rounds to a half and back. What would be a subnormal half becomes zero.
    pub(super) fn quantize(&mut self, _: Op, ty: Ty) -> Result<Value<'m>> {
        const SMALLEST_NORMAL: f32 = 1.0 / 16384.0;
        let value = self.operand_of(ty.with_kind(Kind::Float(32)))?;
        let half = self
            .ir
            .cast("fptrunc", value, ty.with_kind(Kind::Float(16)));
        let rounded = self.ir.cast("fpext", half, value.ty);
        let magnitude = self.ir.llvm("fabs", &[rounded]);
        let tiny = self
            .ir
            .test("olt", magnitude, SMALLEST_NORMAL.to_bits().into());
        let zero = self.ir.llvm("copysign", &[Value::zero(value.ty), value]);
        Ok(self.ir.select(tiny, zero, rounded))
    }

    /// Keeps a float's upper half, rounded to nearest even.
    pub(super) fn narrow_to_bfloat(&mut self, _: Op, ty: Ty) -> Result<Value<'m>> {
        const QUIET_BIT: u64 = 1 << 22;
        let value = self.operand_of(ty.with_kind(Kind::Float(32)))?;
        let bits = self.ir.cast("bitcast", value, value.ty.as_int());
        let upper = self.ir.with_constant("lshr", bits, 16);
        let odd = self.ir.with_constant("and", upper, 1);
        let bias = self.ir.with_constant("add", odd, 0x7fff);
        let rounded = self.ir.binary("add", bits, bias);
        let is_nan = self.ir.compare("uno", value, value);
        let quiet = self.ir.with_constant("or", bits, QUIET_BIT);
        let chosen = self.ir.select(is_nan, quiet, rounded);
        let result = self.ir.with_constant("lshr", chosen, 16);
        Ok(self.ir.cast("trunc", result, ty.with_kind(Kind::Int(16))))
    }

    pub(super) fn widen_bfloat(&mut self, _: Op, ty: Ty) -> Result<Value<'m>> {
        let bits = self.operand_of(ty.with_kind(Kind::Int(16)))?;
        let wide = self.ir.resize("zext", bits, Ty::I32);
        let upper = self.ir.with_constant("shl", wide, 16);
        Ok(self
            .ir
            .cast("bitcast", upper, ty.with_kind(Kind::Float(32))))
    }
}
