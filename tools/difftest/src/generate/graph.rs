//! Blocks that jump to each other at random, so that most of their cycles have several entries.

use super::{Generator, Role, Shape, Var};
use crate::kernel::{Arm, Block, Expr, Math, Scalar, Stmt};

impl Generator {
    pub(super) fn graph(&mut self) -> Block {
        let shape = self.pick(&[Shape::Uniform, Shape::Varying, Shape::Varying]);
        let (end, mut block) = (self.rng.usize(3..9), Block::new());
        let initial = self.expr(Scalar::I32.into(), shape, 0);
        let varied = initial.apply(Math::Add, self.cheap_value(Scalar::I32.into(), shape));
        let state = self.bind(varied, shape, Role::Temporary, &mut block);
        let steps = self.parameter(Scalar::I32, &[3, 6, 9, 12]);
        let fuel = self.bind(steps, shape, Role::Counter, &mut block);
        let may_leave_outer = self.context.in_divergent_graph;
        let blocks = (0..end).map(|index| {
            self.nested(shape, |this| {
                this.context.lanes_unknown |= shape == Shape::Varying;
                this.context.in_divergent_graph = shape == Shape::Varying;
                // Nothing jumps to the first block, which chooses among the entries.
                let mut body = Block::new();
                if index > 0 {
                    body = this.graph_work(state);
                }
                let targets = [(); 4].map(|()| this.rng.usize(1..=end));
                let targets = &targets[..this.pick(&[0, 1, 1, 2, 2, 2, 3, 4])];
                // Every cycle has a jump backwards.
                if targets.iter().any(|&target| target <= index) {
                    let levels = (may_leave_outer && this.chance(25)).into();
                    let leave = Stmt::Goto { levels, block: 99 };
                    body.push(fuel.set(fuel.get().apply_number(Math::Sub, 1)));
                    let spent = fuel.get().compare_number(Math::Eq, 0);
                    body.push(Stmt::when(spent, vec![leave]));
                }
                [body, this.jumps(state, targets)].concat()
            })
        });
        block.push(Stmt::Graph(blocks.collect()));
        block.push(self.absorb(state.get().apply(Math::Add, fuel.get())));
        block
    }

    fn graph_work(&mut self, state: Var) -> Block {
        let stirred = match self.chance(30) {
            true => (state.get()).apply(Math::Xor, state.get().apply_number(Math::LShr, 3)),
            false => (state.get().apply_number(Math::Mul, self.pick(&[3, 5, 7])))
                .apply_number(Math::Add, self.rng.i64(1..9)),
        };
        let more = match self.rng.u32(..100) {
            0..4 if self.context.depth < 3 => self.graph(),
            _ if self.statements_left > 0 => self.statement(),
            0..25 => vec![self.absorb(state.get())],
            _ => Block::new(),
        };
        [vec![state.set(stirred)], more].concat()
    }

    /// A switch or a chain of tests. Its last jump is often taken by all who get that far.
    fn jumps(&mut self, state: Var, targets: &[usize]) -> Block {
        let goto = |&block| vec![Stmt::Goto { levels: 0, block }];
        let (tested, default) = match targets.split_last() {
            Some((last, rest)) if self.chance(50) => (rest, goto(last)),
            _ => (targets, Block::new()),
        };
        if tested.len() > 1 && self.chance(50) {
            let arms = (0..).zip(tested).map(|(value, target)| Arm {
                value,
                body: goto(target),
                falls_through: false,
            });
            let selector = state.get().apply_number(Math::LShr, self.rng.i64(0..4));
            return vec![Stmt::Switch {
                selector: selector.apply_number(Math::URem, tested.len() as i64 + 1),
                arms: arms.collect(),
                default,
            }];
        }
        let tests = (tested.iter()).map(|target| Stmt::when(self.graph_test(state), goto(target)));
        tests.chain(default).collect()
    }

    fn graph_test(&mut self, state: Var) -> Expr {
        match self.rng.u32(..100) {
            0..10 => self.condition(Shape::Uniform),
            10..20 => self.condition(state.shape),
            _ => (state.get().apply_number(Math::And, 1 << self.rng.u32(..5)))
                .compare_number(Math::Ne, 0),
        }
    }
}
