//! Reads calls: LLVM's intrinsics, Ursa's, and real functions.

use std::rc::Rc;

use smallvec::smallvec;

use super::cursor::Cursor;
use super::instruction::fast_math;
use super::layout::Types;
use super::operand::starts_operand;
use super::{AbiType, Parts, Reader};
use crate::ir::{
    Binary, Callee, Cast, Collective, Intrinsic, NoWrap, Op, Operator, Predicate, Scan, Source,
    Type, Value,
};
use crate::{Declined, REDIRECT, Result};
use ursa_ir::Field;

/// Intrinsics that have a vector form.
const ELEMENTWISE: &[&str] = &[
    "abs",
    "bitreverse",
    "bswap",
    "canonicalize",
    "ceil",
    "copysign",
    "ctlz",
    "ctpop",
    "cttz",
    "fabs",
    "floor",
    "fma",
    "fmuladd",
    "fptosi.sat",
    "fptoui.sat",
    "fshl",
    "fshr",
    "is.fpclass",
    "ldexp",
    "maximum",
    "maximumnum",
    "maxnum",
    "minimum",
    "minimumnum",
    "minnum",
    "nearbyint",
    "rint",
    "round",
    "roundeven",
    "sadd.sat",
    "scmp",
    "smax",
    "smin",
    "sqrt",
    "ssub.sat",
    "trunc",
    "uadd.sat",
    "ucmp",
    "umax",
    "umin",
];

/// Intrinsics that only advise the optimiser.
const HINTS: &[&str] = &[
    "assume",
    "experimental.noalias",
    "lifetime",
    "invariant",
    "prefetch",
    "sideeffect",
];

struct Argument {
    layout: AbiType,
    attributes: String,
    parts: Parts,
}

impl Argument {
    fn align(&self) -> u32 {
        let mut words = self
            .attributes
            .split(' ')
            .skip_while(|&word| word != "align");
        words.nth(1).and_then(|word| word.parse().ok()).unwrap_or(1)
    }
}

