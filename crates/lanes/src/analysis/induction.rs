//! How values change from one iteration of a loop to the next.

use super::cfg::{Cfg, Node};
use super::roots::Roots;
use crate::ir::{Binary, Cast, Function, Op, PerValue, Source, Value};

const DEEPEST: u32 = 12;
const LARGEST_SLICE: usize = 500;
const FEWEST_HANDED: usize = 3;
const LARGEST_ROTATING: usize = 64;
/// The iterations from which vectors along a loop repay the tests that lead to them.
const FEWEST_VECTORISED: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// 0 for a value that the loop does not change.
    Constant(i64),
    /// The same in every iteration, but known only at run time.
    Steady,
}

pub struct Induction<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    nodes: PerValue<Option<Node>>,
}

impl<'a> Induction<'a> {
    pub fn new(function: &'a Function, cfg: &'a Cfg) -> Self {
        let mut nodes = function.per_value(None);
        for node in cfg.nodes() {
            function
                .contents(cfg.blocks[node])
                .for_each(|value| nodes[value] = Some(node));
        }
        Induction {
            function,
            cfg,
            nodes,
        }
    }

    pub fn node(&self, value: Value) -> Option<Node> {
        self.nodes[value]
    }

    pub fn is_inside(&self, value: Value, header: Node) -> bool {
        self.nodes[value].is_some_and(|node| self.cfg.is_in(node, header))
    }

    /// The step of an access's address in the innermost loop around it. Wrapping is ignored.
    pub fn address_step(&self, access: Value) -> Option<Step> {
        self.step(
            self.function[access].args[0],
            self.innermost(access)?,
            DEEPEST,
        )
    }

    pub fn innermost(&self, value: Value) -> Option<Node> {
        self.cfg.header[self.nodes[value]?]
    }

    pub fn is_in_every_iteration(&self, value: Value) -> bool {
        let place = self.nodes[value].zip(self.innermost(value));
        place.is_some_and(|(node, header)| self.cfg.runs_every_iteration(node, header))
    }

    /// A test of a counter against a bound that ends the loop, and its answer while the loop goes on.
    /// It can be made anywhere in the loop, since all that it needs from there are the counters.
    pub fn bound(&self, header: Node) -> Option<(Value, bool)> {
        let (function, cfg) = (self.function, self.cfg);
        let is_own = |&node: &Node| cfg.header[node] == Some(header);
        let mut exits = cfg
            .body(header)
            .filter(is_own)
            .filter(|&node| cfg.leaves(node, header));
        exits.find_map(|node| {
            let test = cfg.condition(function, node)?;
            let has_step = |&side: &Value| self.step(side, header, DEEPEST).is_some();
            let is_bound = matches!(function[test].op, Op::Compare(it) if !it.is_equality())
                && function[test].args.iter().all(has_step)
                && self.is_inside(test, header)
                && !(self.slice(test, header)).any(|part| self.is_fixed(part, header));
            is_bound.then(|| (test, cfg.is_in(cfg.successors[node][0], header)))
        })
    }

    /// Whether a loop further out makes the access read the same addresses again.
    pub fn is_repeated(&self, access: Value) -> bool {
        let outer = self.nodes[access]
            .into_iter()
            .flat_map(|node| self.cfg.loops(node).skip(1));
        let mut steps =
            outer.map(|header| self.step(self.function[access].args[0], header, DEEPEST));
        steps.any(|step| step == Some(Step::Constant(0)))
    }

