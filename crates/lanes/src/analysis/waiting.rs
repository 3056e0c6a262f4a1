//! Finds the loops in which an item may wait for another: locks, and flags that are polled.
//!
//! A loop waits if leaving it can depend on a *poll*, which is a read of what other items write
//! meanwhile. The dependence may pass through values, through branches and through memory. A loop
//! is cleared only by a proof that an item leaves it unaided.

use rustc_hash::FxHashSet;

use super::cfg::{Cfg, Node};
use super::induction::{Induction, Step};
use super::retry;
use super::roots::Roots;
use super::schedule::Schedule;
use crate::ir::{Function, Op, RmwOp, Source, Type, Value};

#[derive(Clone, Default)]
pub struct Waits {
    /// Whether any loop waits, so that a group may need other groups to be running.
    pub any: bool,
    /// The headers of those that have no barrier in each iteration to let the group's other items run.
    pub spins: Vec<Node>,
    /// Whether one of those polls local memory, and so surely waits for its own group.
    pub spins_on_local: bool,
}

impl Waits {
    pub fn of(function: &Function, cfg: &Cfg) -> Waits {
        let mut waits = Waits::default();
        if !function
            .placed()
            .any(|value| observes(&function[value].op) || is_fence(&function[value].op))
        {
            return waits;
        }
        let (induction, roots) = (&Induction::new(function, cfg), &Roots::new(function));
        for header in cfg.headers() {
            let this = Loop {
                function,
                cfg,
                induction,
                roots,
                header,
            };
            let polls = this.polls();
            if polls.is_empty()
                || retry::is_lock_free(function, cfg, induction, header)
                || !this.exit_depends_on(&polls)
            {
                continue;
            }
            waits.any = true;
            let mut barriers = cfg
                .body(header)
                .filter(|&it| cfg.ends_in_barrier(function, it));
            if !barriers.any(|node| cfg.runs_every_iteration(node, header)) {
                waits.spins.push(header);
                waits.spins_on_local |=
                    polls.iter().any(|&poll| this.memory(poll) == Memory::Local);
            }
        }
        waits
    }
}

fn observes(op: &Op) -> bool {
    match op {
        Op::Load(access) => !access.is_plain(),
        _ => matches!(op, Op::AtomicRmw(..) | Op::CompareExchange(..)),
    }
}

fn is_fence(op: &Op) -> bool {
    matches!(op, Op::Fence(_) | Op::CompilerFence)
}

/// What a pointer points into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Memory {
    Private(Value),
    Local,
    Argument(u64),
    /// A program's variable.
    Variable,
    Unknown(Value),
}

struct Loop<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    induction: &'a Induction<'a>,
    roots: &'a Roots,
    header: Node,
}

