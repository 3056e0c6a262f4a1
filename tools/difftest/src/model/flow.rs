//! Control flow, for a set of work-items in lock step.

use super::{Items, Machine, Refusal, Undefined, Value};
use crate::kernel::{Arm, Block, Expr, Stmt};

const MAX_CALL_DEPTH: usize = 8;

/// The work-items that have jumped out of a loop's body and wait to rejoin the rest.
#[derive(Default)]
pub struct Waiting {
    after: Items,
    at_step: Items,
}

pub type Loops = Vec<Waiting>;

fn union(mut items: Items, more: Items) -> Items {
    items.extend(more);
    items.sort_unstable();
    items
}

impl Machine<'_> {
    /// Gives the work-items that reach the end of the block.
    pub(super) fn block(
        &mut self,
        block: &Block,
        mut items: Items,
        loops: &mut Loops,
    ) -> Result<Items, Refusal> {
        for stmt in block {
            if items.is_empty() {
                break;
            }
            self.fuel = self.fuel.saturating_sub(items.len());
            items = self.stmt(stmt, items, loops).map_err(|mut refusal| {
                refusal.stmt.get_or_insert(std::ptr::from_ref(stmt).addr());
                refusal
            })?;
        }
        Ok(items)
    }

    fn stmt(&mut self, stmt: &Stmt, mut items: Items, loops: &mut Loops) -> Result<Items, Refusal> {
        match stmt {
            Stmt::If {
                condition,
                then,
                otherwise,
            } => {
                let (yes, no) = self.partition(condition, items)?;
                return Ok(union(
                    self.block(then, yes, loops)?,
                    self.block(otherwise, no, loops)?,
                ));
            }
            Stmt::Switch {
                selector,
                arms,
                default,
            } => return self.switch(selector, arms, default, items, loops),
            Stmt::Loop {
                condition,
                body,
                step,
            } => return self.repeat(condition, body, step, items, loops),
            Stmt::TwoEntryLoop {
                skip,
                first,
                second,
                again,
            } => {
                return self.two_entry_loop([skip, again], [first, second], items, loops);
            }
            Stmt::Break(levels) | Stmt::Continue(levels) => {
                if let Some(target) = loops.iter_mut().rev().nth(*levels) {
                    let is_break = matches!(stmt, Stmt::Break(_));
                    if is_break {
                        &mut target.after
                    } else {
                        &mut target.at_step
                    }
                    .append(&mut items);
                }
                items.clear();
            }
            Stmt::Graph(blocks) => return self.graph(blocks, items, loops),
            Stmt::Goto { levels, block } => {
                if let Some(graph) = self.graphs.iter_mut().rev().nth(*levels) {
                    let end = graph.len() - 1;
                    graph[end.min(*block)].append(&mut items);
                }
                items.clear();
            }
            Stmt::Locked(locked) => self.locked(locked, &items, loops)?,
            Stmt::Publish { record, value } => items
                .iter()
                .try_for_each(|&item| self.publish(record, value, item))?,
            Stmt::Await { var, record, .. } => items
                .iter()
                .try_for_each(|&item| self.wait(*var, record, item))?,
            Stmt::Primitive(_) => return Err(Undefined::Race.into()),
            Stmt::Return => items.clear(),
            Stmt::Abort { .. } => return Err(Undefined::Abort.into()),
            Stmt::Barrier(scope) => self.barrier(*scope, &items)?,
            Stmt::Collective {
                var,
                scope,
                op,
                args,
            } => self.collective(*var, *scope, *op, args, &items)?,
            Stmt::Call {
                var,
                function,
                args,
            } => self.call(*var, *function, args, &items)?,
            Stmt::Assign { var, value } => {
                for &item in &items {
                    self.vars[item][*var] = self.eval(value, item)?;
                }
            }
            Stmt::Store {
                pointer,
                value,
                align,
            } => {
                items
                    .iter()
                    .try_for_each(|&item| self.store(pointer, value, *align, item))?;
            }
            Stmt::Copy {
                to,
                from,
                count,
                unit,
                ..
            } => {
                items
                    .iter()
                    .try_for_each(|&item| self.copy(to, from, count, *unit, item))?;
            }
            Stmt::Atomic(atomic) => items
                .iter()
                .try_for_each(|&item| self.atomic(atomic, item))?,
        }
        Ok(items)
    }

    fn partition(&mut self, condition: &Expr, items: Items) -> Result<(Items, Items), Refusal> {
        let (mut yes, mut no) = (Items::new(), Items::new());
        for item in items {
            if self.scalar(condition, item)? != 0 {
                &mut yes
            } else {
                &mut no
            }
            .push(item);
        }
        Ok((yes, no))
    }

    fn switch(
        &mut self,
        selector: &Expr,
        arms: &[Arm],
        default: &Block,
        items: Items,
        loops: &mut Loops,
    ) -> Result<Items, Refusal> {
        let mut entering = vec![Items::new(); arms.len() + 1];
        for item in items {
            let value = self.scalar(selector, item)?;
            entering[arms
                .iter()
                .position(|arm| arm.value == value)
                .unwrap_or(arms.len())]
            .push(item);
        }
        let bodies = arms
            .iter()
            .map(|arm| (&arm.body, arm.falls_through))
            .chain([(default, false)]);
        let (mut falling, mut done) = (Items::new(), Items::new());
        for ((body, falls_through), items) in bodies.zip(entering) {
            falling = self.block(body, union(falling, items), loops)?;
            if !falls_through {
                done = union(done, std::mem::take(&mut falling));
            }
        }
        Ok(done)
    }

    fn repeat(
        &mut self,
        condition: &Expr,
        body: &Block,
        step: &Block,
        mut items: Items,
        loops: &mut Loops,
    ) -> Result<Items, Refusal> {
        let level = loops.len();
        let mut done = Items::new();
        while !items.is_empty() {
            self.burn_fuel(&items)?;
            let (staying, leaving) = self.partition(condition, items)?;
            loops.push(Waiting::default());
            items = self.block(body, staying, loops)?;
            let waiting = loops.remove(level);
            done = union(union(done, leaving), waiting.after);
            items = self.block(step, union(items, waiting.at_step), loops)?;
        }
        Ok(done)
    }

    fn two_entry_loop(
        &mut self,
        [skip, again]: [&Expr; 2],
        [first, second]: [&Block; 2],
        items: Items,
        loops: &mut Loops,
    ) -> Result<Items, Refusal> {
        let (mut skipping, mut items) = self.partition(skip, items)?;
        let mut done = Items::new();
        while !(items.is_empty() && skipping.is_empty()) {
            self.burn_fuel(&items)?;
            items = union(
                self.block(first, items, loops)?,
                std::mem::take(&mut skipping),
            );
            items = self.block(second, items, loops)?;
            let (staying, leaving) = self.partition(again, items)?;
            (items, done) = (staying, union(done, leaving));
        }
        Ok(done)
    }

    /// Always runs the first block at which any work-item waits.
    fn graph(
        &mut self,
        blocks: &[Block],
        items: Items,
        loops: &mut Loops,
    ) -> Result<Items, Refusal> {
        let (level, end) = (self.graphs.len(), blocks.len());
        self.graphs.push(vec![Items::new(); end + 1]);
        self.graphs[level][0] = items;
        while let Some(at) = (0..end).find(|&at| !self.graphs[level][at].is_empty()) {
            let items = union(std::mem::take(&mut self.graphs[level][at]), Items::new());
            self.burn_fuel(&items)?;
            let falling = self.block(&blocks[at], items, loops)?;
            self.graphs[level][at + 1].extend(falling);
        }
        Ok(union(self.graphs.remove(level).remove(end), Items::new()))
    }

    fn burn_fuel(&mut self, items: &Items) -> Result<(), Undefined> {
        self.fuel = self
            .fuel
            .checked_sub(items.len())
            .ok_or(Undefined::TooCostly)?;
        Ok(())
    }

    fn call(
        &mut self,
        var: usize,
        function: usize,
        args: &[Expr],
        items: &Items,
    ) -> Result<(), Refusal> {
        if self.call_depth == MAX_CALL_DEPTH {
            return Err(Undefined::TooCostly.into());
        }
        let callee = &self.kernel.functions[function];
        let mut frame = vec![vec![Value::new(); callee.vars.len()]; self.group_items];
        for &item in items {
            for (parameter, arg) in args.iter().enumerate() {
                frame[item][parameter] = self.eval(arg, item)?;
            }
        }
        std::mem::swap(&mut self.vars, &mut frame);
        self.call_depth += 1;
        let graphs = std::mem::take(&mut self.graphs);
        self.block(&callee.body, items.clone(), &mut Loops::new())?;
        self.graphs = graphs;
        self.call_depth -= 1;
        std::mem::swap(&mut self.vars, &mut frame);
        for &item in items {
            self.vars[item][var] = std::mem::take(&mut frame[item][0]);
        }
        Ok(())
    }
}
