//! Branches, loops and calls.

use super::{Context, Generator, Role, Shape, Var};
use crate::kernel::{Arm, Block, Expr, Function, Id, Math, Scalar, Space, Stmt};

impl Generator {
    pub(super) fn branch(&mut self) -> Block {
        match self.rng.u32(..100) {
            0..8 => return self.guarded_division(),
            8..20 => return self.jump(),
            _ => {}
        }
        let shape = self.some_shape();
        // Now and then a barrier sits under a condition that only looks divergent.
        let looks = if self.chance(4) {
            Shape::Varying
        } else {
            shape
        };
        let condition = self.condition(looks);
        let then = self.nested(shape, Self::statements);
        let otherwise = if self.chance(35) {
            self.nested(shape, Self::statements)
        } else {
            Block::new()
        };
        vec![Stmt::If {
            condition,
            then,
            otherwise,
        }]
    }

    /// The lanes that skip the division hold a divisor that would trap.
    fn guarded_division(&mut self) -> Block {
        let (ty, shape, mut block) = (self.index_type(), self.some_shape(), Block::new());
        let divisor = self
            .computed_below(5, shape)
            .convert(ty, false)
            .apply_number(Math::Sub, 1);
        let divisor = self.temporary(divisor, &mut block);
        let dividend = match self.chance(30) {
            true => self.parameter(ty, &[-1 << (ty.bits() - 1)]),
            false => self.expr(ty.into(), Shape::Varying, 0),
        };
        let safe = Expr::number(ty, 0).compare(Math::SLt, divisor.clone());
        let math = self.pick(&[Math::SDiv, Math::SRem, Math::UDiv, Math::URem]);
        block.push(Stmt::when(
            safe,
            vec![self.absorb(dividend.apply(math, divisor))],
        ));
        block
    }

    /// A conditional break, continue, return or abort.
    fn jump(&mut self) -> Block {
        if self.chance(6) {
            let id = self.item();
            let never = id.compare(Math::Eq, self.arg(Scalar::I64, |_, _| u64::MAX));
            return vec![Stmt::when(
                never,
                vec![Stmt::Abort {
                    endless: self.chance(50),
                }],
            )];
        }
        let loops = self.context.loops.clone();
        let levels = if self.chance(65) {
            0
        } else {
            self.rng.usize(..=loops.len())
        };
        let target_diverges = match loops.iter().rev().nth(levels) {
            Some(&diverges) => diverges && !self.uses_sub_groups,
            None => !self.uses_groups || self.context.depth == 0,
        };
        if self.context.diverged && !target_diverges {
            return self.assignment();
        }
        let shape = if target_diverges {
            self.some_shape()
        } else {
            Shape::Uniform
        };
        // Most work-items should stay, or the rest of the kernel would go untested.
        let condition = match self.chance(50) {
            true => self.computed_below(4, shape).compare_number(Math::Eq, 1),
            false => self.condition(shape),
        };
        let mut then = if self.chance(50) {
            self.nested(shape, Self::assignment)
        } else {
            Block::new()
        };
        if levels < loops.len() {
            then.push(if self.chance(55) {
                Stmt::Break(levels)
            } else {
                Stmt::Continue(levels)
            });
        } else {
            if self.context.function == 0 {
                let var = self.accumulator(Shape::Varying);
                then.push(self.output(var.get()));
            }
            then.push(Stmt::Return);
            self.context.diverged |= shape == Shape::Varying;
        }
        vec![Stmt::when(condition, then)]
    }

    pub(super) fn switch(&mut self) -> Block {
        let (shape, ty) = (self.some_shape(), self.index_type());
        let selector = self
            .computed_below(6, shape)
            .convert(ty, false)
            .apply_number(Math::Sub, 1);
        let body = |this: &mut Self| this.nested(shape, |this| this.tangled_statements(shape));
        let mut values = [-1, 0, 1, 2, 3, 4, 100];
        self.rng.shuffle(&mut values);
        let arms = values[..self.rng.usize(1..5)].iter().map(|&value| Arm {
            value: ty.wrap(value as u64),
            body: if self.chance(85) {
                body(self)
            } else {
                Block::new()
            },
            falls_through: self.chance(30),
        });
        let arms = arms.collect();
        vec![Stmt::Switch {
            selector,
            arms,
            default: if self.chance(60) {
                body(self)
            } else {
                Block::new()
            },
        }]
    }

