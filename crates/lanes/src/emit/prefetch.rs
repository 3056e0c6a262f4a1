//! Prefetches for the loops that GPU programmers write, whose items step through memory a whole
//! group or grid at a time. The processor does not follow strides that long.

use super::loads::Pattern;
use super::writer::{Reg, long};
use super::{Emitter, Purpose};
use crate::Tactics;
use crate::analysis::induction::Step;
use crate::ir::{Cast, Type, Value};

const LINE: u32 = 64;
const ITERATIONS_AHEAD: i64 = 8;
const CLAIMED_BYTES: u32 = 8 * LINE;
const STREAM_LEAD: i64 = 1024;
const STREAM_BYTES: u32 = 2 * LINE;
const MOST_STREAMS: usize = 4;

impl Emitter<'_> {
    /// Asks for what a contiguous load will read a few iterations from now.
    pub(super) fn prefetch(&mut self, load: Value) {
        let (address, bytes) = (
            self.function[load].args[0],
            self.width * self.function[load].ty.bytes(),
        );
        let is_cached =
            self.roots.is_scratch(self.function, address) || self.induction.is_repeated(load);
        if !self.plan.uses(Tactics::STRIDE_PREFETCHING) || is_cached {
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
        self.prefetch_lines(&start, bytes, false);
        // That misses a loop's first iterations, which counts when a chunk uses little of each line.
        if bytes < LINE {
            let beside = self.out.offset_by(&first, LINE.into());
            self.prefetch_lines(&beside, LINE, false);
        }
    }

    /// Asks for the structs that a later chunk of a large launch will read. The shuffles that take
    /// them apart fill the processor's window, so it does not get to the next loads by itself.
    pub(super) fn prefetch_structs(&mut self, address: Value, struct_bytes: u32) {
        let is_own = self.roots.is_scratch(self.function, address);
        if self.plan.uses(Tactics::STRUCT_PREFETCHING) && !self.place.is_in_loop && !is_own {
            let first = self.first(address);
            let start = self.out.offset_by(&first, STREAM_LEAD);
            self.prefetch_lines(&start, self.width * struct_bytes, false);
        }
    }

    /// Notes where a lone item's loop has got to, if it reads an array in order.
    pub(super) fn follow_stream(&mut self, load: Value, address: &Reg) {
        let is_in_order = matches!(
            self.induction.address_step(load),
            Some(Step::Constant(1..=16))
        );
        let is_own = self
            .roots
            .is_scratch(self.function, self.function[load].args[0]);
        let is_wanted = self.plan.uses(Tactics::LIST_PREFETCHING);
        if is_wanted && is_in_order && !is_own && self.streams.len() < MOST_STREAMS {
            let previous = self.variable(Purpose::Previous(load), Type::Ptr);
            self.out.set(&previous, address);
            self.streams.push(load);
        }
    }

    /// Asks for what later items will read, if each goes on where the one before stopped, as in a
    /// sparse matrix. Their loops are too short and uneven for the processor to run ahead.
    pub(super) fn prefetch_streams(&mut self) {
        for load in std::mem::take(&mut self.streams) {
            let previous = self.variable(Purpose::Previous(load), Type::Ptr);
            let last = self.out.get(&previous);
            let start = self.out.offset_by(&last, STREAM_LEAD);
            self.prefetch_lines(&start, STREAM_BYTES, false);
        }
    }

    /// Claims at once the lines that contiguous atomics will update, in this chunk and the next
    /// few. Otherwise each comes from another core's cache only when its turn has come.
    pub(super) fn prefetch_for_update(&mut self, address: Value, ty: Type) {
        if self.width > 1
            && self.plan.uses(Tactics::STRIDE_PREFETCHING)
            && self.pattern(address, ty, 1) == Pattern::Ascending
        {
            let first = self.first(address);
            self.prefetch_lines(&first, CLAIMED_BYTES, true);
        }
    }

    fn prefetch_lines(&mut self, start: &Reg, bytes: u32, to_write: bool) {
        let writes = u8::from(to_write);
        for line in (0..bytes).step_by(LINE as usize) {
            let address = self.out.offset_by(start, line.into());
            self.out.line(format_args!(
                "call void @llvm.prefetch({address}, i32 {writes}, i32 3, i32 1)"
            ));
        }
    }
}
