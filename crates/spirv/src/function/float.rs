//! Floating-point operations, and the liberties that may be taken with them.
//!
//! They become LLVM's flags, which the compiler settles once for all variants of a kernel. Where
//! contraction is all that is granted, it is done here, and the kernel is spared that step.

use std::fmt;

use spirv::{FPFastMathMode, FPRoundingMode, Op};

use super::Translator;
use crate::error::{Problem, Result};
use crate::expect::Expect;
use ursa_builtins::lower::float_class::{Class, is_in_class};
use ursa_ir::{Kind, Repr, Type, Value, emit};

/// What is granted to one instruction. It displays as LLVM's flags, each after a space.
#[derive(Clone, Copy)]
struct Liberties(FPFastMathMode);

impl Liberties {
    fn has(self, modes: FPFastMathMode) -> bool {
        self.0.contains(modes)
    }

    /// Whether we contract, rather than the compiler or nobody.
    fn fuses_here(self) -> bool {
        self.has(FPFastMathMode::ALLOW_CONTRACT) && !self.has(FPFastMathMode::ALLOW_REASSOC)
    }
}

impl fmt::Display for Liberties {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use FPFastMathMode as Mode;
        let flags = [
            (Mode::NOT_NAN, " nnan"),
            (Mode::NOT_INF, " ninf"),
            (Mode::NSZ, " nsz"),
            (Mode::ALLOW_RECIP, " arcp"),
            (Mode::ALLOW_REASSOC, " reassoc"),
            (Mode::ALLOW_REASSOC | Mode::ALLOW_CONTRACT, " contract"),
        ];
        let mut granted = flags.iter().filter(|(modes, _)| self.has(*modes));
        granted.try_for_each(|(_, flag)| f.write_str(flag))
    }
}