    /// Statements that can be reached along several paths.
    fn tangled_statements(&mut self, shape: Shape) -> Block {
        self.context.lanes_unknown |= shape == Shape::Varying;
        self.statements()
    }

    /// A count of iterations, and a counter from 0.
    pub(super) fn counter(&mut self, shape: Shape, block: &mut Block) -> (Expr, Var) {
        let count = match shape {
            Shape::Uniform if self.chance(75) => {
                self.parameter(Scalar::I32, &[0, 1, 2, 3, 3, 4, 5])
            }
            _ => self.computed_below(5, shape),
        };
        let count = self.bind(count, shape, Role::Temporary, block).get();
        (
            count,
            self.bind(Expr::number(Scalar::I32, 0), shape, Role::Counter, block),
        )
    }

    pub(super) fn increment(&mut self, counter: Var) -> Stmt {
        counter.set(
            counter
                .get()
                .apply_number(self.pick(&[Math::Add, Math::AddNsw]), 1),
        )
    }

    pub(super) fn loop_body(
        &mut self,
        shape: Shape,
        build: impl FnOnce(&mut Self) -> Block,
    ) -> Block {
        self.nested(shape, |this| {
            this.context.loops.push(this.context.diverged);
            let mut body = Block::new();
            if this.chance(20) {
                body.extend(this.jump());
            }
            body.extend(build(this));
            if this.chance(25) {
                body.extend(this.jump());
                body.extend(this.assignment());
            }
            body
        })
    }

    pub(super) fn counted_loop(&mut self) -> Block {
        let (shape, mut block) = (self.some_shape(), Block::new());
        // A loop with a uniform count still diverges if it has a varying exit.
        let count_shape = if self.chance(30) {
            Shape::Uniform
        } else {
            shape
        };
        let (count, counter) = self.counter(count_shape, &mut block);
        let mut condition = counter
            .get()
            .compare(self.pick(&[Math::SLt, Math::ULt, Math::Ne]), count);
        if self.chance(15) {
            condition = condition.apply(Math::Both, self.condition(shape));
        }
        let body = self.loop_body(shape, Self::statements);
        block.push(Stmt::Loop {
            condition,
            body,
            step: vec![self.increment(counter)],
        });
        self.after_loop(counter, shape, &mut block);
        block
    }

    /// Each work-item keeps the count at which it left, however uniform that was inside the loop.
    fn after_loop(&mut self, counter: Var, shape: Shape, block: &mut Block) {
        if let Some(var) = self
            .context
            .vars
            .iter_mut()
            .find(|var| var.index == counter.index)
        {
            var.shape = shape;
        }
        if self.chance(30) {
            block.push(self.absorb(counter.get()));
        }
    }

    /// A loop that hands values down a chain of variables, as a hash does.
    pub(super) fn rotating_loop(&mut self) -> Block {
        let (shape, ty, mut block) = (self.some_shape(), self.index_type(), Block::new());
        let link = |_| {
            let initial = self.cheap_value(ty.into(), Shape::Varying);
            self.bind(initial, Shape::Varying, Role::Temporary, &mut block)
        };
        let chain: Vec<_> = (0..4).map(link).collect();
        let (count, counter) = self.counter(shape, &mut block);
        let count = count.apply_number(Math::Mul, self.pick(&[1, 3, 8]));
        let body = self.loop_body(shape, |this| {
            let (mut body, newest) = (Block::new(), chain[0].get().apply_number(Math::Mul, 5));
            let newest = this.temporary(newest.apply(Math::Xor, chain[3].get()), &mut body);
            body.extend(
                chain
                    .windows(2)
                    .rev()
                    .map(|pair| pair[1].set(pair[0].get())),
            );
            body.push(chain[0].set(newest));
            body
        });
        block.push(Stmt::Loop {
            condition: counter.get().compare(Math::SLt, count),
            body,
            step: vec![self.increment(counter)],
        });
        self.after_loop(counter, shape, &mut block);
        block.extend(chain.iter().map(|link| self.absorb(link.get())));
        block
    }

