//! Lets a chunk that has spun for long give way to the rest of its group.
//!
//! At a waiting loop's back edge the chunk puts its variables in its state, and notes where it is.
//! The region then goes over its chunks again, taking up those, until none is left.

use super::writer::{Label, Reg, Ty, Variable};
use super::{Emitter, Purpose};
use crate::analysis::storage::stored_type;
use crate::analysis::yields::{HEADER_BYTES, Yield};
use crate::ir::{Cast, Type};

/// The iterations before a chunk first gives way. Most waits are for another thread, and end sooner.
const FIRST_PATIENCE: i64 = 1024;
const LATER_PATIENCE: i64 = 16;

/// The passes of a region over its chunks.
pub struct Passes {
    start: Label,
    resume: Label,
    is_first: Variable,
}

fn number(value: i64) -> Reg {
    Ty::from(Type::I32).int(value)
}

impl Emitter<'_> {
    /// Comes before the loop over the chunks, in a region that has yields.
    pub(super) fn begin_passes(&mut self) -> Passes {
        let is_first = self.out.variable_with(&Ty::from(Type::BOOL).int(1));
        let passes = Passes {
            start: self.out.start_loop(),
            resume: self.out.label(),
            is_first,
        };
        let is_unfinished = self.variable(Purpose::Unfinished, Type::BOOL);
        self.out.set(&is_unfinished, &is_unfinished.ty.int(0));
        passes
    }

    /// Goes on only in the first pass.
    pub(super) fn start_chunk(&mut self, passes: &Passes) {
        let is_first = self.out.get(&passes.is_first);
        self.out.jump_unless(&is_first, passes.resume);
        self.start_turn(FIRST_PATIENCE);
    }

    /// What the later passes do for a chunk.
    pub(super) fn resume_chunk(&mut self, passes: &Passes, done: Label) {
        self.out.start(passes.resume);
        let point = self.resume_point();
        let point = self.out.get(&point);
        self.start_turn(LATER_PATIENCE);
        let targets: Vec<_> = [done]
            .into_iter()
            .chain(self.resumptions.drain(..))
            .collect();
        self.out.switch(&point, 0, &targets);
    }

    pub(super) fn end_passes(&mut self, passes: Passes) {
        self.out.set(&passes.is_first, &passes.is_first.ty.int(0));
        let is_unfinished = self.variable(Purpose::Unfinished, Type::BOOL);
        let is_unfinished = self.out.get(&is_unfinished);
        self.out.jump_if(&is_unfinished, passes.start);
    }

    /// Goes round a waiting loop to `header`, or leaves for `done` to do so in a later pass.
    pub(super) fn repeat_or_yield(&mut self, point: &Yield, header: Label, done: Label) {
        let patience = self.variable(Purpose::Patience, Type::I32);
        let left = self.out.get(&patience);
        let left = self.out.with_int("add", &left, -1);
        self.out.set(&patience, &left);
        let (goes_on, [suspend, resume]) = (
            self.out.compare_int("ne", &left, 0),
            [(); 2].map(|()| self.out.label()),
        );
        self.out.likely_branch(&goes_on, header, suspend);

        self.out.start(suspend);
        self.resumptions.push(resume);
        let (place, is_unfinished) = (
            self.resume_point(),
            self.variable(Purpose::Unfinished, Type::BOOL),
        );
        self.out.set(&place, &number(self.resumptions.len() as i64));
        self.out.set(&is_unfinished, &is_unfinished.ty.int(1));
        self.for_each_kept(point, |this, variable, slot| this.copy(variable, slot));
        self.out.jump(done);

        self.out.start(resume);
        self.for_each_kept(point, |this, variable, slot| this.copy(slot, variable));
        self.out.jump(header);
    }

    fn start_turn(&mut self, iterations: i64) {
        let (point, patience) = (
            self.resume_point(),
            self.variable(Purpose::Patience, Type::I32),
        );
        self.out.set(&point, &number(0));
        self.out.set(&patience, &number(iterations));
    }

    fn suspended(&mut self, offset: u64, ty: Ty) -> Variable {
        let address = self
            .out
            .offset_by(&self.place.state, (self.plan.suspended + offset) as i64);
        Variable { ty, address }
    }

    /// Holds the number of the chunk's yield, counted from 1, or 0 once it has finished the region.
    fn resume_point(&mut self) -> Variable {
        self.suspended(0, Type::I32.into())
    }

    fn for_each_kept(&mut self, point: &Yield, visit: impl Fn(&mut Self, &Variable, &Variable)) {
        let mut variables: Vec<_> = point
            .values
            .iter()
            .map(|&value| self.variable_of(value))
            .collect();
        variables.extend(point.masks.iter().map(|&node| self.mask_variable(node)));
        let mut offset = HEADER_BYTES;
        for variable in variables {
            let slot = self.suspended(offset, variable.ty.of(stored_type(variable.ty.element)));
            visit(self, &variable, &slot);
            offset += u64::from(slot.ty.element.bytes() * slot.ty.count());
        }
    }

    fn copy(&mut self, from: &Variable, to: &Variable) {
        let value = self.out.get(from);
        let value = self.out.resize(Cast::SExt, &value, to.ty.element);
        self.out.set(to, &value);
    }
}
