//! Statements and control flow.

use super::{Emitter, braces, expr, list};
use crate::kernel::{Arm, Block, Expr, Stmt};

impl Emitter<'_> {
    pub(super) fn block(&mut self, block: &Block) -> String {
        block.iter().map(|stmt| self.stmt(stmt) + "\n").collect()
    }

    fn stmt(&mut self, stmt: &Stmt) -> String {
        match stmt {
            Stmt::Assign { var, value } => {
                let region = self.region_of(value);
                let known = self.frame.regions.entry(*var).or_insert(region);
                *known = region.filter(|_| *known == region);
                format!("v{var} = {};", self.expr(value))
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
            } => self.copy([to, from], count, *unit, *as_struct),
            Stmt::Atomic(atomic) => self.atomic(atomic),
            Stmt::Primitive(primitive) => self.primitive(primitive),
            Stmt::Locked(_) | Stmt::Publish { .. } | Stmt::Await { .. } => {
                unreachable!("waits are lowered")
            }
            Stmt::Barrier(scope) => super::sync::barrier(*scope),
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
                let mut all: Vec<_> = self.shared.iter().map(|(_, name)| name.clone()).collect();
                all.extend(args.iter().map(|arg| self.expr(arg)));
                format!("v{var} = function{function}({});", list(all))
            }
            Stmt::If {
                condition,
                then,
                otherwise,
            } => {
                let test = format!("if ({}) {}", self.expr(condition), self.braced(then));
                match otherwise.is_empty() {
                    true => test,
                    false => format!("{test} else {}", self.braced(otherwise)),
                }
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
            } => {
                let (label, condition) = (self.label(), self.expr(condition));
                self.frame.loops.push(label);
                let body = self.block(body);
                self.frame.loops.pop();
                let body = braces(&format!("{body}step{label}:;\n{}", self.block(step)));
                format!("while ({condition}) {body}\nafter{label}:;")
            }
            Stmt::TwoEntryLoop {
                skip,
                first,
                second,
                again,
            } => {
                let (label, skip, first) = (self.label(), self.expr(skip), self.block(first));
                let body = braces(&format!("{first}second{label}:;\n{}", self.block(second)));
                let again = self.expr(again);
                format!("if ({skip}) goto second{label};\ndo {body} while ({again});")
            }
            Stmt::Graph(blocks) => {
                let (label, mut text) = (self.label(), String::new());
                self.frame.graphs.push((label, blocks.len()));
                for (index, block) in blocks.iter().enumerate() {
                    text += &format!("block{label}_{index}: {}\n", self.braced(block));
                }
                self.frame.graphs.pop();
                format!("{text}block{label}_{}:;", blocks.len())
            }
            Stmt::Goto { levels, block } => match self.frame.graphs.iter().rev().nth(*levels) {
                Some((label, end)) => format!("goto block{label}_{};", block.min(end)),
                None => self.frame.leave.into(),
            },
            Stmt::Break(levels) => self.leave_loop("after", *levels),
            Stmt::Continue(levels) => self.leave_loop("step", *levels),
            Stmt::Return => self.frame.leave.into(),
            Stmt::Abort { endless: true } => "for (;;) {}".into(),
            Stmt::Abort { endless: false } => "__builtin_unreachable();".into(),
        }
    }

    fn braced(&mut self, block: &Block) -> String {
        braces(&self.block(block))
    }

    fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    fn leave_loop(&self, target: &str, levels: usize) -> String {
        match self.frame.loops.iter().rev().nth(levels) {
            Some(label) => format!("goto {target}{label};"),
            None => self.frame.leave.into(),
        }
    }

    fn switch(&mut self, selector: &Expr, arms: &[Arm], default: &Block) -> String {
        let (value, mut cases) = (self.expr(selector), String::new());
        for arm in arms {
            let label = expr::constant(selector.ty.scalar, arm.value);
            let end = if arm.falls_through { "" } else { " break;" };
            cases += &format!("case {label}: {}{end}\n", self.braced(&arm.body));
        }
        cases += &format!("default: {}", self.braced(default));
        format!("switch ({value}) {}", braces(&cases))
    }
}
