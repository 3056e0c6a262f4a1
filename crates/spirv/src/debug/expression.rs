//! The DWARF expressions that lead from a value to a variable, or to a part of one.

use super::records::{Kind, Record};

const SWAP: u32 = 5;
const XDEREF: u32 = 6;
const STACK_VALUE: u32 = 7;
const CONSTU: u32 = 8;
const FRAGMENT: u32 = 9;
const ARGUMENT: u32 = 165;

/// The code, DWARF's name, the operands, and how many values it takes from the stack. Each leaves one.
const OPERATIONS: [(u32, &str, usize, usize); 18] = [
    (0, "deref", 0, 1),
    (1, "plus", 0, 2),
    (2, "minus", 0, 2),
    (3, "plus_uconst", 1, 1),
    (CONSTU, "constu", 1, 0),
    (10, "LLVM_convert", 2, 1),
    (20, "consts", 1, 0),
    (27, "and", 0, 2),
    (28, "div", 0, 2),
    (29, "mod", 0, 2),
    (30, "mul", 0, 2),
    (32, "not", 0, 1),
    (33, "or", 0, 2),
    (34, "shl", 0, 2),
    (35, "shr", 0, 2),
    (36, "shra", 0, 2),
    (37, "xor", 0, 2),
    (146, "deref_size", 1, 1),
];

/// LLVM's words for an expression.
#[derive(Default)]
pub(super) struct Expression {
    /// `None` if there is one that is not understood.
    pub steps: Option<Vec<String>>,
    /// The part of the variable that it gives, unless that is all.
    pub fragment: Option<String>,
}

/// `bits` is the size of the variable.
pub(super) fn translate(record: Option<Record>, bits: Option<u64>) -> Option<Expression> {
    let record = record?.of_kind(Kind::DebugExpression)?;
    let numbers = |position| {
        let operation = record.record(position)?.of_kind(Kind::DebugOperation)?;
        let positions = 0..operation.operands.len();
        positions.map(|n| operation.number(n)).collect()
    };
    let all: Vec<Vec<u32>> = (0..record.operands.len())
        .map(numbers)
        .collect::<Option<_>>()?;
    let mut operations = Vec::from_iter(all.iter().map(Vec::as_slice));
    let mut fragment = None;
    if let Some(&&[FRAGMENT, offset, size]) = operations.last() {
        let (end, whole) = (u64::from(offset) + u64::from(size), bits?);
        if size == 0 || end > whole {
            return None;
        }
        fragment = (whole > size.into()).then(|| format!("DW_OP_LLVM_fragment, {offset}, {size}"));
        operations.pop();
    }
    Some(Expression {
        steps: steps(&operations),
        fragment,
    })
}

fn steps(mut operations: &[&[u32]]) -> Option<Vec<String>> {
    if let [[ARGUMENT, 0], rest @ ..] = operations {
        operations = rest;
    }
    let (mut words, mut depth) = (Vec::new(), 1usize);
    loop {
        operations = match operations {
            [] => return Some(words),
            [[STACK_VALUE]] => return Some([words, vec!["DW_OP_stack_value".into()]].concat()),
            // That names an address space, and there is only one.
            [[CONSTU, _], [SWAP], [XDEREF], rest @ ..] => rest,
            [[code, operands @ ..], rest @ ..] => {
                let fits = |it: &&(u32, _, usize, _)| (it.0, it.2) == (*code, operands.len());
                let &(_, name, _, taken) = OPERATIONS.iter().find(fits)?;
                // A wider or negative number has lost its upper half.
                if operands.iter().any(|&number| number > i32::MAX as u32) {
                    return None;
                }
                depth = depth.checked_sub(taken)? + 1;
                words.push(format!("DW_OP_{name}"));
                words.extend(operands.iter().map(u32::to_string));
                rest
            }
            [[], ..] => return None,
        };
    }
}
