//! Plain memory access.
//!
//! An access has a plain type, which the compiler may use to tell accesses apart, only where that
//! is known to be the type of the region's elements.

use super::{Emitter, name, qualifier, signed_name};
use crate::kernel::{Expr, Op, Scalar, Type};

pub fn offset(expr: &Expr, args: &[String], stride: u32) -> String {
    let space = qualifier(expr.space());
    let pointer = match Scalar::integer_of_size(stride) {
        Some(element) => format!("{space} {} *", name(element)),
        None => format!("{space} uchar (*)[{stride}]"),
    };
    let (base, index, signed) = (&args[0], &args[1], signed_name(expr.args[1].ty));
    format!("({})(({pointer}){base} + ({signed}){index})", name(expr.ty))
}

impl Emitter<'_> {
    pub(super) fn region_of(&self, pointer: &Expr) -> Option<usize> {
        match pointer.op {
            Op::Region(region) => Some(region),
            Op::Var(var) => *self.frame.regions.get(&var)?,
            Op::Offset { .. } | Op::ToGeneric => self.region_of(&pointer.args[0]),
            _ => None,
        }
    }

    /// The pointer to access a `ty` through, and whether that is by `vloadn` or `vstoren`.
    fn access(&mut self, pointer: &Expr, at: &str, ty: Type, align: u32) -> (String, bool) {
        let element = (self.region_of(pointer)).map(|region| self.kernel.regions[region].element);
        let is_plain = element == Some(ty.scalar);
        let by_call = ty.len == 3 || (is_plain && ty.len > 1 && align < ty.bytes());
        let mut pointee = name(if by_call { ty.scalar.into() } else { ty });
        if !is_plain && !by_call {
            let attributes = format!("__attribute__((may_alias, aligned({align})))");
            let alias = format!("{pointee}_at_{align}");
            (self.typedefs).insert(format!("typedef {pointee} {attributes} {alias};\n"));
            pointee = alias;
        }
        let space = qualifier(pointer.space());
        (format!("({space} {pointee} *){at}"), by_call)
    }

    pub(super) fn load(&mut self, pointer: &Expr, at: &str, ty: Type, align: u32) -> String {
        match self.access(pointer, at, ty, align) {
            (at, true) => format!("vload{}(0, {at})", ty.len),
            (at, false) => format!("(*{at})"),
        }
    }

    pub(super) fn store(&mut self, pointer: &Expr, value: &Expr, align: u32) -> String {
        let (at, stored) = (self.expr(pointer), self.expr(value));
        match self.access(pointer, &at, value.ty, align) {
            (at, true) => format!("vstore{}({stored}, 0, {at});", value.ty.len),
            (at, false) => format!("*{at} = {stored};"),
        }
    }

    pub(super) fn copy(
        &mut self,
        ends: [&Expr; 2],
        count: &Expr,
        unit: u32,
        as_struct: bool,
    ) -> String {
        let apart = matches!(ends.map(|end| self.region_of(end)), [Some(a), Some(b)] if a != b);
        let mut cast = |ty: &str| {
            ends.map(|end| format!("({} {ty} *){}", qualifier(end.space()), self.expr(end)))
        };
        let field = name(Scalar::integer_of_size(unit).unwrap_or(Scalar::I8));
        if let (Op::Const(fields @ 1..), true) = (&count.op, as_struct) {
            let record = format!("record_{fields}_{field}");
            let [to, from] = cast(&record);
            self.typedefs.insert(format!(
                "typedef struct __attribute__((may_alias)) {{ {field} f[{fields}]; }} {record};\n"
            ));
            return match apart {
                true => format!("*{to} = *{from};"),
                false => format!("{{ {record} t = *{from}; *{to} = t; }}"),
            };
        }
        let ([to, from], count) = (cast(&field), self.expr(count));
        let function = if apart { "memcpy" } else { "memmove" };
        format!("__builtin_{function}({to}, {from}, {unit}ul * {count});")
    }
}
