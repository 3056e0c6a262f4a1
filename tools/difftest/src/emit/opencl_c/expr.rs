//! Expressions.

use super::{Emitter, list, name, signed_name};
use crate::kernel::{Expr, Id, Math, Op, Scalar, Type};

impl Emitter<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> String {
        let args: Vec<String> = expr.args.iter().map(|arg| self.expr(arg)).collect();
        let (ty, to) = (expr.ty, name(expr.ty));
        let component = |value: &String| match ty.scalar {
            Scalar::Bool => format!("-(int){value}"),
            _ => value.clone(),
        };
        match &expr.op {
            Op::Const(bits) if ty.len == 1 => constant(ty.scalar, *bits),
            Op::Const(bits) => format!("(({to})({}))", component(&constant(ty.scalar, *bits))),
            Op::Var(var) => format!("v{var}"),
            Op::Arg(index) => format!("arg{index}"),
            Op::Region(index) => format!("({to})mem{index}"),
            Op::Id(id) => format!("({to}){}", query(*id)),
            Op::Math(op) => math(*op, expr.args[0].ty, ty, &args),
            Op::Build => format!("(({to})({}))", list(args.iter().map(component))),
            Op::Extract => format!("({to})({})[{}]", args[0], args[1]),
            Op::Insert => {
                let (vector, value, index) = (&args[0], component(&args[1]), &args[2]);
                format!("({{ {to} t = {vector}; t[{index}] = {value}; t; }})")
            }
            Op::Shuffle(picks) => shuffle(expr.args[0].ty, ty, &args, picks),
            Op::Repack => format!("as_{to}({})", args[0]),
            Op::Offset { stride, .. } => super::memory::offset(expr, &args, *stride),
            Op::ToGeneric => format!("({to}){}", args[0]),
            Op::Load { align } => self.load(&expr.args[0], &args[0], ty, *align),
        }
    }
}

pub fn constant(scalar: Scalar, bits: u64) -> String {
    let literal = match scalar.float(bits) {
        _ if !scalar.is_float() => format!("{bits}ul"),
        value => format!("{value:?}").replace("inf", "INFINITY"),
    };
    format!("({}){literal}", name(scalar))
}

fn query(id: Id) -> String {
    match id {
        Id::Global(dim) => format!("get_global_id({dim})"),
        Id::Local(dim) => format!("get_local_id({dim})"),
        Id::Group(dim) => format!("get_group_id({dim})"),
        Id::GlobalSize(dim) => format!("get_global_size({dim})"),
        Id::LocalSize(dim) => format!("get_local_size({dim})"),
        Id::Groups(dim) => format!("get_num_groups({dim})"),
        Id::Offset(dim) => format!("get_global_offset({dim})"),
        Id::GlobalLinear => "get_global_linear_id()".into(),
        Id::LocalLinear => "get_local_linear_id()".into(),
        Id::SubGroup => "get_sub_group_id()".into(),
        Id::SubGroupLocal => "get_sub_group_local_id()".into(),
        Id::SubGroupSize => "get_sub_group_size()".into(),
        Id::SubGroups => "get_num_sub_groups()".into(),
    }
}

/// The integers of the same size and number.
fn bits_of(ty: Type) -> Type {
    let same_size = Scalar::integer_of_size(ty.scalar.bytes());
    ty.of((same_size.filter(|_| ty.scalar != Scalar::Bool)).unwrap_or(Scalar::I32))
}

/// `shuffle2` takes no vectors of three.
fn shuffle(from: Type, to: Type, args: &[String], picks: &[u32]) -> String {
    let (a, b) = (&args[0], &args[1]);
    if from.len != 3 && to.len != 3 {
        let mask = list(picks.iter().map(u32::to_string));
        return format!("shuffle2({a}, {b}, ({})({mask}))", name(bits_of(to)));
    }
    let component = |pick: &u32| format!("t[{}].s{:x}", pick / from.len, pick % from.len);
    let (components, from, to) = (list(picks.iter().map(component)), name(from), name(to));
    format!("({{ {from} t[] = {{{a}, {b}}}; ({to})({components}); }})")
}

/// `from` is the type of the first operand, `to` that of the result.
pub fn math(math: Math, from: Type, to: Type, args: &[String]) -> String {
    use Math::*;
    let is_vector = to.len > 1;
    let cast = |ty: String, value: &str| match is_vector {
        true => format!("as_{ty}({value})"),
        false => format!("({ty})({value})"),
    };
    #[rustfmt::skip]
    let is_signed = matches!(
        math,
        AddNsw | SubNsw | MulNsw | SDiv | SRem | AShr | SMin | SMax | SAddSat | Abs | SLt | SLe
            | SConvert | SToF
    );
    let args: Vec<String> = match is_signed {
        true => (args.iter().map(|arg| cast(signed_name(from), arg))).collect(),
        false => args.to_vec(),
    };
    let infix = |operator| format!("{} {operator} {}", args[0], args[1]);
    let call = |function: &str| format!("{function}({})", list(args.clone()));
    let value = match math.wrapping() {
        // C would promote these to `int`, which the product overflows.
        Mul if to == Scalar::I16.into() && !is_signed => format!("(uint){}", infix("*")),
        Add | FAdd => infix("+"),
        Sub | FSub => infix("-"),
        Mul | FMul => infix("*"),
        UDiv | SDiv | FDiv => infix("/"),
        URem | SRem => infix("%"),
        Shl => infix("<<"),
        LShr | AShr => infix(">>"),
        And => infix("&"),
        Or => infix("|"),
        Xor => infix("^"),
        Eq | FEq => infix("=="),
        Ne | FUnordNe | Differ => infix("!="),
        ULt | SLt | FLt => infix("<"),
        ULe | SLe | FLe => infix("<="),
        FUnordLt => format!("!({})", infix(">=")),
        Both => infix("&&"),
        Either => infix("||"),
        Not => call("!"),
        FNeg => call("-"),
        SMin | UMin => call("min"),
        SMax | UMax => call("max"),
        UMulHi => call("mul_hi"),
        SAddSat => call("add_sat"),
        USubSat => call("sub_sat"),
        Rotate | Clz | Popcount | Abs | FMin | FMax | Fma | FAbs | Sqrt | Floor | IsNan | Mad
        | Rsqrt | Exp | Log | Sin => call(&format!("{math:?}").to_lowercase()),
        Select if is_vector => {
            let mask = signed_name(bits_of(to));
            let (condition, yes, no) = (&args[0], &args[1], &args[2]);
            format!("select({no}, {yes}, convert_{mask}({condition}))")
        }
        Select => format!("{} ? {} : {}", args[0], args[1], args[2]),
        FToSSat => call(&format!("convert_{}_sat", signed_name(to))),
        Bitcast => return call(&format!("as_{}", name(to))),
        UConvert | SConvert | FConvert | UToF | SToF => match is_vector {
            true => return call(&format!("convert_{}", name(to))),
            false => args[0].clone(),
        },
        AddNsw | SubNsw | MulNsw | ShlNsw | AddNuw | SubNuw | MulNuw => {
            unreachable!("{math:?} does not wrap")
        }
    };
    match is_vector && to.scalar == Scalar::Bool {
        true => format!("convert_{}({value})", name(to)),
        false => cast(name(to), &value),
    }
}
