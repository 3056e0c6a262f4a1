//! Fuses multiplications with additions.

use ursa_llvm::Opcode::{LLVMFAdd, LLVMFMul, LLVMFNeg, LLVMFSub, LLVMPHI};
use ursa_llvm::{FastMath, Value};

use super::liberties::operands;
use super::loops::Loops;

/// How many negations and multiply-adds may lie between a product and the sum that takes it in.
const DEEPEST: u32 = 8;
/// A product with more uses than this is kept.
const MOST_USES: usize = 4;

pub fn fuse(loops: &Loops) {
    // A multiply-add of halves is no single instruction.
    let is_wide = |sum: &Value| sum.kind().scalar().float_bits() != Some(16);
    let sums = loops.instructions().into_iter().filter(contracts);
    for sum in sums.filter(is_wide) {
        let ([a, b], subtracts) = (operands(sum), sum.opcode() == Some(LLVMFSub));
        let (a, b) = (Term(a, false), Term(b, subtracts));
        let fuser = Fuser { loops, sum };
        // The nearest product is taken first, which keeps chains short.
        let fused = [1, DEEPEST]
            .into_iter()
            .find_map(|depth| (fuser.add(a, b, depth)).or_else(|| fuser.add(b, a, depth)));
        fused.inspect(|&fused| sum.replace_with(fused));
    }
}

fn contracts(value: &Value) -> bool {
    matches!(value.opcode(), Some(LLVMFAdd | LLVMFSub))
        && value.fast_math().contains(FastMath::CONTRACT)
}

/// A value, and whether it is negated.
#[derive(Clone, Copy)]
struct Term<'m>(Value<'m>, bool);

struct Fuser<'a, 'm> {
    loops: &'a Loops<'m>,
    sum: Value<'m>,
}

impl<'m> Fuser<'_, 'm> {
    /// The sum of two terms, if a product in the first can be fused with it.
    fn add(&self, Term(value, negated): Term<'m>, rest: Term<'m>, depth: u32) -> Option<Value<'m>> {
        // What an outer loop computes is no work here.
        if value.block().is_none() || self.loops.around(value) != self.loops.around(self.sum) {
            return None;
        }
        let flags = value.fast_math() & self.sum.fast_math();
        let fma = |addend| {
            let [a, b] = operands(value);
            let fused = self
                .sum
                .insert_fma([self.signed(Term(a, negated)), b, addend]);
            fused.with_fast_math(flags)
        };
        if value.opcode() == Some(LLVMFMul) {
            let goes = value.is_used_once() || is_only_added(value);
            return (goes && flags.contains(FastMath::CONTRACT)).then(|| fma(self.signed(rest)));
        }
        let depth = depth.checked_sub(1).filter(|_| value.is_used_once())?;
        if value.opcode() == Some(LLVMFNeg) {
            return self.add(Term(operands::<1>(value)[0], !negated), rest, depth);
        }
        // `a*b + c*d + e` takes two instructions. A running sum would wait for both, so it stays out.
        let is_fma = value
            .callee()
            .is_some_and(|it| it.name().starts_with("llvm.fma."));
        if !is_fma || !flags.contains(FastMath::REASSOC) || rest.0.opcode() == Some(LLVMPHI) {
            return None;
        }
        let [_, _, addend] = operands(value);
        self.add(Term(addend, negated), rest, depth).map(fma)
    }

    fn signed(&self, Term(value, negated): Term<'m>) -> Value<'m> {
        match negated {
            true => self.sum.insert_negation(value),
            false => value,
        }
    }
}

fn is_only_added(product: Value) -> bool {
    let mut users = product.users();
    users.by_ref().take(MOST_USES).all(|it| contracts(&it)) && users.next().is_none()
}
