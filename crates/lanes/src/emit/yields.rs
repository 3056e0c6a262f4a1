//! Lets a chunk that has spun for long give way to the rest of its group.
//!
//! At a waiting loop's back edge the chunk puts its variables in its state, and notes where it is.
//! The region then goes over its chunks again, taking up those, until none is left.

use super::values::Values;
use super::writer::{Label, Variable, Writer, boolean, word};
use crate::analysis::cfg::Node;
use crate::analysis::storage::stored_type;
use crate::analysis::yields::{HEADER_BYTES, Yield};
use crate::ir::Type;

/// The iterations before a chunk first gives way. Most waits are for another thread, and end sooner.
const FIRST_PATIENCE: i64 = 1024;
const LATER_PATIENCE: i64 = 16;

/// The rounds that a region makes over its chunks.
pub struct Rounds<'a> {
    /// Each with where a chunk that has given way there goes on.
    points: Vec<(&'a Yield, Label)>,
    start: Label,
    resume: Label,
    is_first: Variable,
    /// Whether a chunk has given way in this round.
    is_unfinished: Variable,
}

impl<'a> Rounds<'a> {
    /// Comes before the loop over the chunks, in a region that has yields.
    pub fn begin(out: &mut Writer, yields: &'a [Yield]) -> Self {
        let rounds = Rounds {
            points: yields.iter().map(|point| (point, out.label())).collect(),
            is_first: out.variable_with(&boolean(true)),
            start: out.start_loop(),
            resume: out.label(),
            is_unfinished: out.variable("unfinished", 0, Type::BOOL),
        };
        out.set(&rounds.is_unfinished, &boolean(false));
        rounds
    }

    /// Goes on only in the first round.
    pub fn start_chunk(&self, v: &mut Values) {
        let is_first = v.out.get(&self.is_first);
        v.out.jump_unless(&is_first, self.resume);
        start_turn(v, FIRST_PATIENCE);
    }

    /// What the later rounds do for a chunk.
    pub fn resume_chunk(&self, v: &mut Values, done: Label) {
        v.out.start(self.resume);
        let point = resume_point(v);
        let point = v.out.get(&point);
        start_turn(v, LATER_PATIENCE);
        let mut targets = vec![done];
        targets.extend(self.points.iter().map(|&(_, resume)| resume));
        v.out.switch(&point, 0, &targets);
    }

    pub fn end(self, out: &mut Writer) {
        out.set(&self.is_first, &boolean(false));
        let is_unfinished = out.get(&self.is_unfinished);
        out.jump_if(&is_unfinished, self.start);
    }

    /// The number of the yield at `latch`, if it is that of a waiting loop.
    pub fn at(&self, latch: Node) -> Option<usize> {
        self.points.iter().position(|(it, _)| it.latch == latch)
    }

    /// Goes round a waiting loop to `header`, or leaves for `done` to do so in a later round.
    pub fn repeat_or_yield(&self, v: &mut Values, number: usize, header: Label, done: Label) {
        let ((point, resume), out) = (self.points[number], &mut v.out);
        let patience = patience(out);
        let left = out.get(&patience);
        let left = out.with_int("add", &left, -1);
        out.set(&patience, &left);
        let (goes_on, suspend) = (out.compare_int("ne", &left, 0), out.label());
        out.likely_branch(&goes_on, header, suspend);

        out.start(suspend);
        let place = resume_point(v);
        v.out.set(&place, &word(number as i64 + 1));
        v.out.set(&self.is_unfinished, &boolean(true));
        copy_kept(v, point, |variable, slot| [variable, slot]);
        v.out.jump(done);

        v.out.start(resume);
        copy_kept(v, point, |variable, slot| [slot, variable]);
        v.out.jump(header);
    }
}

/// The iterations of waiting loops that are left until the chunk gives way.
fn patience(out: &mut Writer) -> Variable {
    out.variable("patience", 0, Type::I32)
}

fn start_turn(v: &mut Values, iterations: i64) {
    let (point, patience) = (resume_point(v), patience(&mut v.out));
    v.out.set(&point, &word(0));
    v.out.set(&patience, &word(iterations));
}

/// Holds the number of the chunk's yield, counted from 1, or 0 once it has finished the region.
fn resume_point(v: &mut Values) -> Variable {
    v.out
        .variable_at(&v.place.state, v.plan.suspended, Type::I32)
}

/// `direction` orders each variable and its slot in the state as source and destination.
fn copy_kept(v: &mut Values, point: &Yield, direction: fn(Variable, Variable) -> [Variable; 2]) {
    let mut variables: Vec<_> = point.values.iter().map(|&it| v.variable_of(it)).collect();
    variables.extend(point.masks.iter().map(|&node| v.out.mask_variable(node)));
    let mut offset = v.plan.suspended + HEADER_BYTES;
    for variable in variables {
        let ty = variable.ty.of(stored_type(variable.ty.element));
        let [from, to] = direction(variable, v.out.variable_at(&v.place.state, offset, ty));
        let value = v.out.get(&from);
        v.out.set_resized(&to, &value);
        offset += u64::from(ty.bytes());
    }
}
