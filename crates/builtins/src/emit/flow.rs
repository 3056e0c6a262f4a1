//! Branches and loops. Where their conditions are constants, they fold away after inlining.

use super::{Function, Value};
use crate::types::Type;

impl Function {
    /// `if condition { then() } else { otherwise() }`.
    pub fn branch(
        &self,
        condition: Value,
        then: impl FnOnce() -> Value,
        otherwise: impl FnOnce() -> Value,
    ) -> Value {
        self.require(condition.ty == Type::BOOL);
        let [yes, no, join] = self.labels();
        self.line(format_args!(
            "br {condition}, label %{yes}, label %{no}\n{yes}:"
        ));
        let (a, from_a) = (then(), self.jump(&join, &no));
        let (b, from_b) = (otherwise(), self.jump(&join, &join));
        if a.ty == Type::VOID {
            return a;
        }
        let (ty, a, b) = (a.ty, a.bare(), b.bare());
        self.instruction(
            ty,
            format_args!("phi {ty} [{a}, %{from_a}], [{b}, %{from_b}]"),
        )
    }

    /// Runs `body` for `start`, `start + step` and so on below `end`. Each round receives its
    /// index and the last round's value, at first `initial`.
    pub fn repeat(
        &self,
        [start, end, step]: [Value; 3],
        initial: Value,
        body: impl FnOnce(Value, Value) -> Value,
    ) -> Value {
        self.require(start.ty.lanes == 1);
        let [head, round, latch, done] = self.labels();
        let entry = self.jump(&head, &head);
        let variable = |first: Value| {
            let (ty, first, next) = (first.ty, first.bare(), self.register(first.ty));
            let text = format_args!("phi {ty} [{first}, %{entry}], [{}, %{latch}]", next.bare());
            (self.instruction(ty, text), next)
        };
        let ((index, next_index), (carried, next_carried)) = (variable(start), variable(initial));
        let more = self.less(index, end);
        self.line(format_args!(
            "br {more}, label %{round}, label %{done}\n{round}:"
        ));
        let value = body(index, carried);
        self.line(format_args!("br label %{latch}\n{latch}:"));
        let stepped = self.binary("add", index, step);
        for (next, value) in [(next_index, stepped), (next_carried, value)] {
            self.line(format_args!(
                "{} = bitcast {value} to {}",
                next.bare(),
                next.ty
            ));
        }
        self.line(format_args!("br label %{head}\n{done}:"));
        carried
    }

    fn labels<const N: usize>(&self) -> [String; N] {
        [(); N].map(|()| format!("block{}", self.names.replace(self.names.get() + 1)))
    }

    /// Goes to `target` by way of a block whose label it returns for a phi, and begins `next`.
    fn jump(&self, target: &str, next: &str) -> String {
        let [via] = self.labels();
        self.line(format_args!(
            "br label %{via}\n{via}:\nbr label %{target}\n{next}:"
        ));
        via
    }
}
