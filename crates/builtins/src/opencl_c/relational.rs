//! The relational functions. True is 1 for a scalar, and all ones in a vector's lane.

use super::Call;
use crate::emit::{Function, Value};
use crate::types::{Kind, Type};

pub(super) fn emit(f: &Function, call: Call<'_>) -> Option<Value> {
    let truth = match (call.name, call.arguments) {
        ("any" | "all", &[x]) => {
            let opcode = if call.name == "any" { "or" } else { "and" };
            f.fold(f.compare_with("slt", x, 0), |a, b| f.binary(opcode, a, b))
        }
        (name, &[x]) if x.ty.is_float() => classify(f, name, x)?,
        (name, &[x, y]) if x.ty.is_float() => f.compare(predicate(name)?, x, y),
        _ => return None,
    };
    Some(if truth.ty.lanes == 1 {
        f.cast(truth, Type::INT)
    } else {
        f.cast(
            truth.signed_as(Kind::Signed),
            call.arguments[0].ty.with_kind(Kind::Signed),
        )
    })
}

fn classify(f: &Function, name: &str, x: Value) -> Option<Value> {
    let magnitude_is = |predicate, limit| f.compare(predicate, f.intrinsic("fabs", &[x]), limit);
    let infinity = f.float(x.ty, f64::INFINITY);
    Some(match name {
        "isnan" => f.compare("uno", x, x),
        "isinf" => magnitude_is("oeq", infinity),
        "isfinite" => magnitude_is("olt", infinity),
        "isnormal" => {
            let large_enough = magnitude_is("oge", f.least_normal(x.ty));
            f.binary("and", large_enough, magnitude_is("olt", infinity))
        }
        "signbit" => f.compare_with("slt", f.reinterpret(x, Kind::Signed), 0),
        _ => return None,
    })
}

fn predicate(name: &str) -> Option<&'static str> {
    Some(match name {
        "isequal" => "oeq",
        "isnotequal" => "une",
        "isgreater" => "ogt",
        "isgreaterequal" => "oge",
        "isless" => "olt",
        "islessequal" => "ole",
        "islessgreater" => "one",
        "isordered" => "ord",
        "isunordered" => "uno",
        _ => return None,
    })
}
