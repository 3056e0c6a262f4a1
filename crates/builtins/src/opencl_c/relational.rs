//! The relational functions. True is 1 for a scalar, and all ones in a vector's lane.

use ursa_ir::{Type, Writer};

use super::Call;
use crate::Value;
use crate::lower::float_class::{Class, is_in_class};

pub(super) fn emit(f: &Writer, call: Call<'_>) -> Option<Value> {
    let truth = match (call.name, call.arguments) {
        ("any" | "all", &[x]) => {
            let opcode = if call.name == "any" { "or" } else { "and" };
            f.fold(opcode, f.compare_with("slt", x, 0))
        }
        (name, &[x]) if x.ty.is_float() => is_in_class(f, x, class(name)?),
        (name, &[x, y]) if x.ty.is_float() => f.compare(predicate(name)?, x, y),
        _ => return None,
    };
    Some(if truth.ty.lanes == 1 {
        f.cast(truth, Type::INT)
    } else {
        f.cast(truth.with_sign(true), call.arguments[0].ty.as_int())
    })
}

fn class(name: &str) -> Option<Class> {
    Some(match name {
        "isnan" => Class::Nan,
        "isinf" => Class::Infinite,
        "isfinite" => Class::Finite,
        "isnormal" => Class::Normal,
        "signbit" => Class::Negative,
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
