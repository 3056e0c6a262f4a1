//! Finds the loops in which each item walks contiguous data of its own.
//!
//! Lanes must gather there, so scalar code with vectors along the walk may well win. This is a
//! guess about speed: results are right either way.

use std::collections::HashMap;

use ursa_ir::intrinsics::{Intrinsic, RangeQuery, SubGroupQuery};
use ursa_llvm::Opcode::*;
use ursa_llvm::{Layout, Value};

use super::liberties::operands;
use super::loops::{Loops, Simple, Variable, terminator};

/// Accesses at most this many elements apart count as contiguous.
const LONGEST_STEP: u64 = 4;
/// A loop that is known to be shorter fills no vector.
const FEWEST_ITERATIONS: i64 = 16;

/// How much a value changes from one item or iteration to the next. `None` is irregular or unknown.
type Slope = Option<i64>;
const FLAT: Slope = Some(0);

pub struct Walks<'m> {
    layout: Layout<'m>,
    /// `None` if the kernel has no ids, as a single task has not.
    across_items: Option<Slopes<'m>>,
}

impl<'m> Walks<'m> {
    pub fn new(layout: Layout<'m>, loops: &Loops<'m>) -> Self {
        let instructions = loops.instructions();
        let nearest = instructions.iter().copied().filter_map(distance).min();
        let across_items = nearest.map(|nearest| {
            let seed = |value| (distance(value) == Some(nearest)).then_some(Some(1));
            Slopes::new(layout, instructions.into_iter(), seed)
        });
        Self {
            layout,
            across_items,
        }
    }

    pub fn is_walk(&self, body: &Simple<'m>) -> bool {
        let steps: HashMap<_, _> = (body.variables().map(|it| (it.phi, self.step(it)))).collect();
        let along = Slopes::new(self.layout, body.instructions(), |it| {
            steps.get(&it).copied()
        });
        let mut has_own_data = false;
        for instruction in body.instructions() {
            let (address, data) = match instruction.opcode() {
                _ if instruction.is_volatile() || instruction.observes_other_threads() => {
                    return false;
                }
                Some(LLVMLoad) => (operands::<1>(instruction)[0], instruction),
                Some(LLVMStore) => (operands::<2>(instruction)[1], operands::<1>(instruction)[0]),
                Some(LLVMCall) if is_pure(instruction) => continue,
                Some(LLVMCall | LLVMAtomicRMW | LLVMAtomicCmpXchg) => return false,
                _ => continue,
            };
            let longest = LONGEST_STEP * self.layout.size(data.kind());
            let is_near = |slope: Slope| slope.is_some_and(|it| it.unsigned_abs() <= longest);
            let across = self.across_items.as_ref().and_then(|it| it.of(address));
            match along.of(address) {
                FLAT if data == instruction => {}
                step if step == FLAT || !is_near(step) => return false,
                _ if across == FLAT => {}
                // A window that slides with the item suits lanes.
                _ if is_near(across) => return false,
                _ => has_own_data = true,
            }
        }
        has_own_data && self.iterations(body).is_none_or(|n| n >= FEWEST_ITERATIONS)
    }

    fn step(&self, Variable { phi, next, .. }: Variable<'m>) -> Slope {
        let (from, step) = match next.opcode()? {
            LLVMAdd => (operands::<1>(next)[0], operands::<2>(next)[1].integer()?),
            _ => self.layout.split_address(next),
        };
        (from == phi).then_some(step)
    }

    /// To within one, if a counter runs between constants.
    fn iterations(&self, body: &Simple<'m>) -> Option<i64> {
        let [test] = operands(terminator(body.latch));
        let [count, bound] = (test.opcode() == Some(LLVMICmp)).then(|| operands(test))?;
        let counter = (body.variables()).find(|it| it.phi == count || it.next == count)?;
        let span = bound.integer()?.checked_sub(counter.first.integer()?)?;
        Some(span.checked_div(self.step(counter)?)? + i64::from(count == counter.phi))
    }
}

/// For an id: 0 if it differs between neighbouring lanes, or more the less likely that is.
fn distance(value: Value) -> Option<u32> {
    use RangeQuery::{GlobalId, GroupId, LocalId};
    match Intrinsic::from_name(&value.callee()?.name())? {
        Intrinsic::Range(GlobalId | LocalId) => {
            Some((!value.arguments().all(Value::is_zero)).into())
        }
        Intrinsic::LocalLinearId | Intrinsic::SubGroup(SubGroupQuery::LocalId) => Some(0),
        Intrinsic::Range(GroupId) | Intrinsic::SubGroup(SubGroupQuery::Id) => Some(2),
        _ => None,
    }
}

fn is_pure(call: Value) -> bool {
    let computes = |callee: Value| callee.has_flag("memory") && !callee.has_flag("convergent");
    call.callee().is_some_and(computes) && !call.arguments().any(|it| it.kind().is_pointer())
}

/// Those that are not flat.
struct Slopes<'m>(HashMap<Value<'m>, Slope>);

impl<'m> Slopes<'m> {
    fn new(
        layout: Layout<'m>,
        instructions: impl Iterator<Item = Value<'m>>,
        seed: impl Fn(Value<'m>) -> Option<Slope>,
    ) -> Self {
        let mut slopes = Self(HashMap::new());
        for value in instructions {
            let slope = seed(value).unwrap_or_else(|| slopes.derive(layout, value));
            if slope != FLAT {
                slopes.0.insert(value, slope);
            }
        }
        slopes
    }

    fn of(&self, value: Value<'m>) -> Slope {
        self.0.get(&value).copied().unwrap_or(FLAT)
    }

    /// What holds for most steps: a remainder or a clamp keeps a slope, and a quotient flattens it.
    fn derive(&self, layout: Layout<'m>, value: Value<'m>) -> Slope {
        let mut slopes = value.operands().map(|operand| self.of(operand));
        let Some(steepest) = slopes.find(|&slope| slope != FLAT) else {
            return FLAT;
        };
        let operand = |index| value.operands().nth(index);
        let (slope, constant) = (|index| self.of(operand(index)?), || operand(1)?.integer());
        let power = || 1i64.checked_shl(constant()?.try_into().ok()?);
        match value.opcode()? {
            LLVMAdd | LLVMOr => slope(0)?.checked_add(slope(1)?),
            LLVMSub => slope(0)?.checked_sub(slope(1)?),
            LLVMMul => slope(0)?.checked_mul(constant()?),
            LLVMShl => slope(0)?.checked_mul(power()?),
            LLVMAShr | LLVMLShr => slope(0)?.checked_div(power()?),
            LLVMUDiv | LLVMSDiv if slope(0)?.unsigned_abs() == 1 => FLAT,
            LLVMSExt | LLVMZExt | LLVMTrunc | LLVMFreeze | LLVMAnd | LLVMURem | LLVMSRem
            | LLVMPHI => steepest,
            LLVMSelect if slope(1) == FLAT => slope(2),
            LLVMSelect => slope(1),
            LLVMCall if value.kind().integer_bits().is_some() => steepest,
            LLVMGetElementPtr => {
                let mut kind = value.element_type();
                let first = slope(1)?.checked_mul(layout.size(kind) as i64)?;
                let mut sum = slope(0)?.checked_add(first)?;
                for index in value.operands().skip(2) {
                    let stride;
                    (stride, kind) = layout.member(kind, index.integer().unwrap_or(1))?;
                    sum = sum.checked_add(self.of(index)?.checked_mul(stride as i64)?)?;
                }
                Some(sum)
            }
            _ => None,
        }
    }
}
