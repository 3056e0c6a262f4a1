//! How each value differs from lane to lane.
//!
//! A linear value is `first + lane * stride`, wrapping in its type, so lane 0's value stands for
//! all; with stride 0 it is uniform. Many values are linear in most chunks but not in all: an `int`
//! index that is widened, `i % n`, a clamped coordinate. These are *guarded*: a scalar test says,
//! chunk by chunk, whether the linear form holds. Only memory accesses rely on it.

mod linear;

use index_vec::{IndexVec, index_vec};
use ursa_ir::graph::closure;

use super::cfg::Cfg;
use super::schedule::Schedule;
use crate::ir::{Block, Collective, Function, Op, PerValue, Scan, Source, Value};

/// A branch may diverge only because the one before it does, and each such link takes a sweep.
/// After so many, phis merge as if every branch from there on diverged.
const MOST_LINKS: u32 = 32;
/// A guard that fails in one of so many chunks, or in fewer, seldom fails.
const LONG_PERIOD: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Linear(Linear),
    Varying,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Linear {
    pub stride: i64,
    /// How many low bits of lane 0's value are known to be zero.
    pub zeros: u32,
    /// The length of the longest chain of operations back to a guard; 0 if it is always linear.
    pub guard_depth: u8,
    /// Whether the lanes do not wrap as signed numbers, provided that all of them are active.
    pub no_wrap: bool,
}

/// When a value that is computed from linear operands is linear itself.
#[derive(Clone, Copy, Debug)]
pub enum Guard {
    /// The lanes of the operand differ only in the window's bits.
    Within(Value, Window),
    /// The lanes of the operand do not wrap, as signed or as unsigned numbers.
    NoWrap { operand: Value, signed: bool },
    /// The lanes of the first operand have one quotient by the second.
    Quotient { signed: bool },
    /// The minimum or maximum of the operand and its bound is the operand, in every lane.
    Unclamped { operand: Value, signed: bool },
}

/// A run of low bits.
#[derive(Clone, Copy, Debug)]
pub enum Window {
    Mask(i64),
    TrailingOnes(Value),
    TrailingZeros(Value),
    Count(Value),
}

impl Linear {
    /// Whether the lanes differ only in low bits that are zero in lane 0, so that none carries.
    pub fn is_aligned(&self, width: u32) -> bool {
        let span = self
            .stride
            .checked_mul(i64::from(width - 1))
            .filter(|&span| span > 0);
        span.is_some_and(|span| 64 - span.leading_zeros() <= self.zeros)
    }
}

impl Shape {
    pub fn uniform(zeros: u32) -> Shape {
        Shape::Linear(Linear {
            stride: 0,
            zeros,
            guard_depth: 0,
            no_wrap: true,
        })
    }

    pub fn linear(self) -> Option<Linear> {
        match self {
            Shape::Linear(linear) => Some(linear),
            Shape::Varying => None,
        }
    }

    pub fn stride(self) -> Option<i64> {
        self.linear().map(|linear| linear.stride)
    }

    /// The linear form, if it holds in every chunk.
    pub fn exact(self) -> Option<Linear> {
        self.linear().filter(|linear| linear.guard_depth == 0)
    }

    pub fn is_uniform(self) -> bool {
        self.exact().is_some_and(|linear| linear.stride == 0)
    }

    pub fn is_guarded(self) -> bool {
        self.linear().is_some_and(|linear| linear.guard_depth > 0)
    }

    /// The shape of a phi that may be either. Guards do not pass through phis.
    fn join(self, other: Shape) -> Shape {
        match (self.exact(), other.exact()) {
            (Some(a), Some(b)) if a.stride == b.stride => Shape::Linear(Linear {
                zeros: a.zeros.min(b.zeros),
                no_wrap: a.no_wrap && b.no_wrap,
                ..a
            }),
            _ => Shape::Varying,
        }
    }
}

/// Which items are compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// This many neighbours.
    Chunk(u32),
    /// The whole work-group, in which a value is either uniform or varying. If its items drift
    /// apart in loops, no phi is uniform.
    Group { drifts: bool },
}

