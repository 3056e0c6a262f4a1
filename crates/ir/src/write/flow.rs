//! Blocks, branches and loops.

use std::fmt;

use super::Writer;
use crate::emit;
use crate::types::Type;
use crate::value::Value;

/// A block's name. It displays as an operand, with its `%`.
#[derive(Clone, Copy, Default)]
pub struct Label(u32);

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%b{}", self.0)
    }
}

impl Writer {
    pub fn label(&self) -> Label {
        Label(self.labels.replace(self.labels.get() + 1))
    }

    pub fn begin(&self, block: Label) {
        self.block.set(block);
        self.line(format_args!("b{}:", block.0));
    }

    /// The block that was begun last.
    pub fn block(&self) -> Label {
        self.block.get()
    }

    /// Ends the block, and gives its label for a phi.
    pub fn jump(&self, target: Label) -> Label {
        emit!(self, Type::VOID, "br label {target}");
        self.block()
    }

    pub fn jump_if(&self, condition: Value, yes: Label, no: Label) {
        self.require(condition.ty == Type::BOOL);
        emit!(self, Type::VOID, "br {condition}, label {yes}, label {no}");
    }

    pub fn ret(&self, result: Value) {
        match result.ty == Type::VOID {
            true => emit!(self, Type::VOID, "ret void"),
            false => emit!(self, Type::VOID, "ret {result}"),
        };
    }

    /// `if condition { then() } else { otherwise() }`. A constant condition writes one arm alone.
    pub fn branch<'a>(
        &self,
        condition: Value,
        then: impl FnOnce() -> Value<'a>,
        otherwise: impl FnOnce() -> Value<'a>,
    ) -> Value<'a> {
        if let Some(bit) = condition.constant() {
            return if bit == 1 { then() } else { otherwise() };
        }
        let [yes, no, join] = [(); 3].map(|()| self.label());
        self.jump_if(condition, yes, no);
        self.begin(yes);
        let (a, from_a) = (then(), self.jump(join));
        self.begin(no);
        let (b, from_b) = (otherwise(), self.jump(join));
        self.begin(join);
        if a.ty == Type::VOID {
            return a;
        }
        emit!(
            self,
            a.ty,
            "phi {} [{a:#}, {from_a}], [{b:#}, {from_b}]",
            a.ty
        )
    }

    /// Runs `body` for `start`, `start + step` and so on below `end`. Each round receives its
    /// index and the last round's value, at first `initial`.
    pub fn repeat<'a>(
        &self,
        [start, end, step]: [Value; 3],
        initial: Value,
        body: impl FnOnce(Value<'static>, Value<'static>) -> Value<'a>,
    ) -> Value<'static> {
        let [head, round, done] = [(); 3].map(|()| self.label());
        let [index, carried] = [start.ty, initial.ty].map(|ty| self.register(ty));
        let entry = self.jump(head);
        self.begin(round);
        let (value, next) = (body(index, carried), self.binary("add nuw", index, step));
        let latch = self.jump(head);
        self.begin(head);
        for (phi, first, later) in [(index, start, next), (carried, initial, value)] {
            let sources = format_args!("[{first:#}, {entry}], [{later:#}, {latch}]");
            self.line(format_args!("{phi:#} = phi {} {sources}", phi.ty));
        }
        self.jump_if(self.less(index, end), round, done);
        self.begin(done);
        carried
    }
}
