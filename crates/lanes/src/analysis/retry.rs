//! Proves that a compare-and-swap loop only retries, and so waits for nobody.
//!
//! It does if a failed swap is tried again with what memory holds, and a swap that succeeds ends
//! the loop. Then it goes round only when another item has got through.

use rustc_hash::{FxHashMap, FxHashSet};
use ursa_ir::graph::closure;

use super::cfg::{Cfg, Node};
use super::induction::Induction;
use crate::ir::{Binary, Cast, FloatOp, Function, Op, PerValue, Predicate, Type, Value};

/// In instructions.
const LONGEST_UPDATE: usize = 100;

pub fn is_lock_free(function: &Function, cfg: &Cfg, induction: &Induction, header: Node) -> bool {
    let is_own =
        |&node: &Node| cfg.header[node] == Some(header) && cfg.runs_every_iteration(node, header);
    let values = cfg
        .body(header)
        .filter(is_own)
        .flat_map(|node| function.contents(cfg.blocks[node]));
    let mut swaps = values.filter(|&value| matches!(function[value].op, Op::CompareExchange(..)));
    let is_inside = |value| induction.is_inside(value, header);
    swaps.any(|swap| {
        let run = |outcome| Iteration::run(function, cfg, header, swap, outcome);
        let is_fixed =
            |index: usize| !is_inside(without_casts(function, function[swap].args[index]));
        let settles = || is_fixed(0) && is_fixed(2) && !run(Outcome::Settled).repeats;
        run(Outcome::Failed).is_followed_afresh(cfg, header, is_inside, is_fixed(0))
            && (!run(Outcome::Succeeded).repeats || settles())
    })
}

/// A loop of one block that does nothing but retry a swap, at one address, and hands on no value.
pub struct Update {
    pub swap: Value,
    /// What it takes from before the loop, and then its phis.
    pub inputs: Vec<Value>,
    /// Each phi, with its value in the next iteration.
    pub carried: Vec<(Value, Value)>,
    /// Its instructions, but for those that make addresses. Any load is of the swap's address.
    pub steps: Vec<Value>,
    pub condition: Value,
    pub repeats_if: bool,
}

