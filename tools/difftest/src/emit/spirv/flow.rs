//! Statements and control flow.

use super::Emitter;
use super::module::{Section, literal};
use super::order::Placed;
use crate::kernel::{Arm, Block, Expr, Stmt};
use spirv::{Op, Word};

impl Emitter<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        block.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Assign { var, value } => {
                let value = self.expr(value);
                self.assign(*var, value);
            }
            Stmt::Store {
                pointer,
                value,
                align,
            } => self.store(pointer, value, *align),
            Stmt::Copy {
                to,
                from,
                count,
                unit,
                as_struct,
            } => self.copy(to, from, count, *unit, *as_struct),
            Stmt::Atomic(atomic) => self.atomic(atomic),
            Stmt::Primitive(primitive) => self.primitive(primitive),
            Stmt::Locked(_) | Stmt::Publish { .. } | Stmt::Await { .. } => {
                unreachable!("waits are lowered")
            }
            Stmt::Graph(blocks) => {
                let labels: Vec<Word> = (0..=blocks.len()).map(|_| self.module.id()).collect();
                self.jump(labels[0]);
                self.frame.graphs.push(labels.clone());
                for (block, labels) in blocks.iter().zip(labels.windows(2)) {
                    self.labelled(labels[0], block, labels[1]);
                }
                self.frame.graphs.pop();
                self.begin(labels[blocks.len()]);
            }
            Stmt::Barrier(scope) => self.barrier(*scope),
            Stmt::Collective {
                var,
                scope,
                op,
                args,
            } => self.collective(*var, *scope, *op, args),
            Stmt::Call {
                var,
                function,
                args,
            } => {
                let mut operands = [&[self.functions[*function]], &self.frame.shared[..]].concat();
                operands.extend(args.iter().map(|arg| self.expr(arg)));
                let result = self.typed(Op::FunctionCall, args[0].ty, &operands);
                self.assign(*var, result);
            }
            Stmt::If {
                condition,
                then,
                otherwise,
            } => {
                let [yes, no, after] = self.labels();
                self.branch(condition, yes, no);
                self.labelled(yes, then, after);
                self.labelled(no, otherwise, after);
                self.begin(after);
            }
            Stmt::Switch {
                selector,
                arms,
                default,
            } => self.switch(selector, arms, default),
            Stmt::Loop {
                condition,
                body,
                step,
            } => self.repeat(condition, body, step),
            Stmt::TwoEntryLoop {
                skip,
                first,
                second,
                again,
            } => {
                let [at_first, at_second, after] = self.labels();
                self.branch(skip, at_second, at_first);
                self.labelled(at_first, first, at_second);
                self.begin(at_second);
                self.block(second);
                self.branch(again, at_first, after);
                self.begin(after);
            }
            Stmt::Break(_)
            | Stmt::Continue(_)
            | Stmt::Goto { .. }
            | Stmt::Return
            | Stmt::Abort { .. } => {
                self.jump_away(stmt);
                self.begin_unnamed_block();
            }
        }
    }

    fn jump_away(&mut self, stmt: &Stmt) {
        let enclosing = |levels: &usize| self.frame.loops.iter().rev().nth(*levels).copied();
        let target = match stmt {
            Stmt::Break(levels) => enclosing(levels).map(|[_, after]| after),
            Stmt::Continue(levels) => enclosing(levels).map(|[step, _]| step),
            Stmt::Goto { levels, block } => {
                let graph = self.frame.graphs.iter().rev().nth(*levels);
                graph
                    .and_then(|labels| labels.get(*block).or(labels.last()))
                    .copied()
            }
            Stmt::Abort { endless: false } => return self.push(Op::Unreachable, &[]),
            Stmt::Abort { endless: true } => Some(self.begin_loop()),
            _ => None,
        };
        match target {
            Some(label) => self.jump(label),
            None => self.leave_function(),
        }
    }

    pub(super) fn leave_function(&mut self) {
        match self.frame.result {
            Some(ty) => {
                let result = self.typed(Op::Load, ty, &[self.frame.vars[0]]);
                self.push(Op::ReturnValue, &[result]);
            }
            None => self.push(Op::Return, &[]),
        }
    }

    fn switch(&mut self, selector: &Expr, arms: &[Arm], default: &Block) {
        let [at_default, after] = self.labels();
        let labels: Vec<Word> = arms
            .iter()
            .map(|_| self.module.id())
            .chain([at_default])
            .collect();
        let mut operands = vec![self.expr(selector), at_default];
        for (arm, &label) in arms.iter().zip(&labels) {
            operands.extend(literal(selector.ty.scalar, arm.value));
            operands.push(label);
        }
        self.end(Op::Switch, &operands, &labels);
        for (arm, labels) in arms.iter().zip(labels.windows(2)) {
            self.labelled(
                labels[0],
                &arm.body,
                if arm.falls_through { labels[1] } else { after },
            );
        }
        self.labelled(at_default, default, after);
        self.begin(after);
    }

    fn repeat(&mut self, condition: &Expr, body: &Block, step: &Block) {
        let [at_body, at_step, after] = self.labels();
        let head = self.begin_loop();
        self.branch(condition, at_body, after);
        self.frame.loops.push([at_step, after]);
        self.labelled(at_body, body, at_step);
        self.frame.loops.pop();
        self.labelled(at_step, step, head);
        self.begin(after);
    }

    pub(super) fn labels<const N: usize>(&mut self) -> [Word; N] {
        std::array::from_fn(|_| self.module.id())
    }

    pub(super) fn begin(&mut self, label: Word) {
        self.blocks.push(Placed {
            label,
            start: self.module.section(Section::Code).len(),
            successors: Vec::new(),
        });
        self.push(Op::Label, &[label]);
    }

    pub(super) fn end(&mut self, branch: Op, operands: &[Word], successors: &[Word]) {
        self.push(branch, operands);
        if let Some(block) = self.blocks.last_mut() {
            block.successors.extend(successors);
        }
    }

    pub(super) fn begin_unnamed_block(&mut self) {
        let [label] = self.labels();
        self.begin(label);
    }

    /// Falls into a new block, and gives its label to jump back to.
    pub(super) fn begin_loop(&mut self) -> Word {
        let [head] = self.labels();
        self.jump(head);
        self.begin(head);
        head
    }

    fn labelled(&mut self, label: Word, block: &Block, next: Word) {
        self.begin(label);
        self.block(block);
        self.jump(next);
    }

    fn jump(&mut self, label: Word) {
        self.end(Op::Branch, &[label], &[label]);
    }

    fn branch(&mut self, condition: &Expr, yes: Word, no: Word) {
        let condition = self.expr(condition);
        self.end(Op::BranchConditional, &[condition, yes, no], &[yes, no]);
    }
}
