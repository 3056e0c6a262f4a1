//! Calls of real functions, which each active lane makes in turn.

use super::writer::{Reg, list};
use super::{Emitter, PARAMETERS};
use crate::RUN;
use crate::ir::{AbiType, Callee, Type, Value};

impl Emitter<'_> {
    pub(super) fn call(&mut self, call: Value, callee: &Callee) -> Vec<Reg> {
        self.counts.calls += 1;
        let results = callee.result.scalars();
        self.lanewise(&self.function[call].args, &results, |this, scalars| {
            let mut scalars = scalars.iter();
            let argument = |(layout, attributes): &(AbiType, String)| {
                format!(
                    "{layout} {attributes} {}",
                    this.assemble(layout, &mut scalars)
                )
            };
            let arguments = list(&callee.parameters.iter().map(argument).collect::<Vec<_>>());
            let Callee {
                name,
                convention,
                result,
                ..
            } = callee;
            let text = format_args!("call {convention} {result} {name}({arguments})");
            if let AbiType::Scalar(Type::Void) = result {
                this.out.line(text);
                return Vec::new();
            }
            let whole = this.out.op(Type::Void, text);
            this.disassemble(result, &whole.name)
        })
    }

    /// Has each active lane of a sieve run the whole kernel.
    pub(super) fn run_items(&mut self, run: Value) {
        self.lanewise(&self.function[run].args, &[], |this, item| {
            let (outer, item) = (&this.place.outer, &item[0]);
            this.out.line(format_args!(
                "call void @{RUN}.item({PARAMETERS}, {outer}, {item})"
            ));
            Vec::new()
        });
    }

    /// Builds a value of any type from its scalars, and gives its name.
    fn assemble(&mut self, layout: &AbiType, scalars: &mut std::slice::Iter<Reg>) -> String {
        if let AbiType::Scalar(_) = layout {
            return scalars
                .next()
                .map_or_else(String::new, |scalar| scalar.name.to_string());
        }
        let (opcode, index_type) = member_words(layout);
        let members = layout.members().into_iter().enumerate();
        members.fold("poison".to_owned(), |whole, (index, (_, member))| {
            let part = self.assemble(&member, scalars);
            let text = format_args!(
                "insert{opcode} {layout} {whole}, {member} {part}, {index_type}{index}"
            );
            self.out.op(Type::Void, text).name.to_string()
        })
    }

    fn disassemble(&mut self, layout: &AbiType, whole: &str) -> Vec<Reg> {
        if let AbiType::Scalar(ty) = layout {
            return vec![super::writer::Ty::from(*ty).named(whole)];
        }
        let (opcode, index_type) = member_words(layout);
        let member = |(index, (_, member)): (usize, (u64, AbiType))| {
            let text = format_args!("extract{opcode} {layout} {whole}, {index_type}{index}");
            let part = self.out.op(Type::Void, text);
            self.disassemble(&member, &part.name)
        };
        layout
            .members()
            .into_iter()
            .enumerate()
            .flat_map(member)
            .collect()
    }
}

/// What the instructions on a member are called, and what goes before its index.
fn member_words(layout: &AbiType) -> (&'static str, &'static str) {
    if let AbiType::Vector(..) = layout {
        ("element", "i32 ")
    } else {
        ("value", "")
    }
}