impl<'m> Translator<'_, 'm> {
    /// The build options grant contraction only to kernels without `ContractionOff`. What an
    /// instruction grants itself holds in any kernel, and `NoContraction` overrides both.
    fn liberties(&self) -> Liberties {
        use FPFastMathMode as Mode;
        let math = self.index.options.math;
        let regrouping = Mode::ALLOW_CONTRACT | Mode::ALLOW_REASSOC;
        let mut modes = Mode::empty();
        modes.set(Mode::NOT_NAN | Mode::NOT_INF, math.finite_only);
        modes.set(Mode::NSZ, math.no_signed_zeros || math.unsafe_math);
        modes.set(Mode::ALLOW_RECIP | Mode::ALLOW_REASSOC, math.unsafe_math);
        modes.set(Mode::ALLOW_CONTRACT, math.mad || math.unsafe_math);
        if self.context.contraction_off {
            modes.remove(regrouping);
        }
        modes |= self.decorations.fast_math.unwrap_or(Mode::empty());
        if modes.contains(Mode::FAST) {
            modes = Mode::all();
        }
        if self.decorations.no_contraction {
            modes.remove(regrouping);
        }
        Liberties(modes)
    }

    /// Whether a fused multiply-add of this type is one instruction.
    fn can_fuse(&self, ty: Type) -> bool {
        self.index.options.has_fma && ty.bits != 16
    }

    fn arithmetic(&mut self, operation: &str, a: Value, b: Value) -> Value<'m> {
        let flags = self.liberties();
        emit!(self.ir, a.ty, "{operation}{flags} {a}, {b:#}")
    }

    /// `a * b + c`, rounded once where that is fastest.
    pub(super) fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value<'m> {
        if self.can_fuse(a.ty) {
            return self.ir.llvm("fma", &[a, b, c]);
        }
        let product = self.arithmetic("fmul", a, b);
        self.arithmetic("fadd", product, c)
    }

    fn negate(&mut self, value: Value) -> Value<'m> {
        emit!(self.ir, value.ty, "fneg {value}")
    }

    pub(super) fn float_binary(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        if self
            .decorations
            .rounding
            .is_some_and(|mode| mode != FPRoundingMode::RTE)
        {
            return Err(Problem::unsupported("FPRoundingMode on arithmetic"));
        }
        let a = self.operand_in(Kind::Float)?;
        let b = if op == Op::VectorTimesScalar {
            let scalar = self.operand_of(a.ty.element())?;
            self.ir.splat(scalar, a.ty.lanes)
        } else {
            self.operand_of(a.ty)?
        };
        let fuses = self.liberties().fuses_here() && self.can_fuse(a.ty);
        Ok(match op {
            Op::FDiv => self.arithmetic("fdiv", a, b),
            Op::FAdd | Op::FSub => self.add(op == Op::FSub, fuses, a, b),
            _ => {
                let product = self.arithmetic("fmul", a, b);
                if let (true, Repr::Register(register)) = (fuses, product.repr) {
                    self.products.insert(register, [a, b]);
                }
                product
            }
        })
    }

    fn add(&mut self, subtracts: bool, fuses: bool, a: Value<'m>, b: Value<'m>) -> Value<'m> {
        let factors = [a, b].map(|term| match term.repr {
            Repr::Register(register) if fuses => self.products.get(&register).copied(),
            _ => None,
        });
        match factors {
            [Some([x, y]), _] => {
                let b = if subtracts { self.negate(b) } else { b };
                self.multiply_add(x, y, b)
            }
            [_, Some([x, y])] => {
                let x = if subtracts { self.negate(x) } else { x };
                self.multiply_add(x, y, a)
            }
            _ => self.arithmetic(if subtracts { "fsub" } else { "fadd" }, a, b),
        }
    }

    /// `OpFRem` takes the dividend's sign, as `fmod` does, and `OpFMod` the divisor's.
    pub(super) fn float_remainder(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let (a, b) = self.pair_in(Kind::Float)?;
        let remainder = self.call_library(a.ty, "fmod", &[a, b])?;
        if op == Op::FRem {
            return Ok(remainder);
        }
        let signed = self.ir.llvm("copysign", &[remainder, b]);
        let opposed = self.ir.compare("one", signed, remainder);
        let adjusted = self.ir.binary("fadd", remainder, b);
        Ok(self.ir.select(opposed, adjusted, signed))
    }

    pub(super) fn float_unary(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let value = self.operand_in(Kind::Float)?;
        if op == Op::ArithmeticFenceEXT {
            return Ok(self.ir.llvm("arithmetic.fence", &[value]));
        }
        let flags = self.liberties();
        Ok(emit!(self.ir, value.ty, "fneg{flags} {value}"))
    }

    pub(super) fn dot(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        let (a, b) = self.pair_in(Kind::Float)?;
        let products = self.arithmetic("fmul", a, b);
        let flags = self.liberties();
        Ok(self.ir.fold(&format!("fadd{flags}"), products))
    }

    pub(super) fn classify(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let class = match op {
            Op::IsNan => Class::Nan,
            Op::IsInf => Class::Infinite,
            Op::IsFinite => Class::Finite,
            Op::IsNormal => Class::Normal,
            _ => Class::Negative,
        };
        Ok(is_in_class(self.ir, self.operand_in(Kind::Float)?, class))
    }

    pub(super) fn compare_floats(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let predicate = match op {
            Op::FOrdEqual => "oeq",
            Op::FUnordEqual => "ueq",
            Op::FOrdNotEqual | Op::LessOrGreater => "one",
            Op::FUnordNotEqual => "une",
            Op::FOrdLessThan => "olt",
            Op::FUnordLessThan => "ult",
            Op::FOrdGreaterThan => "ogt",
            Op::FUnordGreaterThan => "ugt",
            Op::FOrdLessThanEqual => "ole",
            Op::FUnordLessThanEqual => "ule",
            Op::FOrdGreaterThanEqual => "oge",
            Op::FUnordGreaterThanEqual => "uge",
            Op::Ordered => "ord",
            _ => "uno",
        };
        let (a, b) = self.pair_in(Kind::Float)?;
        a.ty.with_element(Type::BOOL).expect(ty)?;
        let flags = self.liberties();
        Ok(emit!(self.ir, ty, "fcmp{flags} {predicate} {a}, {b:#}"))
    }
}
