//! Text forms: LLVM's for types, and a listing of functions for tests and debugging.

use std::fmt::{Display, Formatter, Result};

use super::{Function, Op, Terminator, Type, Value};

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Int(bits) => write!(f, "i{bits}"),
            Type::Half => f.write_str("half"),
            Type::Float => f.write_str("float"),
            Type::Double => f.write_str("double"),
            Type::Ptr => f.write_str("ptr"),
        }
    }
}

impl Function {
    pub fn operand(&self, value: Value) -> String {
        match &self[value].op {
            Op::Int(constant) => constant.to_string(),
            Op::Literal(text) => text.to_string(),
            Op::Source(source) => format!("{source:?}"),
            _ => value.to_string(),
        }
    }

    fn opcode(&self, value: Value) -> String {
        match &self[value].op {
            Op::Phi(blocks) => format!("phi {blocks:?}"),
            Op::Binary(binary, _) => binary.to_string(),
            Op::Compare(predicate) => predicate.to_string(),
            Op::Float(arithmetic, modifiers) => format!("{arithmetic}{modifiers}"),
            Op::Cast(cast) => cast.to_string(),
            Op::Intrinsic(intrinsic) => intrinsic.name.into(),
            Op::Indexed(indexed) => format!("{indexed:?}").to_lowercase(),
            Op::Tiled(tile) => format!("tiled {:?}", tile.places),
            Op::Load(access) if access.volatile => "load volatile".into(),
            Op::Load(_) => "load".into(),
            Op::LoadFields(_, ty, count) => format!("load {count} x {ty}"),
            Op::Store(_) => "store".into(),
            Op::Call(callee) | Op::Redirect(callee) => format!("call {}", callee.name),
            other => format!("{other:?}").to_lowercase(),
        }
    }
}

fn at(location: &Option<impl Display>) -> String {
    location.iter().map(|at| format!(" at {at}")).collect()
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> Result {
        for (block, data) in self.blocks.iter_enumerated() {
            writeln!(f, "{block}:")?;
            for value in self.contents(block) {
                let operands: Vec<_> = self[value].args.iter().map(|&a| self.operand(a)).collect();
                let (ty, opcode) = (self[value].ty, self.opcode(value));
                let at = at(&self[value].location);
                writeln!(f, "  {value}: {ty} = {opcode} {}{at}", operands.join(", "))?;
            }
            match &data.terminator {
                Terminator::Jump(next) => write!(f, "  jump {next}")?,
                Terminator::Branch(test, [yes, no]) => write!(f, "  if {test} {yes} else {no}")?,
                Terminator::Barrier(next, _) => write!(f, "  barrier {next}")?,
                Terminator::Return => write!(f, "  return")?,
            }
            writeln!(f, "{}", at(&data.location))?;
        }
        Ok(())
    }
}