    fn step(&self, value: Value, header: Node, depth: u32) -> Option<Step> {
        let inst = &self.function[value];
        if !self.is_inside(value, header) {
            return Some(Step::Constant(0));
        }
        let step = |index: usize| self.step(inst.args[index], header, depth.checked_sub(1)?);
        let constant = |index: usize| self.function.constant(inst.args[index]);
        let scaled = |step: Step, factor: Option<i64>| match (step, factor) {
            (Step::Constant(0), _) => step,
            (Step::Constant(step), Some(factor)) => Step::Constant(step.wrapping_mul(factor)),
            _ => Step::Steady,
        };
        let sum = |factor: i64| match (step(0)?, scaled(step(1)?, Some(factor))) {
            (Step::Constant(a), Step::Constant(b)) => Some(Step::Constant(a.wrapping_add(b))),
            _ => Some(Step::Steady),
        };
        match inst.op {
            Op::Phi(_) if self.nodes[value] == Some(header) => {
                let amount = self.function.constant(self.increment(value, header)?);
                Some(amount.map_or(Step::Steady, Step::Constant))
            }
            // The counter of an inner loop moves as its start does.
            Op::Phi(_) => {
                let inner = self.nodes[value].filter(|&node| self.cfg.is_header(node))?;
                step(
                    inst.args
                        .iter()
                        .position(|&arg| !self.is_inside(arg, inner))?,
                )
            }
            Op::Cast(Cast::SExt | Cast::ZExt | Cast::Trunc) => step(0),
            Op::PtrAdd | Op::Binary(Binary::Add, _) => sum(1),
            Op::Binary(Binary::Sub, _) => sum(-1),
            Op::Indexed(indexed) => sum(indexed.scale),
            Op::Binary(Binary::Shl, _) => {
                Some(scaled(step(0)?, 1i64.checked_shl(constant(1)? as u32)))
            }
            Op::Binary(Binary::Mul, _) => match (step(0)?, step(1)?) {
                (step, Step::Constant(0)) => Some(scaled(step, constant(1))),
                (Step::Constant(0), step) => Some(scaled(step, constant(0))),
                _ => None,
            },
            // The rows of a tile mostly move together.
            Op::Tiled(_) => step(0),
            ref op => {
                let is_fixed = |index| step(index) == Some(Step::Constant(0));
                (op.is_pure() && !op.is_slow() && (0..inst.args.len()).all(is_fixed))
                    .then_some(Step::Constant(0))
            }
        }
    }

    /// Whether it is the same in every iteration.
    pub fn is_fixed(&self, value: Value, header: Node) -> bool {
        self.step(value, header, DEEPEST) == Some(Step::Constant(0))
    }

    /// What each iteration adds to a phi of the header, if that is always the same.
    pub fn increment(&self, phi: Value, header: Node) -> Option<Value> {
        let next = self.function[phi]
            .args
            .iter()
            .find(|&&arg| self.is_inside(arg, header))?;
        let next = &self.function[*next];
        let (Op::PtrAdd | Op::Binary(Binary::Add, _), &[a, b]) = (&next.op, &next.args[..]) else {
            return None;
        };
        let (_, amount) = [(a, b), (b, a)].into_iter().find(|&(own, _)| own == phi)?;
        (!self.is_inside(amount, header)).then_some(amount)
    }

    /// Whether a small innermost loop hands values down a chain of variables, as hashes and sliding
    /// windows do. Each hand-over is a copy, unless the loop is unrolled.
    pub fn rotates(&self, header: Node) -> bool {
        let (function, cfg) = (self.function, self.cfg);
        let phis = &function.blocks[cfg.blocks[header]].phis;
        let is_handed = |&&phi: &&Value| {
            function[phi]
                .args
                .iter()
                .any(|arg| *arg != phi && phis.contains(arg))
        };
        let nodes = || cfg.body(header);
        let size = || nodes().map(|node| function.blocks[cfg.blocks[node]].body.len());
        cfg.is_header(header)
            && phis.iter().filter(is_handed).count() >= FEWEST_HANDED
            && nodes().all(|node| cfg.header[node] == Some(header))
            && size().sum::<usize>() <= LARGEST_ROTATING
    }

    /// Whether each iteration steps through private memory, of which there is too little for many.
    pub fn is_short(&self, header: Node, roots: &Roots, private_bytes: u64) -> bool {
        let (function, cfg) = (self.function, self.cfg);
        let ends_soon = |&access: &Value| {
            let inst = &function[access];
            let root = || &function[roots.of(inst.args[0])].op;
            let is_long = |step: i64| step.unsigned_abs() > private_bytes / FEWEST_VECTORISED;
            inst.op.accesses_memory()
                && matches!(root(), Op::Source(Source::Private(_)))
                && matches!(self.address_step(access), Some(Step::Constant(step)) if is_long(step))
        };
        cfg.block(function, header).body.iter().any(ends_soon)
    }

    /// Whether a load's address depends on what it loaded in an earlier iteration, as in a search.
    pub fn chases(&self, load: Value) -> bool {
        let Some(header) = self.nodes[load].and_then(|node| self.cfg.header[node]) else {
            return false;
        };
        self.slice(self.function[load].args[0], header)
            .any(|value| value == load)
    }

    /// `value` and what it is computed from, as far as they are in the loop.
    pub fn slice(&self, value: Value, header: Node) -> impl Iterator<Item = Value> + '_ {
        let (mut work, mut seen) = (vec![value], rustc_hash::FxHashSet::default());
        let next = move || {
            let is_new = |&value: &Value| self.is_inside(value, header) && seen.insert(value);
            let value = std::iter::from_fn(|| work.pop()).find(is_new)?;
            work.extend(&self.function[value].args);
            Some(value)
        };
        std::iter::from_fn(next).take(LARGEST_SLICE)
    }
}