pub struct Shapes {
    /// Nothing, until the sweep first comes to a value.
    shapes: PerValue<Option<Shape>>,
    pub guards: PerValue<Option<Guard>>,
    scope: Scope,
}

impl std::ops::Index<Value> for Shapes {
    type Output = Shape;

    fn index(&self, value: Value) -> &Shape {
        self.shapes[value].as_ref().unwrap_or(&Shape::Varying)
    }
}

impl Shapes {
    /// Assumes that all branches are uniform, then weakens shapes until they are consistent.
    pub fn of(function: &Function, cfg: &Cfg, scope: Scope) -> Shapes {
        let mut this = Shapes {
            shapes: function.per_value(None),
            guards: function.per_value(None),
            scope,
        };
        for (value, inst) in function.values.iter_enumerated() {
            if inst.args.is_empty() && inst.op.is_pure() {
                this.shapes[value] = Some(this.of_leaf(&inst.op));
            }
        }
        let mut node_of = vec![0; function.blocks.len()];
        cfg.nodes()
            .for_each(|node| node_of[cfg.blocks[node].index()] = node);
        let mut schedule = Schedule::new(cfg, vec![false; cfg.len()]);
        let mut links = 0;
        loop {
            let mut changed = false;
            for node in cfg.nodes() {
                for value in function.contents(cfg.blocks[node]) {
                    let merges = |from: usize| schedule.merges(node_of[from], node);
                    let shape = match function[value].op {
                        Op::Phi(_) => this.of_phi(function, value, merges),
                        _ => Some(this.of_instruction(function, value)),
                    };
                    changed |= std::mem::replace(&mut this.shapes[value], shape) != shape;
                }
            }
            if !changed {
                return this;
            }
            let mut divergent = this.divergent_nodes(function, cfg);
            let is_new = |&node: &usize| divergent[node] && !schedule.divergent[node];
            let Some(first) = cfg.nodes().find(is_new) else {
                continue;
            };
            links += 1;
            for node in cfg.nodes() {
                let is_presumed = links > MOST_LINKS && node > first;
                divergent[node] |= schedule.divergent[node]
                    || is_presumed && cfg.condition(function, node).is_some();
            }
            schedule = Schedule::new(cfg, divergent);
        }
    }

    /// How many neighbours are compared; 1 if it is the whole group.
    pub fn width(&self) -> u32 {
        match self.scope {
            Scope::Chunk(width) => width,
            Scope::Group { .. } => 1,
        }
    }

    /// `value` and the guarded values that it is computed from.
    pub fn guarded_parts(&self, function: &Function, value: Value) -> impl Iterator<Item = Value> {
        let guarded = |value: Value| {
            let operands = function[value].args.iter().copied();
            operands.filter(|&it| self[it].is_guarded()).collect()
        };
        closure([value], guarded).into_iter()
    }

    /// Whether many chunks may fail the guards of `value`, as at the edges of a small image or in
    /// the short strides of a butterfly.
    pub fn often_strays(&self, function: &Function, value: Value) -> bool {
        let is_short = |period: u64| period < LONG_PERIOD * u64::from(self.width());
        let strays = |part: Value| match self.guards[part] {
            None | Some(Guard::NoWrap { .. }) => false,
            Some(Guard::Within(_, Window::Mask(mask))) => is_short(mask as u64),
            Some(Guard::Within(..) | Guard::Unclamped { .. }) => true,
            // A divisor that stays the same is mostly the length of a row, and tuned code knows it.
            Some(Guard::Quotient { .. }) => match function.constant(function[part].args[1]) {
                Some(divisor) => is_short(divisor as u64),
                None => changes(function, function[part].args[1]),
            },
        };
        self[value].is_guarded() && self.guarded_parts(function, value).any(strays)
    }

    pub fn schedule(&self, function: &Function, cfg: &Cfg) -> Schedule {
        Schedule::new(cfg, self.divergent_nodes(function, cfg))
    }

