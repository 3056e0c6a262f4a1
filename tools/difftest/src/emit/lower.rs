//! Spells out locks and waits as loops of atomic instructions, once for both languages.

use crate::kernel::{
    Access, Atomic, Block, Expr, Kernel, Lock, Locked, Math, OldValue, Op, Primitive, Scalar, Stmt,
    Type,
};

pub fn lower(kernel: &Kernel) -> Kernel {
    let mut kernel = kernel.clone();
    for function in &mut kernel.functions {
        let mut lowering = Lowering {
            vars: &mut function.vars,
            seq_cst: false,
        };
        lowering.block(&mut function.body);
    }
    kernel
}

struct Lowering<'a> {
    vars: &'a mut Vec<Type>,
    seq_cst: bool,
}

fn int(value: i64) -> Expr {
    Expr::number(Scalar::I32, value)
}

fn word(record: &Expr, index: Expr) -> Expr {
    record.clone().offset(index, 4, true)
}

fn is_zero(value: Expr) -> Expr {
    value.compare_number(Math::Eq, 0)
}

fn store(pointer: Expr, value: Expr) -> Stmt {
    Stmt::Store {
        pointer,
        align: value.ty.bytes(),
        value,
    }
}

fn repeat(condition: Expr, body: Block) -> Stmt {
    Stmt::Loop {
        condition,
        body,
        step: Block::new(),
    }
}

fn until(mut attempt: Block, done: Expr) -> Stmt {
    attempt.push(Stmt::when(done, vec![Stmt::Break(0)]));
    repeat(Expr::number(Scalar::Bool, 1), attempt)
}

impl Lowering<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            (stmt.parts().1.into_iter()).for_each(|inner| self.block(inner));
            self.seq_cst = false;
            match stmt {
                Stmt::Locked(locked) => self.locked(*locked, block),
                Stmt::Publish { record, value } => {
                    let value = self.bind(value, block).1;
                    block.push(store(word(&record, int(1)), value.clone()));
                    let flag = value.apply_number(Math::Or, 1);
                    self.access(Access::Store, &record, [flag], block);
                }
                Stmt::Await { var, record, poll } => {
                    let mut attempt = Block::new();
                    let flag = self.attempt(poll, &record, 0, &mut attempt);
                    block.push(until(attempt, flag.clone().compare_number(Math::Ne, 0)));
                    let payload = word(&record, int(1)).load(Scalar::I32, 4);
                    let value = payload.apply(Math::Add, flag);
                    block.push(Stmt::Assign { var, value });
                }
                other => block.push(other),
            }
        }
    }

    fn var(&mut self, ty: Type) -> (usize, Expr) {
        let var = self.vars.len();
        self.vars.push(ty);
        (var, Expr::new(ty, Op::Var(var), []))
    }

    fn bind(&mut self, value: Expr, block: &mut Block) -> (usize, Expr) {
        let (var, get) = self.var(value.ty);
        block.push(Stmt::Assign { var, value });
        (var, get)
    }

    /// Gives the old value.
    fn access(
        &mut self,
        access: Access,
        pointer: &Expr,
        operands: impl Into<Vec<Expr>>,
        block: &mut Block,
    ) -> Expr {
        let (var, old) = self.var(Scalar::I32.into());
        block.push(Stmt::Primitive(Primitive {
            access,
            seq_cst: self.seq_cst,
            var,
            pointer: pointer.clone(),
            operands: operands.into(),
        }));
        old
    }

    /// An access that leaves `new` where it finds zero.
    fn attempt(&mut self, access: Access, pointer: &Expr, new: i64, block: &mut Block) -> Expr {
        let operands = match access {
            Access::Load => vec![],
            Access::CompareExchange => vec![int(0), int(new)],
            _ => vec![int(new)],
        };
        self.access(access, pointer, operands, block)
    }

    fn locked(&mut self, locked: Locked, block: &mut Block) {
        self.seq_cst = locked.seq_cst;
        let (ty, record) = (locked.value.ty, &locked.record);
        let (value, mut section) = (self.bind(locked.value, block).1, Block::new());
        let number = record.clone().offset(int(1), Locked::NUMBER_OFFSET, true);
        let old = self
            .bind(number.clone().load(ty, ty.bytes()), &mut section)
            .1;
        let new = old.clone().apply(locked.op, value);
        section.extend(locked.inside);
        section.push(store(number, new.clone()));
        self.guard(locked.form, record, section, block);
        block.extend(locked.after);
        let [new, old] = [new, old].map(|value| value.clone().apply(Math::Mul, value));
        block.push(Stmt::Atomic(Atomic {
            op: Math::Add,
            pointer: locked.sum,
            value: new.apply(Math::Sub, old),
            by_swapping: false,
            relaxed: true,
            old_value: OldValue::Unused,
        }));
    }

    fn guard(&mut self, form: Lock, lock: &Expr, mut section: Block, block: &mut Block) {
        use Access::*;
        let (mut attempt, second) = (Block::new(), word(lock, int(1)));
        let taken = match form {
            Lock::Spin(access) => is_zero(self.attempt(access, lock, 1, &mut attempt)),
            Lock::TestFirst => {
                let mut look = Block::new();
                let free = is_zero(self.access(Load, lock, [], &mut look));
                attempt.push(until(look, free));
                is_zero(self.attempt(Exchange, lock, 1, &mut attempt))
            }
            Lock::Bit => {
                let seen = self.access(Load, lock, [], &mut attempt);
                let operands = [seen.clone(), seen.clone().apply_number(Math::Or, 1)];
                let found = self.access(CompareExchange, lock, operands, &mut attempt);
                let was_free = is_zero(seen.clone().apply_number(Math::And, 1));
                found.compare(Math::Eq, seen).apply(Math::Both, was_free)
            }
            Lock::Ticket => {
                let ticket = self.access(Add, lock, [int(1)], block);
                let next = ticket.clone().apply_number(Math::Add, 1);
                self.access(Store, &second, [next], &mut section);
                (self.access(Load, &second, [], &mut attempt)).compare(Math::Eq, ticket)
            }
            Lock::Try => {
                let (var, done) = self.bind(int(0), block);
                let taken = is_zero(self.attempt(Exchange, lock, 1, &mut attempt));
                self.attempt(Store, lock, 0, &mut section);
                section.push(Stmt::Assign { var, value: int(1) });
                attempt.push(Stmt::when(taken, section));
                return block.push(repeat(is_zero(done), attempt));
            }
            Lock::Two => {
                let (var, held) = self.bind(int(0), block);
                let found = self.attempt(Exchange, &word(lock, held.clone()), 1, &mut attempt);
                let gained = is_zero(found).select(int(1), int(0));
                let value = held.clone().apply(Math::Add, gained);
                attempt.push(Stmt::Assign { var, value });
                self.attempt(Store, &second, 0, &mut section);
                held.compare_number(Math::Eq, 2)
            }
        };
        block.push(until(attempt, taken));
        block.extend(section);
        let (unlock, operand) = match form {
            Lock::Ticket => return,
            Lock::Bit | Lock::Spin(Or) => (And, !1),
            Lock::Spin(CompareExchange) => (Exchange, 0),
            _ => (Store, 0),
        };
        self.attempt(unlock, lock, operand, block);
    }
}
