//! Prefetches for the loops that GPU programmers write, whose items step through memory a whole
//! group or grid at a time. The processor does not follow strides that long.

use super::writer::long;
use super::{Emitter, Purpose};
use crate::analysis::induction::Step;
use crate::ir::{Cast, Type, Value};

const LINE: u32 = 64;
const ITERATIONS_AHEAD: i64 = 8;

impl Emitter<'_> {
    /// Asks for what a contiguous load will read a few iterations from now.
    pub(super) fn prefetch(&mut self, load: Value) {
        let (address, bytes) = (
            self.function[load].args[0],
            self.width * self.function[load].ty.bytes(),
        );
        let is_cached =
            self.roots.is_scratch(self.function, address) || self.induction.is_repeated(load);
        if !self.variant.is_hot() || is_cached {
            return;
        }
        let first = self.first(address);
        let ahead = match self.induction.address_step(load) {
            Some(Step::Constant(step)) if step.unsigned_abs() > u64::from(bytes.max(LINE)) => {
                long(step.wrapping_mul(ITERATIONS_AHEAD))
            }
            Some(Step::Steady) => {
                // The first iteration's guess is wrong, which does a prefetch no harm.
                let previous = self.variable(Purpose::Previous(load), Type::I64);
                let (before, now) = (
                    self.out.get(&previous),
                    self.out.cast(Cast::PtrToInt, &first, Type::I64),
                );
                self.out.set(&previous, &now);
                let step = self.out.binary("sub", &now, &before);
                let step = self.out.freeze(&step);
                self.out.with_int("mul", &step, ITERATIONS_AHEAD)
            }
            _ => return,
        };
        let start = self.out.offset(&first, &ahead);
        for line in (0..bytes).step_by(LINE as usize) {
            let address = self.out.offset_by(&start, line.into());
            self.out.line(format_args!(
                "call void @llvm.prefetch({address}, i32 0, i32 3, i32 1)"
            ));
        }
    }
}
