//! Shows a function's debug instructions to the translation's [`Marker`](crate::debug::Marker).

use super::Translator;
use crate::binary::{Id, Instruction};
use crate::constant::Data;

impl<'m> Translator<'_, 'm> {
    pub(super) fn mark_function(&mut self, id: Id) {
        if let Some(marker) = &mut self.context.marker {
            marker.begin_function(id);
        }
    }

    pub(super) fn mark_block(&mut self) {
        if let Some(marker) = &mut self.context.marker {
            marker.begin_block(self.ir);
        }
    }

    /// A debug instruction is no use of a value, so that it changes nothing in the code.
    pub(super) fn follow_ignored(&mut self, instruction: Instruction<'m>) {
        let Some(marker) = &mut self.context.marker else {
            return;
        };
        let constant = |id| {
            let constant = self.index.constants.get(&id)?;
            let is_known = !matches!(constant.data, Data::Undefined) && !constant.has_address();
            is_known.then(|| constant.operand())
        };
        let value = |id| self.values.get(&id).map(|it| it.0).or_else(|| constant(id));
        if !self.flow.is_terminated() {
            marker.follow(instruction, self.ir, value);
        }
    }
}
