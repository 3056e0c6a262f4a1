//! Asynchronous copies. The work-items share the copy out at once, and waiting is a barrier.

use ursa_ir::intrinsics::{Intrinsic, Scope, SubGroupQuery};
use ursa_ir::{Type, Value, Writer};

use super::work_item::{group_size, local_linear_id, sub_group};

pub struct AsyncCopy<'a> {
    pub element: Type,
    pub to: Value<'a>,
    pub from: Value<'a>,
    pub count: Value<'a>,
    /// It applies on the global side.
    pub stride: Value<'a>,
    pub to_local: bool,
}

impl AsyncCopy<'_> {
    /// Gives `event` back.
    pub fn start(&self, f: &Writer, scope: Scope, event: Value) -> Value<'static> {
        let [first, step] = match scope {
            Scope::Group => [local_linear_id(f), group_size(f)],
            Scope::SubGroup => [SubGroupQuery::LocalId, SubGroupQuery::Size]
                .map(|query| f.cast(sub_group(f, query), Type::ULONG)),
        };
        let ty = self.element.padded();
        f.repeat([first, self.count, step], event, |index, event| {
            let strided = f.binary("mul", index, self.stride);
            let (to, from) = if self.to_local {
                (index, strided)
            } else {
                (strided, index)
            };
            f.store(
                f.load(ty, f.index(self.from, ty, from)),
                f.index(self.to, ty, to),
            );
            event
        })
    }
}

pub fn wait(f: &Writer, scope: Scope) -> Value<'static> {
    f.intrinsic(Intrinsic::Barrier(scope), &[])
}
