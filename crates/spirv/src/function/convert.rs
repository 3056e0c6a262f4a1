//! Conversions between types.

use spirv::{FPRoundingMode, Op};

use super::Translator;
use crate::error::{Result, require};
use crate::expect::Expect;
use crate::wide;
use ursa_builtins::conversion_name;
use ursa_ir::{Kind, Type, Value};

/// A rounding mode as the names of built-in functions spell it.
pub(super) fn rounding_suffix(mode: FPRoundingMode) -> &'static str {
    match mode {
        FPRoundingMode::RTE => "_rte",
        FPRoundingMode::RTZ => "_rtz",
        FPRoundingMode::RTP => "_rtp",
        FPRoundingMode::RTN => "_rtn",
    }
}

impl<'m> Translator<'_, 'm> {
    pub(super) fn convert(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let (signed, unsigned, float) = (Type::INT, Type::UINT, Type::FLOAT);
        // Only their kinds and signs count.
        let (from, to) = match op {
            Op::ConvertFToU => (float, unsigned),
            Op::ConvertFToS => (float, signed),
            Op::ConvertSToF => (signed, float),
            Op::ConvertUToF => (unsigned, float),
            Op::UConvert => (unsigned, unsigned),
            Op::SConvert => (signed, signed),
            Op::SatConvertSToU => (signed, unsigned),
            Op::SatConvertUToS => (unsigned, signed),
            _ => (float, float),
        };
        let value = self.operand_in(from.kind)?.with_sign(from.signed);
        let ty = ty.expect_kind(to.kind)?.with_sign(to.signed);
        value.ty.with_element(ty).expect(ty)?;
        let saturates = matches!(op, Op::SatConvertSToU | Op::SatConvertUToS)
            || self.decorations.saturated && to != float;
        let usual = match to.kind {
            Kind::Float => FPRoundingMode::RTE,
            _ => FPRoundingMode::RTZ,
        };
        let can_round = from == float || to == float;
        let rounding = (self.decorations.rounding).filter(|&mode| can_round && mode != usual);
        if wide::is_wide(ty) && from == float {
            let whole = match rounding {
                Some(FPRoundingMode::RTE) => self.ir.llvm("roundeven", &[value]),
                Some(FPRoundingMode::RTP) => self.ir.llvm("ceil", &[value]),
                Some(FPRoundingMode::RTN) => self.ir.llvm("floor", &[value]),
                _ => value,
            };
            return Ok(wide::saturate_float(self.ir, whole, ty));
        }
        if saturates && (wide::is_wide(ty) || wide::is_wide(value.ty)) {
            return Ok(wide::saturate_integer(self.ir, value, ty));
        }
        // LLVM's cast of a float to an integer may give poison.
        if !saturates && rounding.is_none() && (from != float || to == float) {
            return Ok(self.ir.cast(value, ty));
        }
        let saturation = if saturates { "_sat" } else { "" };
        let modifiers = [saturation, rounding.map_or("", rounding_suffix)].concat();
        // The library has only OpenCL C's types.
        let whole_bytes = ty.with_bits(ty.bits.next_power_of_two().max(8));
        let element = if saturates { ty } else { whole_bytes };
        let parts = match ty.lanes {
            1..=4 | 8 | 16 => vec![value],
            _ => self.ir.lanes(value),
        };
        let convert = |part: Value<'m>| {
            let to = part.ty.with_element(element);
            self.call_built_in(to, conversion_name(&modifiers, to, part.ty), &[part])
        };
        let parts = parts.into_iter().map(convert).collect::<Result<Vec<_>>>()?;
        Ok(self.ir.cast(self.ir.vector(&parts), ty))
    }

    /// All storage classes share one address space.
    pub(super) fn convert_pointer(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        if op == Op::ConvertUToPtr {
            let address = self.count(Type::ULONG)?;
            return Ok(self.ir.cast(address, Type::POINTER));
        }
        let pointer = self.operand_in(Kind::Pointer)?;
        if op == Op::ConvertPtrToU {
            return Ok(self.ir.cast(pointer, ty.expect_scalar(Kind::Int)?));
        }
        Ok(pointer)
    }

    pub(super) fn bitcast(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let mut value = self.operand()?;
        if value.ty == ty {
            return Ok(value);
        }
        for ty in [value.ty, ty] {
            ty.expect_that(ty.is_plain(), "a scalar, vector or pointer")?;
        }
        require(
            value.ty.total_bits() == ty.total_bits(),
            "the types differ in size",
        )?;
        if value.ty == Type::POINTER {
            value = self.ir.cast(value, Type::ULONG);
        }
        if ty == Type::POINTER {
            let address = self.ir.bitcast(value, Type::ULONG);
            return Ok(self.ir.cast(address, ty));
        }
        Ok(self.ir.bitcast(value, ty))
    }

    /// Rounds to a half and back. What would be a subnormal half becomes zero.
    pub(super) fn quantize(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        const SMALLEST_NORMAL: f64 = 1.0 / 16384.0;
        let value = self.operand_of(ty.with_element(Type::FLOAT))?;
        let half = self.ir.cast(value, ty.with_element(Type::HALF));
        let rounded = self.ir.cast(half, value.ty);
        let least = self.ir.float(value.ty, SMALLEST_NORMAL);
        let tiny = self.ir.less(self.ir.llvm("fabs", &[rounded]), least);
        let zero = self.ir.llvm("copysign", &[Value::zero(value.ty), value]);
        Ok(self.ir.select(tiny, zero, rounded))
    }

    /// Keeps a float's upper half, rounded to nearest even.
    pub(super) fn narrow_to_bfloat(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        const QUIET_BIT: u64 = 1 << 22;
        let value = self.operand_of(ty.with_element(Type::FLOAT))?;
        let bits = self.ir.as_int(value);
        let upper = self.ir.binary_with("lshr", bits, 16);
        let odd = self.ir.binary_with("and", upper, 1);
        let bias = self.ir.binary_with("add", odd, 0x7fff);
        let rounded = self.ir.binary("add", bits, bias);
        let is_nan = self.ir.compare("uno", value, value);
        let quiet = self.ir.binary_with("or", bits, QUIET_BIT);
        let chosen = self.ir.select(is_nan, quiet, rounded);
        let result = self.ir.binary_with("lshr", chosen, 16);
        Ok(self.ir.cast(result, ty.as_int().with_bits(16)))
    }

    pub(super) fn widen_bfloat(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let bits = self.operand_of(ty.as_int().with_bits(16))?;
        let wide = self.ir.cast_lanes(bits, Type::UINT);
        let upper = self.ir.binary_with("shl", wide, 16);
        Ok(self.ir.bitcast(upper, ty.with_element(Type::FLOAT)))
    }
}
