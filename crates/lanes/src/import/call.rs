//! Imports calls: of LLVM's intrinsics, of Ursa's, and of real functions.

use std::rc::Rc;

use smallvec::smallvec;
use ursa_ir::intrinsics::{self, Scope};
use ursa_llvm as llvm;

use super::instruction::fast_math;
use super::{Importer, Parts, Unsupported};
use crate::ir::{
    AbiType, Binary, Callee, Cast, Collective, Intrinsic, NoWrap, Op, Predicate, Type, Value,
};
use crate::prelude::primitive;
use crate::{Declined, INSIDE, REDIRECT, Result};

/// Intrinsics that have a vector form.
#[rustfmt::skip]
const ELEMENTWISE: &[&str] = &[
    "abs", "bitreverse", "bswap", "canonicalize", "ceil", "copysign", "ctlz", "ctpop", "cttz",
    "fabs", "floor", "fma", "fmuladd", "fptosi.sat", "fptoui.sat", "fshl", "fshr", "is.fpclass",
    "ldexp", "maximum", "maximumnum", "maxnum", "minimum", "minimumnum", "minnum", "nearbyint",
    "rint", "round", "roundeven", "sadd.sat", "scmp", "smax", "smin", "sqrt", "ssub.sat", "trunc",
    "uadd.sat", "ucmp", "umax", "umin",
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

/// Whether `name` is `stem`, with or without type suffixes.
fn has_stem(name: &str, stem: &str) -> bool {
    name.strip_prefix(stem)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl<'a> Importer<'a> {
    pub(super) fn call(&mut self, call: llvm::Value<'a>, result: AbiType) -> Result<Parts> {
        let callee = call.callee().ok_or(Declined::IndirectCall)?;
        if call.is_variadic_call() {
            return Err(Unsupported::VariadicCall.into());
        }
        let name = callee.name();
        let intrinsic = name.strip_prefix("llvm.");
        if intrinsic.is_some_and(|name| HINTS.iter().any(|stem| has_stem(name, stem))) {
            return Ok(self.zeros(&result));
        }
        let operands = call.arguments().map(|argument| self.value(argument));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let (args, types) = (
            Vec::from_iter(operands.iter().flatten().copied()),
            result.scalars(),
        );
        let known = match intrinsic {
            Some(name) => self.llvm_intrinsic(name, call, types.clone(), operands),
            None => self.ursa_intrinsic(&name, types.first().map_or(Type::Void, |&ty| ty), &args),
        };
        if let Some(parts) = known {
            return Ok(parts);
        }
        let parameters = call.arguments().enumerate();
        let parameters = parameters.map(|(n, it)| Ok((self.type_of(it)?, self.abi(call, Some(n)))));
        let convention = match call.calling_convention() {
            0 => String::new(),
            number => format!("cc {number}"),
        };
        let callee = Rc::new(Callee {
            name: callee.symbol(),
            convention: convention + &self.abi(call, None),
            result,
            parameters: parameters.collect::<Result<_>>()?,
        });
        if name == REDIRECT {
            return Ok(smallvec![self.builder.push(
                Op::Redirect(callee),
                Type::Ptr,
                &args
            )]);
        }
        let call = self.builder.push(Op::Call(callee), Type::Void, &args);
        let extract = |(index, ty)| self.builder.push(Op::Extract(index), ty, &[call]);
        Ok(types.into_iter().enumerate().map(extract).collect())
    }

    /// The attributes that say how an argument, or else the result, is passed. The others are
    /// promises, which were made for the kernel's own control flow.
    fn abi(&self, call: llvm::Value<'a>, argument: Option<usize>) -> String {
        let flags = ["signext", "zeroext", "inreg"].into_iter();
        let flags = flags.filter(|flag| call.has_attribute(argument, flag));
        let in_memory = ["byval", "sret"].into_iter().filter_map(|name| {
            let ty = call.attribute_type(argument?, name)?;
            let align = (call.parameter_alignment(argument?)).unwrap_or(self.layout.alignment(ty));
            Some(format!(
                " {name}([{} x i8]) align {align}",
                self.layout.size(ty)
            ))
        });
        flags
            .map(|flag| format!(" {flag}"))
            .chain(in_memory)
            .collect()
    }

    fn llvm_intrinsic(
        &mut self,
        name: &str,
        call: llvm::Value<'a>,
        types: Vec<Type>,
        mut operands: Vec<Parts>,
    ) -> Option<Parts> {
        // A clamp to zero, as LLVM spells it. The maximum shows that it keeps an index contiguous.
        if has_stem(name, "usub.sat") {
            let larger = self.llvm_intrinsic("umax", call, types.clone(), operands.clone())?;
            let subtract = Op::Binary(Binary::Sub, NoWrap::default());
            return Some(self.elementwise(subtract, types, &[larger, operands.pop()?]));
        }
        if let Some(&name) = ELEMENTWISE.iter().find(|stem| has_stem(name, stem)) {
            let immediate = match name {
                // Their last operand would allow poison.
                "abs" | "ctlz" | "cttz" => operands.pop().map(|_| "i1 false".to_owned()),
                "is.fpclass" => {
                    let classes = self.builder.function.constant(operands.pop()?[0])?;
                    Some(format!("i32 {classes}"))
                }
                _ => None,
            };
            let op = Op::Intrinsic(Rc::new(Intrinsic {
                name,
                flags: fast_math(call),
                immediate,
            }));
            return Some(self.elementwise(op, types, &operands));
        }
        let (stem, suffix) = name.split_once('.')?;
        let align = |argument| call.parameter_alignment(argument).unwrap_or(1);
        let op = match stem {
            "expect" => return operands.into_iter().next(),
            "memset" => Op::MemSet { align: align(0) },
            "memcpy" | "memmove" => Op::MemMove {
                align: align(0).min(align(1)),
            },
            _ if has_stem(suffix, "with.overflow") => return self.with_overflow(stem, &operands),
            _ => return None,
        };
        self.elementwise(op, vec![Type::Void], &operands[..3]);
        Some(Parts::new())
    }

    /// An operation such as `uadd`, done at twice the width and checked by narrowing it again.
    fn with_overflow(&mut self, operation: &str, operands: &[Parts]) -> Option<Parts> {
        let extend = if operation.starts_with('s') {
            Cast::SExt
        } else {
            Cast::ZExt
        };
        let binary = match &operation[1..] {
            "add" => Binary::Add,
            "sub" => Binary::Sub,
            "mul" => Binary::Mul,
            _ => return None,
        };
        let builder = &mut self.builder;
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

    fn ursa_intrinsic(&mut self, name: &str, ty: Type, args: &[Value]) -> Option<Parts> {
        use intrinsics::Intrinsic as Ursa;
        if let Some(source) = primitive(name) {
            return Some(smallvec![self.builder.function.source(source, ty)]);
        }
        if name == ursa_ir::intrinsics::WATCH {
            let lanes = self.builder.function.int(Type::I64, 0);
            return Some(smallvec![
                lanes,
                self.builder.push(Op::Watch, Type::I32, args)
            ]);
        }
        if name == INSIDE {
            let (&align, args) = args.split_last()?;
            let op = Op::Inside(self.builder.function.constant(align)? as u32);
            return Some(smallvec![self.builder.push(op, ty, args)]);
        }
        let op = match Ursa::from_name(name)? {
            Ursa::AddressSpace => Op::AddressSpace,
            Ursa::Barrier(Scope::Group) => Op::Barrier,
            Ursa::Barrier(Scope::SubGroup) => Op::SubGroupBarrier,
            Ursa::Ballot => Op::Ballot,
            Ursa::ByteDot(signs) => Op::Intrinsic(Rc::new(Intrinsic {
                name: signs.name(),
                flags: String::new(),
                immediate: None,
            })),
            Ursa::Shuffle(_) => Op::SubGroup(Collective::Shuffle),
            Ursa::Broadcast(_) => Op::Group(Collective::Shuffle),
            Ursa::Collective(scope, scan, combiner, _) => match scope {
                Scope::Group => Op::Group(Collective::Scan(scan, combiner)),
                Scope::SubGroup => Op::SubGroup(Collective::Scan(scan, combiner)),
            },
            _ => return None,
        };
        Some(smallvec![self.builder.push(op, ty, args)])
    }
}