/// Whether `name` is `stem`, with or without type suffixes.
fn has_stem(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// An intrinsic that the functions in `module` call, and that has a meaning only in the kernel.
pub fn outlined_intrinsic(module: &str) -> Option<&str> {
    let instructions = module.lines().filter(|line| line.starts_with(' '));
    let mut names = instructions
        .filter_map(|line| Some(Cursor::new(&line[line.find(" @ursa.")? + 2..]).peek()));
    names.find(|name| crate::needs_kernel(name))
}

impl<'a> Reader<'a> {
    pub(super) fn call(&mut self, cursor: &mut Cursor<'a>) -> Result<Parts> {
        let flags = fast_math(cursor);
        let convention = attributes(cursor, Types::starts_type);
        let result = self.value_type(cursor)?;
        let name = cursor.next();
        if name.starts_with('%') {
            return Err(Declined::IndirectCall);
        }
        let hint = name.strip_prefix("@llvm.");
        if hint.is_some_and(|name| HINTS.iter().any(|stem| has_stem(name, stem))) {
            return Ok(result
                .scalars()
                .into_iter()
                .map(|(_, ty)| self.zero(ty))
                .collect());
        }
        let arguments = self.arguments(cursor)?;
        let known = match name.split_once('.') {
            Some(("@llvm", rest)) => self.llvm_intrinsic(rest, flags, &result, &arguments),
            Some(("@ursa", rest)) => self.ursa_intrinsic(rest, &result, &arguments),
            _ => None,
        };
        Ok(known.unwrap_or_else(|| self.real_call(name, convention, result, arguments)))
    }

    fn arguments(&mut self, cursor: &mut Cursor<'a>) -> Result<Vec<Argument>> {
        cursor.expect("(")?;
        let mut arguments = Vec::new();
        while !cursor.eat(")") {
            let layout = self.value_type(cursor)?;
            let attributes = attributes(cursor, starts_operand);
            let parts = self.operand(cursor, &layout)?;
            arguments.push(Argument {
                layout,
                attributes,
                parts,
            });
            cursor.eat(",");
        }
        Ok(arguments)
    }

    fn real_call(
        &mut self,
        name: &str,
        convention: String,
        result: AbiType,
        arguments: Vec<Argument>,
    ) -> Parts {
        let args: Parts = arguments
            .iter()
            .flat_map(|a| a.parts.iter().copied())
            .collect();
        let scalars = result.scalars().into_iter().enumerate();
        let parameters = arguments
            .into_iter()
            .map(|a| (a.layout, a.attributes))
            .collect();
        let callee = Callee {
            name: name.to_owned(),
            convention,
            result,
            parameters,
        };
        let mut builder = self.builder();
        if name.strip_prefix('@') == Some(REDIRECT) {
            return smallvec![builder.push(Op::Redirect(Rc::new(callee)), Type::Ptr, &args)];
        }
        let call = builder.push(Op::Call(Rc::new(callee)), Type::Void, &args);
        scalars
            .map(|(index, (_, ty))| builder.push(Op::Extract(index), ty, &[call]))
            .collect()
    }

    fn llvm_intrinsic(
        &mut self,
        name: &str,
        flags: String,
        result: &AbiType,
        arguments: &[Argument],
    ) -> Option<Parts> {
        let mut operands: Vec<Parts> = arguments.iter().map(|a| a.parts.clone()).collect();
        // A clamp to zero, as LLVM spells it. The maximum shows that it keeps an index contiguous.
        if has_stem(name, "usub.sat") {
            let larger = self.llvm_intrinsic("umax", flags, result, arguments)?;
            let subtract = Op::Binary(Binary::Sub, NoWrap::default());
            return Some(self.elementwise(subtract, None, &[larger, operands.pop()?]));
        }
        if let Some(&name) = ELEMENTWISE.iter().find(|stem| has_stem(name, stem)) {
            let immediate = match name {
                // Their last operand would allow poison.
                "abs" | "ctlz" | "cttz" => operands.pop().map(|_| "i1 false".to_owned()),
                "is.fpclass" => Some(format!(
                    "i32 {}",
                    self.function.constant(operands.pop()?[0])?
                )),
                _ => None,
            };
            let op = Op::Intrinsic(Rc::new(Intrinsic {
                name,
                flags,
                immediate,
            }));
            return Some(self.elementwise(op, result.element(), &operands));
        }
        let (stem, suffix) = name.split_once('.')?;
        let op = match stem {
            "expect" => return operands.into_iter().next(),
            "memset" => Op::MemSet {
                align: arguments[0].align(),
            },
            "memcpy" | "memmove" => {
                let align = arguments[0].align().min(arguments[1].align());
                Op::MemMove { align }
            }
            _ if has_stem(suffix, "with.overflow") => return self.with_overflow(stem, &operands),
            _ => return None,
        };
        self.builder().push(
            op,
            Type::Void,
            &[operands[0][0], operands[1][0], operands[2][0]],
        );
        Some(Parts::new())
    }

    /// An operation such as `uadd`, done at twice the width and checked by narrowing it again.
    fn with_overflow(&mut self, operation: &str, operands: &[Parts]) -> Option<Parts> {
        let extend = if operation.starts_with('s') {
            Cast::SExt
        } else {
            Cast::ZExt
        };
        let binary = Binary::parse(&operation[1..])?;
        let mut builder = self.builder();
        let (mut results, overflows): (Parts, Parts) = (operands[0].iter().zip(&operands[1]))
            .map(|(&left, &right)| {
                let ty = builder.ty(left);
                let wide = Type::Int(ty.bits() * 2);
                let [wide_left, wide_right] = [left, right].map(|v| builder.cast(extend, v, wide));
                let exact = builder.binary(binary, wide_left, wide_right);
                let result = builder.binary(binary, left, right);
                let restored = builder.cast(extend, result, wide);
                (result, builder.compare(Predicate::Ne, exact, restored))
            })
            .unzip();
        results.extend(overflows);
        Some(results)
    }

    fn ursa_intrinsic(
        &mut self,
        name: &str,
        result: &AbiType,
        arguments: &[Argument],
    ) -> Option<Parts> {
        let mut args: Vec<Value> = arguments
            .iter()
            .flat_map(|a| a.parts.iter().copied())
            .collect();
        let ty = result.element()?;
        let op = match name.split('.').collect::<Vec<_>>()[..] {
            ["item"] => Op::Source(Source::Item),
            ["outer"] => Op::Source(Source::Outer),
            ["frame", index] => Op::Source(Source::Frame(Field::at(index.parse().ok()?)?)),
            ["local_base"] => Op::Source(Source::Local),
            ["address_space"] => Op::AddressSpace,
            ["inside"] => Op::Inside(self.function.constant(args.pop()?)? as u32),
            ["barrier"] => Op::Barrier,
            ["sub_group_barrier"] => Op::SubGroupBarrier,
            ["sub_group", "ballot"] => Op::Ballot,
            ["sub_group", "shuffle", _] => Op::SubGroup(Collective::Shuffle),
            ["group", "broadcast", _] => Op::Group(Collective::Shuffle),
            [scope, scan, operator, _] => {
                let collective = Collective::Scan(Scan::parse(scan)?, Operator::parse(operator)?);
                match scope {
                    "group" => Op::Group(collective),
                    "sub_group" => Op::SubGroup(collective),
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(smallvec![match op {
            Op::Source(source) => self.function.source(source, ty),
            _ => self.builder().push(op, ty, &args),
        }])
    }
}

/// The attributes up to the first token that `stops` accepts, without those that promise a value:
/// the promises were made for the kernel's own control flow.
fn attributes(cursor: &mut Cursor, stops: fn(&str) -> bool) -> String {
    let mut kept = Vec::new();
    while !stops(cursor.peek()) && !cursor.peek().is_empty() {
        let start = *cursor;
        let word = cursor.next();
        if word == "align" {
            cursor.next();
        }
        cursor.skip_parentheses();
        if !["noundef", "range", "nofpclass"].contains(&word) {
            kept.push(cursor.since(start));
        }
    }
    kept.join(" ")
}