impl Update {
    pub fn around(
        function: &Function,
        cfg: &Cfg,
        uses: &PerValue<u32>,
        swap: Value,
    ) -> Option<Self> {
        let header = (cfg.headers()).find(|&it| cfg.block(function, it).body.contains(&swap))?;
        let (block, condition) = (
            cfg.block(function, header),
            cfg.condition(function, header)?,
        );
        let latch = cfg.latches(header).next()?;
        let is_short = cfg.body(header).count() == 2 && block.body.len() <= LONGEST_UPDATE;
        if !is_short || function.contents(cfg.blocks[latch]).next().is_some() {
            return None;
        }
        let contents = || function.contents(cfg.blocks[header]);
        let is_inside = |value| contents().any(|it| it == value);
        let operands = |value: Value| match is_inside(value) {
            true => function[value].args.to_vec(),
            false => Vec::new(),
        };
        let (ty, address) = (function[swap].ty, function[swap].args[0]);
        let is_harmless = |&value: &Value| match &function[value] {
            inst if matches!(inst.op, Op::Load(_)) => {
                inst.args[0] == address && inst.ty.bits() == ty.bits() && inst.ty != Type::Ptr
            }
            // With a NaN, the loop would not be left although its swap has succeeded.
            inst if matches!(inst.op, Op::Float(FloatOp::Compare, _)) => {
                !closure([value], operands).contains(&swap)
            }
            inst => value == swap || inst.op.is_pure(),
        };
        let is_kept_inside = |value: Value| {
            let inside = contents()
                .flat_map(|it| &function[it].args)
                .chain([&condition]);
            inside.filter(|&&it| it == value).count() == uses[value] as usize
        };
        let varies = |&value: &Value| is_inside(value) && !function[value].op.is_pure();
        let run = |outcome| Iteration::run(function, cfg, header, swap, outcome);
        let is_update = ty != Type::Ptr
            && block.body.iter().all(is_harmless)
            && contents().all(is_kept_inside)
            && !closure([address], operands).iter().any(varies)
            && run(Outcome::Failed).is_followed_afresh(cfg, header, is_inside, true)
            && !run(Outcome::Succeeded).repeats;
        if !is_update {
            return None;
        }
        let next = |&phi: &Value| {
            let edge = function.incoming(phi).find(|it| it.0 == cfg.blocks[latch]);
            Some((phi, edge?.1))
        };
        let carried = Vec::from_iter(block.phis.iter().filter_map(next));
        let roots = carried.iter().map(|it| it.1).chain([swap, condition]);
        let needed = closure(roots, |value| match &function[value].op {
            Op::Phi(_) => Vec::new(),
            op => Vec::from_iter(
                operands(value)
                    .into_iter()
                    .skip(op.accesses_memory().into()),
            ),
        });
        let mut inputs = Vec::from_iter(needed.iter().copied().filter(|&it| !is_inside(it)));
        inputs.sort();
        inputs.extend(&block.phis);
        Some(Update {
            swap,
            inputs,
            carried,
            steps: Vec::from_iter(block.body.iter().copied().filter(|it| needed.contains(it))),
            condition,
            repeats_if: cfg.successors[header][0] == latch,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Succeeded,
    Failed,
    /// An earlier swap has succeeded, so memory holds the new value. A maximum ends like this.
    Settled,
}

fn without_casts(function: &Function, mut value: Value) -> Value {
    while let Op::Freeze | Op::Cast(Cast::BitCast | Cast::PtrToInt | Cast::IntToPtr) =
        function[value].op
    {
        value = function[value].args[0];
    }
    value
}

/// What is known in one iteration, given the outcome of its swap.
struct Iteration<'a> {
    function: &'a Function,
    swap: Value,
    outcome: Outcome,
    /// Values that have the bits of an earlier one.
    copies: FxHashMap<Value, Value>,
    truths: FxHashMap<Value, bool>,
    repeats: bool,
}

impl<'a> Iteration<'a> {
    fn run(function: &'a Function, cfg: &Cfg, header: Node, swap: Value, outcome: Outcome) -> Self {
        let mut this = Iteration {
            function,
            swap,
            outcome,
            copies: FxHashMap::default(),
            truths: FxHashMap::default(),
            repeats: false,
        };
        let mut edges = FxHashSet::default();
        for node in cfg.body(header) {
            let block = cfg.blocks[node];
            let is_taken = |from| edges.contains(&(from, block));
            let mut predecessors = cfg.predecessors[node].iter().map(|&from| cfg.blocks[from]);
            if node != header && !predecessors.any(is_taken) {
                continue;
            }
            let data = &function.blocks[block];
            for &phi in data.phis.iter().filter(|_| !cfg.is_header(node)) {
                let operands = function.incoming(phi).filter(|&(from, _)| is_taken(from));
                this.join(phi, &operands.map(|(_, value)| value).collect::<Vec<_>>());
            }
            data.body.iter().for_each(|&value| this.evaluate(value));
            let answer = cfg.condition(function, node).and_then(|c| this.truth(c));
            for (index, &next) in cfg.successors[node].iter().enumerate() {
                if answer.is_none_or(|answer| answer == (index == 0)) {
                    this.repeats |= next == header;
                    edges.insert((block, cfg.blocks[next]));
                }
            }
        }
        this
    }

    /// Whether, after a swap that has failed, the next one expects what memory was seen to hold.
    fn is_followed_afresh(
        &self,
        cfg: &Cfg,
        header: Node,
        is_inside: impl Fn(Value) -> bool,
        keeps_address: bool,
    ) -> bool {
        let is_read = |value: Value| is_inside(value) && self.reads_the_place(value);
        let expected = self.resolve(self.function[self.swap].args[1]);
        let mut carried = (self.function.incoming(expected))
            .filter(|&(from, _)| cfg.latches(header).any(|l| cfg.blocks[l] == from));
        is_read(expected) || keeps_address && carried.any(|(_, next)| is_read(self.resolve(next)))
    }

    fn resolve(&self, value: Value) -> Value {
        let value = without_casts(self.function, value);
        self.copies.get(&value).copied().unwrap_or(value)
    }

    fn truth(&self, value: Value) -> Option<bool> {
        let value = self.resolve(value);
        let constant = self.function.constant(value).map(|constant| constant != 0);
        constant.or_else(|| self.truths.get(&value).copied())
    }

    fn reads_the_place(&self, value: Value) -> bool {
        let inst = &self.function[value];
        value == self.swap
            || matches!(inst.op, Op::Load(_)) && inst.args[0] == self.function[self.swap].args[0]
    }

    /// `value` is one of `operands`.
    fn join(&mut self, value: Value, operands: &[Value]) {
        let (first, truth) = (self.resolve(operands[0]), self.truth(operands[0]));
        if operands.iter().all(|&other| self.resolve(other) == first) {
            self.copies.insert(value, first);
        } else if operands.iter().all(|&other| self.truth(other) == truth) {
            self.truths.extend(truth.map(|truth| (value, truth)));
        }
    }

    fn evaluate(&mut self, value: Value) {
        let (inst, swap) = (&self.function[value], &self.function[self.swap]);
        let truth = |index: usize| self.truth(inst.args[index]);
        let known = match &inst.op {
            _ if self.outcome == Outcome::Settled && self.reads_the_place(value) => {
                return self.join(value, &swap.args[2..]);
            }
            _ if self.outcome == Outcome::Succeeded && value == self.swap => {
                return self.join(value, &swap.args[1..2]);
            }
            Op::Select => {
                let arms = truth(0).map_or(1..3, |yes| if yes { 1..2 } else { 2..3 });
                return self.join(value, &inst.args[arms]);
            }
            Op::Compare(predicate) => {
                let holds = predicate.changes_at_bound() != predicate.is_less();
                match predicate {
                    Predicate::Eq | Predicate::Ne => {
                        self.compare(value, *predicate == Predicate::Eq, true)
                    }
                    _ => self.compare(value, holds, false),
                }
            }
            // As if no value were NaN, with which such a loop never ends, however it is run.
            Op::Float(FloatOp::Compare, modifiers) => match &modifiers[modifiers.len() - 2..] {
                ending @ ("eq" | "ne") => self.compare(value, ending == "eq", true),
                ending @ ("lt" | "le" | "gt" | "ge") => {
                    self.compare(value, ending.ends_with('e'), false)
                }
                _ => None,
            },
            Op::Binary(binary, _) if inst.ty == Type::BOOL => match (binary, truth(0), truth(1)) {
                (Binary::Xor, Some(a), Some(b)) => Some(a != b),
                (Binary::And, Some(false), _) | (Binary::And, _, Some(false)) => Some(false),
                (Binary::Or, Some(true), _) | (Binary::Or, _, Some(true)) => Some(true),
                (Binary::And | Binary::Or, Some(both), Some(_)) => Some(both),
                _ => None,
            },
            _ => None,
        };
        self.truths.extend(known.map(|known| (value, known)));
    }

    /// The answer of a comparison that gives `if_equal` for equal operands.
    fn compare(&self, comparison: Value, if_equal: bool, is_equality: bool) -> Option<bool> {
        let [left, right] = [0, 1].map(|index| self.resolve(self.function[comparison].args[index]));
        let expected = self.resolve(self.function[self.swap].args[1]);
        let is_the_test = [[left, right], [right, left]].contains(&[self.swap, expected]);
        match left == right {
            true => Some(if_equal),
            false => {
                (self.outcome == Outcome::Failed && is_equality && is_the_test).then_some(!if_equal)
            }
        }
    }
}
