//! An address as a sum: a root pointer, scaled integers and a constant.
//!
//! Extensions are moved inside additions only by their `nsw` or `nuw`, so the sum is right for the
//! lanes that use the address, and may be wrong for the others.

use crate::ir::{Binary, Cast, Function, Op, Value};

const DEEPEST: u32 = 16;
/// No more additions are taken apart in one address.
const MOST_FORKS: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    pub value: Value,
    /// How the value becomes 64 bits wide, if it is narrower.
    pub extend: Option<Cast>,
    pub scale: i64,
}

#[derive(Clone, Debug)]
pub struct Sum {
    pub root: Value,
    pub terms: Vec<Term>,
    pub constant: i64,
}

impl Sum {
    /// Takes apart every addition of which `splits` accepts an operand.
    pub fn of(function: &Function, address: Value, splits: &dyn Fn(Value) -> bool) -> Sum {
        let mut sum = Sum {
            root: address,
            terms: Vec::new(),
            constant: 0,
        };
        let mut forks = MOST_FORKS;
        for _ in 0..DEEPEST {
            let inst = &function[sum.root];
            let Op::PtrAdd = inst.op else { break };
            sum.root = inst.args[0];
            let term = Term {
                value: inst.args[1],
                extend: None,
                scale: 1,
            };
            sum.add(function, term, splits, DEEPEST, &mut forks);
        }
        sum.terms.sort_by_key(|term| (term.value, term.scale));
        sum
    }

    /// Whether the two differ by their constants alone.
    pub fn is_beside(&self, other: &Sum) -> bool {
        self.root == other.root && self.terms == other.terms
    }

    fn add(
        &mut self,
        function: &Function,
        term: Term,
        splits: &dyn Fn(Value) -> bool,
        depth: u32,
        forks: &mut u32,
    ) {
        let inst = &function[term.value];
        let extended = |value: Value| {
            let constant = function.constant(value)?;
            let unsigned = constant & !(-1i64).unbounded_shl(function[value].ty.bits());
            Some(if term.extend == Some(Cast::ZExt) {
                unsigned
            } else {
                constant
            })
        };
        if let Some(constant) = extended(term.value) {
            self.constant = self
                .constant
                .wrapping_add(constant.wrapping_mul(term.scale));
            return;
        }
        let part = |index: usize, factor: i64| Term {
            value: inst.args[index],
            scale: term.scale.wrapping_mul(factor),
            ..term
        };
        let parts = match (&inst.op, term.extend) {
            _ if depth == 0 => None,
            (Op::Cast(Cast::SExt), Some(Cast::ZExt)) => None,
            (Op::Cast(cast @ (Cast::SExt | Cast::ZExt)), _)
                if function[inst.args[0]].ty.is_regular() =>
            {
                Some(vec![Term {
                    extend: Some(*cast),
                    ..part(0, 1)
                }])
            }
            (Op::Binary(_, no_wrap), Some(Cast::SExt)) if !no_wrap.signed => None,
            (Op::Binary(_, no_wrap), Some(Cast::ZExt)) if !no_wrap.unsigned => None,
            (Op::Binary(binary, _), _) => match (binary, extended(inst.args[1])) {
                (Binary::Mul, Some(factor)) => Some(vec![part(0, factor)]),
                (Binary::Shl, Some(count @ 0..63)) => Some(vec![part(0, 1 << count)]),
                _ if *forks == 0 || !inst.args.iter().any(|&arg| splits(arg)) => None,
                (Binary::Add, _) => Some(vec![part(0, 1), part(1, 1)]),
                (Binary::Sub, _) => Some(vec![part(0, 1), part(1, -1)]),
                _ => None,
            },
            _ => None,
        };
        let Some(parts) = parts else {
            return self.terms.push(term);
        };
        *forks -= parts.len() as u32 - 1;
        for part in parts {
            self.add(function, part, splits, depth - 1, forks);
        }
    }
}
