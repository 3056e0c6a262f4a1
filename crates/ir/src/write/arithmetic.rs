//! Constants, arithmetic, comparisons and casts.

use super::Writer;
use crate::bits::from_float;
use crate::emit;
use crate::types::{Kind, Type};
use crate::value::Value;

impl Writer {
    pub fn int(&self, ty: Type, value: impl Into<i128>) -> Value<'static> {
        self.require(ty.is_integer());
        Value::splat(ty, value.into() as u64)
    }

    /// The nearest value of type `ty`.
    pub fn float(&self, ty: Type, value: f64) -> Value<'static> {
        self.require(ty.is_float());
        Value::splat(ty, from_float(value, ty.bits))
    }

    pub fn least_normal(&self, ty: Type) -> Value<'static> {
        self.require(ty.is_float());
        Value::splat(ty, 1 << (ty.precision() - 1))
    }

    /// An instruction such as `add nsw` or `fmul`, with the type of `a`.
    pub fn binary(&self, opcode: &str, a: Value, b: Value) -> Value<'static> {
        let fits = match opcode.as_bytes() {
            [b'f', ..] => a.ty.is_float(),
            _ => a.ty.is_integer(),
        };
        self.require(fits && a.ty == b.ty);
        emit!(self, a.ty, "{opcode} {a}, {b:#}")
    }

    /// An integer instruction with a constant on the right.
    pub fn binary_with(&self, opcode: &str, a: Value, b: impl Into<i128>) -> Value<'static> {
        self.binary(opcode, a, self.int(a.ty, b))
    }

    pub fn not(&self, a: Value) -> Value<'static> {
        self.binary_with("xor", a, -1)
    }

    /// `icmp` or `fcmp`, as the operands' type asks.
    pub fn compare(&self, predicate: &str, a: Value, b: Value) -> Value<'static> {
        self.require(a.ty.is_plain() && a.ty == b.ty);
        let opcode = if a.ty.is_float() { "fcmp" } else { "icmp" };
        let ty = a.ty.with_element(Type::BOOL);
        emit!(self, ty, "{opcode} {predicate} {a}, {b:#}")
    }

    /// Compares an integer with a constant.
    pub fn compare_with(&self, predicate: &str, a: Value, b: impl Into<i128>) -> Value<'static> {
        self.compare(predicate, a, self.int(a.ty, b))
    }

    /// `a < b`, by the type of `a`; false if either is NaN.
    pub fn less(&self, a: Value, b: Value) -> Value<'static> {
        let predicate = match a.ty.signed {
            _ if a.ty.is_float() => "olt",
            true => "slt",
            false => "ult",
        };
        self.compare(predicate, a, b)
    }

    pub fn select(&self, condition: Value, a: Value, b: Value) -> Value<'static> {
        self.require(a.ty == b.ty && (condition.ty.lanes == 1 || condition.ty.lanes == a.ty.lanes));
        emit!(self, a.ty, "select {condition}, {a}, {b}")
    }

    /// Converts as C does, but that a boolean takes the lowest bit. A float that is out of an
    /// integer's range gives poison.
    pub fn cast<'a>(&self, value: Value<'a>, to: Type) -> Value<'a> {
        let from = value.ty;
        if from == to {
            return value.retyped(to);
        }
        self.require(from.is_plain() && to.is_plain() && from.lanes == to.lanes);
        let opcode = match (from.kind, to.kind) {
            (Kind::Pointer, _) | (_, Kind::Pointer) => {
                self.require(from.is_integer() || to.is_integer());
                if to.is_integer() {
                    "ptrtoint"
                } else {
                    "inttoptr"
                }
            }
            (Kind::Float, Kind::Float) if to.bits > from.bits => "fpext",
            (Kind::Float, Kind::Float) => "fptrunc",
            (Kind::Float, _) if to.signed => "fptosi",
            (Kind::Float, _) => "fptoui",
            (_, Kind::Float) if from.signed => "sitofp",
            (_, Kind::Float) => "uitofp",
            _ if to.bits == from.bits => return value.retyped(to),
            _ if to.bits < from.bits => "trunc",
            _ if from.signed => "sext",
            _ => "zext",
        };
        emit!(self, to, "{opcode} {value} to {to}")
    }

    /// Casts each lane, however many there are, to the element of `to`.
    pub fn cast_lanes<'a>(&self, value: Value<'a>, to: Type) -> Value<'a> {
        self.cast(value, value.ty.with_element(to))
    }

    /// The same bits as another type. Neither is a pointer, unless both are.
    pub fn bitcast<'a>(&self, value: Value<'a>, to: Type) -> Value<'a> {
        if value.ty == to {
            return value.retyped(to);
        }
        let has_bits = |ty: Type| ty.is_integer() || ty.is_float() && ty.bits >= 16;
        self.require(
            has_bits(value.ty) && has_bits(to) && value.ty.total_bits() == to.total_bits(),
        );
        emit!(self, to, "bitcast {value} to {to}")
    }

    /// The bits of a number, as unsigned integers.
    pub fn as_int<'a>(&self, value: Value<'a>) -> Value<'a> {
        self.bitcast(value, value.ty.as_int())
    }

    pub fn as_float<'a>(&self, bits: Value<'a>) -> Value<'a> {
        self.bitcast(
            bits,
            bits.ty
                .with_element(Type::scalar(Kind::Float, bits.ty.bits)),
        )
    }
}