    /// Whether lanes may come to each block by different edges at once. Elsewhere a phi takes all
    /// lanes of one operand, the inactive ones too.
    pub fn blends(&self, function: &Function, cfg: &Cfg) -> IndexVec<Block, bool> {
        let (schedule, mut blends) = (
            self.schedule(function, cfg),
            index_vec![false; function.blocks.len()],
        );
        for node in cfg.nodes() {
            let mut edges = cfg.predecessors[node].iter();
            blends[cfg.blocks[node]] = edges.any(|&from| schedule.merges(from, node));
        }
        blends
    }

    fn divergent_nodes(&self, function: &Function, cfg: &Cfg) -> Vec<bool> {
        let diverges =
            |node| (cfg.condition(function, node)).is_some_and(|c| !self[c].is_uniform());
        cfg.nodes().map(diverges).collect()
    }

    fn of_leaf(&self, op: &Op) -> Shape {
        let counting = |zeros| Linear {
            stride: 1,
            zeros,
            guard_depth: 0,
            no_wrap: true,
        };
        match (op, self.scope) {
            (Op::Int(constant), _) => Shape::uniform(constant.trailing_zeros()),
            (Op::Source(Source::Item | Source::Lane | Source::Private(_)), Scope::Group { .. }) => {
                Shape::Varying
            }
            (Op::Source(Source::Item), Scope::Chunk(width @ 2..)) => {
                Shape::Linear(counting(width.ilog2()))
            }
            (Op::Source(Source::Lane), Scope::Chunk(2..)) => Shape::Linear(counting(64)),
            _ => Shape::uniform(0),
        }
    }

    fn of_phi(
        &self,
        function: &Function,
        phi: Value,
        merges: impl Fn(usize) -> bool,
    ) -> Option<Shape> {
        let drifts = self.scope == Scope::Group { drifts: true };
        if drifts || function.incoming(phi).any(|(from, _)| merges(from.index())) {
            return Some(Shape::Varying);
        }
        let known = function[phi]
            .args
            .iter()
            .filter_map(|&arg| self.shapes[arg]);
        known
            .chain(self.shapes[phi])
            .map(|shape| shape.join(shape))
            .reduce(Shape::join)
    }

    fn of_instruction(&mut self, function: &Function, value: Value) -> Shape {
        let inst = &function[value];
        let is_uniform = |index: usize| self[inst.args[index]].is_uniform();
        let uniform = match (&inst.op, self.scope) {
            (_, Scope::Chunk(1)) | (Op::Pick(_), Scope::Chunk(_)) => true,
            (Op::Tiled(_) | Op::Spread, _) => false,
            (op, Scope::Chunk(width)) if op.is_pure() => {
                let (shape, guard) =
                    linear::rule(function, self, value, width).unwrap_or((Shape::Varying, None));
                self.guards[value] = guard;
                return shape;
            }
            (op, Scope::Group { .. }) if op.is_pure() => (0..inst.args.len()).all(is_uniform),
            // Chunks run at different times, and so may see different values of an atomic.
            (Op::Load(access), Scope::Group { .. }) => access.is_plain() && is_uniform(0),
            (Op::Redirect(_), _) => is_uniform(0) && is_uniform(1),
            (Op::Inside(_), Scope::Group { .. }) => (0..inst.args.len()).all(is_uniform),
            (_, Scope::Group { .. }) => false,
            (Op::Inside(_), _) => true,
            (Op::Watch, _) => is_uniform(0) && is_uniform(4),
            (Op::Load(_), _) => is_uniform(0),
            (Op::SubGroup(Collective::Shuffle), _) => is_uniform(0) || is_uniform(1),
            (Op::SubGroup(Collective::Scan(Scan::Reduce, _)) | Op::Ballot, _) => true,
            _ => false,
        };
        if uniform {
            Shape::uniform(0)
        } else {
            Shape::Varying
        }
    }
}

/// Whether a value is computed from a phi.
fn changes(function: &Function, value: Value) -> bool {
    let operands = |value: Value| match function[value].op.is_pure() {
        true => function[value].args.to_vec(),
        false => Vec::new(),
    };
    (closure([value], operands).into_iter()).any(|it| matches!(function[it].op, Op::Phi(_)))
}