    pub(super) fn two_entry_loop(&mut self) -> Block {
        let (shape, mut block) = (self.some_shape(), Block::new());
        let skip = self.condition(shape);
        let (count, counter) = self.counter(shape, &mut block);
        let [first, mut second] =
            [(); 2].map(|()| self.nested(shape, |this| this.tangled_statements(shape)));
        second.push(self.increment(counter));
        block.push(Stmt::TwoEntryLoop {
            skip,
            first,
            second,
            again: counter.get().compare(Math::SLt, count),
        });
        self.after_loop(counter, shape, &mut block);
        block
    }

    pub(super) fn grid_stride_loop(&mut self) -> Block {
        let (ty, mut block) = (self.pick(&[Scalar::I32, Scalar::I64]), Block::new());
        let plain = self.kernel.dimensions == 1
            && self
                .launches
                .iter()
                .all(|launch| launch.offset[0] < 1 << 20);
        let start = Expr::from(if plain {
            Id::Global(0)
        } else {
            Id::GlobalLinear
        })
        .convert(ty, false);
        let index = self.bind(start, Shape::Varying, Role::Temporary, &mut block);
        let end = self.arg(ty, |rng, launch| {
            rng.u64(..4 * launch.items()) + if plain { launch.offset[0] } else { 0 }
        });
        let (less, add, signed) = self.pick(&[
            (Math::SLt, Math::AddNsw, true),
            (Math::ULt, Math::Add, false),
        ]);
        let body = self.loop_body(Shape::Varying, |this| {
            this.context.stride_index = Some(index.get().convert(Scalar::I64, signed));
            this.affine_access()
        });
        let stride = self.volume(Id::GlobalSize).convert(ty, false);
        let step = vec![index.set(index.get().apply(add, stride))];
        block.push(Stmt::Loop {
            condition: index.get().compare(less, end),
            body,
            step,
        });
        block
    }

    pub(super) fn call(&mut self) -> Block {
        let target = self.accumulator(Shape::Varying);
        let slot = self.context.slots.last().cloned();
        let recursive = self.chance(20);
        let depth_shape = self.some_shape();
        let mut args = vec![target.get(), self.below(4, depth_shape)];
        if let Some(slot) = &slot {
            let generic = slot.pointer.space() == Space::Private || self.chance(30);
            args.push(if generic {
                slot.pointer.clone().generic()
            } else {
                slot.pointer.clone()
            });
        }

        let function = self.kernel.functions.len();
        let never_inline = self.chance(60);
        self.kernel.functions.push(Function {
            parameters: args.len(),
            never_inline,
            ..Function::default()
        });
        let inside = Context {
            function,
            depth: self.context.depth + 1,
            diverged: self.context.diverged || (recursive && depth_shape == Shape::Varying),
            lanes_unknown: self.context.lanes_unknown || recursive,
            ..Context::default()
        };
        let outside = std::mem::replace(&mut self.context, inside);
        let roles = [
            (Shape::Varying, Role::Accumulator),
            (depth_shape, Role::Counter),
            (Shape::Varying, Role::Temporary),
        ];
        let parameters: Vec<Var> = args
            .iter()
            .zip(roles)
            .map(|(arg, (shape, role))| self.new_var(arg.ty, shape, role))
            .collect();
        self.context
            .slots
            .extend(slot.map(|slot| slot.at(parameters[2].get())));
        self.kernel.functions[function].body = self.helper_body(&parameters, recursive);
        self.context = outside;
        vec![
            Stmt::Call {
                var: target.index,
                function,
                args
            };
            if self.chance(20) { 2 } else { 1 }
        ]
    }

    fn helper_body(&mut self, parameters: &[Var], recursive: bool) -> Block {
        let mut body = self.statements();
        if recursive {
            let mut args: Vec<Expr> = parameters.iter().map(|var| var.get()).collect();
            args[1] = parameters[1].get().apply_number(Math::Sub, 1);
            let call = Stmt::Call {
                var: 0,
                function: self.context.function,
                args,
            };
            body.push(Stmt::when(
                parameters[1].get().compare_number(Math::Ne, 0),
                vec![call],
            ));
        }
        if recursive || self.chance(40) {
            body.extend([self.jump(), self.assignment()].concat());
        }
        body
    }
}
