//! Calls of real functions, which each active lane makes in turn.

use super::values::Values;
use super::writer::{Reg, Ty, Writer, list};
use super::{PARAMETERS, lanewise};
use crate::RUN;
use crate::ir::{AbiType, Callee, Type, Value};

pub fn call(v: &mut Values, callee: &Callee, args: &[Value]) -> Vec<Reg> {
    v.counts.calls += 1;
    let (name, convention, result) = (&callee.name, &callee.convention, &callee.result);
    lanewise::in_loop(v, args, &result.scalars(), |v, scalars| {
        let (out, mut scalars) = (&mut v.out, scalars.iter());
        let arguments = list(callee.parameters.iter().map(|(ty, attributes)| {
            format!("{ty} {attributes} {}", assemble(out, ty, &mut scalars))
        }));
        let text = format_args!("call {convention} {result} {name}({arguments})");
        if let AbiType::Scalar(Type::Void) = result {
            out.line(text);
            return Vec::new();
        }
        let whole = out.op(Type::Void, text);
        disassemble(out, result, &whole.name)
    })
}

/// Has each active lane of a sieve run the whole kernel.
pub fn run_items(v: &mut Values, item: Value) -> Vec<Reg> {
    lanewise::in_loop(v, &[item], &[], |v, item| {
        let arguments = format_args!("{PARAMETERS}, {}, {}", v.place.outer, item[0]);
        v.out
            .line(format_args!("call void @{RUN}.item({arguments})"));
        Vec::new()
    })
}

/// Builds a value of any type from its scalars, and gives its name.
fn assemble(out: &mut Writer, ty: &AbiType, scalars: &mut std::slice::Iter<Reg>) -> String {
    if let AbiType::Scalar(_) = ty {
        return (scalars.next()).map_or_else(String::new, |scalar| scalar.name.to_string());
    }
    let ((opcode, index_type), members) = (member_words(ty), ty.members().into_iter().enumerate());
    members.fold("poison".to_owned(), |whole, (index, (_, member))| {
        let part = assemble(out, &member, scalars);
        let text =
            format_args!("insert{opcode} {ty} {whole}, {member} {part}, {index_type}{index}");
        out.op(Type::Void, text).name.to_string()
    })
}

fn disassemble(out: &mut Writer, ty: &AbiType, whole: &str) -> Vec<Reg> {
    if let AbiType::Scalar(ty) = ty {
        return vec![Ty::from(*ty).named(whole)];
    }
    let ((opcode, index_type), members) = (member_words(ty), ty.members().into_iter().enumerate());
    let scalars = members.flat_map(|(index, (_, member))| {
        let text = format_args!("extract{opcode} {ty} {whole}, {index_type}{index}");
        let part = out.op(Type::Void, text);
        disassemble(out, &member, &part.name)
    });
    scalars.collect()
}

/// What the instructions on a member are called, and what goes before its index.
fn member_words(ty: &AbiType) -> (&'static str, &'static str) {
    match ty {
        AbiType::Vector(..) => ("element", "i32 "),
        _ => ("value", ""),
    }
}