impl Loop<'_> {
    fn contents(&self, node: Node) -> impl Iterator<Item = Value> {
        self.function.contents(self.cfg.blocks[node])
    }

    fn values(&self) -> impl Iterator<Item = Value> {
        self.cfg
            .body(self.header)
            .flat_map(|node| self.contents(node))
    }

    fn memory(&self, access: Value) -> Memory {
        self.target(self.function[access].args[0])
    }

    fn target(&self, pointer: Value) -> Memory {
        let root = self.roots.of(pointer);
        match self.function[root].op {
            Op::Alloca { .. } | Op::Source(Source::Arguments) => Memory::Private(root),
            Op::Source(Source::Local | Source::Exchange(_)) => Memory::Local,
            Op::Source(Source::Argument(offset)) => Memory::Argument(offset),
            Op::Literal(_) => Memory::Variable,
            _ => Memory::Unknown(root),
        }
    }

    fn polls(&self) -> Vec<Value> {
        let has_fence = self
            .values()
            .any(|value| is_fence(&self.function[value].op));
        let is_poll = |&value: &Value| {
            let inst = &self.function[value];
            // A fence keeps a plain load in its loop, and programs for GPUs rely on that.
            let is_reread = || {
                matches!(inst.op, Op::Load(_))
                    && !self.induction.is_inside(inst.args[0], self.header)
            };
            (observes(&inst.op) || has_fence && is_reread())
                && !matches!(self.memory(value), Memory::Private(_))
                && !self.moves_on(value)
                && !self.hands_out_work(value)
        };
        self.values().filter(is_poll).collect()
    }

    /// Whether each iteration reads a new place.
    fn moves_on(&self, read: Value) -> bool {
        let node = self.induction.node(read);
        node.is_some_and(|node| self.cfg.header[node] == Some(self.header))
            && matches!(self.induction.address_step(read), Some(Step::Constant(step)) if step != 0)
    }

    /// Whether it steps a counter that nothing in or after the loop sets back.
    fn hands_out_work(&self, update: Value) -> bool {
        let step = |value: Value| match self.function[value].op {
            Op::AtomicRmw(how @ (RmwOp::Add | RmwOp::Sub), _) => {
                Some((how, self.function[value].args[1]))
            }
            _ => None,
        };
        let Some((_, amount)) = step(update) else {
            return false;
        };
        let sets_back = |write: Value| {
            let inst = &self.function[write];
            let is_plain = match inst.op {
                Op::Store(access) => access.is_plain(),
                Op::AtomicRmw(..) | Op::CompareExchange(..) if step(write) != step(update) => false,
                _ => return false,
            };
            match [update, write].map(|access| self.memory(access)) {
                [_, Memory::Private(_)] => false,
                [Memory::Local, Memory::Local] if is_plain => {
                    inst.args[0] == self.function[update].args[0]
                }
                [Memory::Unknown(_), _] | [_, Memory::Unknown(_)] => true,
                [counter, other] => counter == other,
            }
        };
        let outermost = self.cfg.loops(self.header).last().unwrap_or(self.header);
        let mut later = (outermost..self.cfg.len()).flat_map(|node| self.contents(node));
        self.function.constant(amount) != Some(0)
            && !self.induction.is_inside(amount, self.header)
            && !later.any(sets_back)
    }

    /// The memory that an instruction may read, and that which it may write.
    fn touches(&self, value: Value) -> [Vec<Memory>; 2] {
        let inst = &self.function[value];
        let pointers = inst
            .args
            .iter()
            .filter(|&&arg| self.function[arg].ty == Type::Ptr);
        match inst.op {
            Op::Load(_) => [vec![self.memory(value)], vec![]],
            Op::Call(_) => [(); 2].map(|()| pointers.clone().map(|&p| self.target(p)).collect()),
            ref op if op.accesses_memory() => [vec![], vec![self.memory(value)]],
            _ => [vec![], vec![]],
        }
    }

    /// Divergence analysis, in which the polls are what differs.
    fn exit_depends_on(&self, polls: &[Value]) -> bool {
        let (function, cfg) = (self.function, self.cfg);
        let mut depends = function.per_value(false);
        polls.iter().for_each(|&poll| depends[poll] = true);
        let mut memory = FxHashSet::default();
        loop {
            let is_dependent = |node| cfg.condition(function, node).is_some_and(|c| depends[c]);
            let differs = |node| cfg.is_in(node, self.header) && is_dependent(node);
            let schedule = Schedule::new(cfg, cfg.nodes().map(differs).collect());
            let mut has_changed = false;
            for node in cfg.body(self.header) {
                let is_controlled = schedule.next(node, &[]).is_some();
                if cfg.leaves(node, self.header) && (is_controlled || schedule.divergent[node]) {
                    return true;
                }
                let merges = cfg.predecessors[node]
                    .iter()
                    .any(|&from| schedule.merges(from, node));
                for value in self.contents(node) {
                    let [read, written] = self.touches(value);
                    let inst = &function[value];
                    let is_dependent = depends[value]
                        || merges && matches!(inst.op, Op::Phi(_))
                        || inst.args.iter().any(|&arg| depends[arg])
                        || read.iter().any(|place| memory.contains(place));
                    has_changed |=
                        std::mem::replace(&mut depends[value], is_dependent) != is_dependent;
                    for place in written
                        .into_iter()
                        .filter(|_| is_dependent || is_controlled)
                    {
                        has_changed |= memory.insert(place);
                    }
                }
            }
            if !has_changed {
                return false;
            }
        }
    }
}
