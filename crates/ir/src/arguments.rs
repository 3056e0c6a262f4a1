//! The argument block: where each argument lies in it, and how a kernel's entry reads it.

use std::fmt::Display;

use crate::emit;
use crate::info::{Argument, ArgumentKind, Declaration, KernelInfo};
use crate::intrinsics::Intrinsic;
use crate::limits::ALIGNMENT;
use crate::types::Type;
use crate::value::Value;
use crate::write::Writer;

/// The size of an image's descriptor.
pub const IMAGE_BYTES: usize = 80;

impl KernelInfo {
    /// Lays out one more argument. Only a value needs to give its size and alignment.
    pub fn add_argument(
        &mut self,
        kind: ArgumentKind,
        value: (u64, u64),
        declaration: Option<Declaration>,
    ) {
        let (size, align) = match kind {
            ArgumentKind::Value => (value.0 as usize, value.1 as usize),
            ArgumentKind::Sampler => (4, 4),
            ArgumentKind::Image(_) => (IMAGE_BYTES, 8),
            _ => (8, 8),
        };
        // The block itself is aligned no further.
        let offset = self.args_bytes.next_multiple_of(align.clamp(1, ALIGNMENT));
        self.args_bytes = offset + size;
        self.args.push(Argument {
            kind,
            offset,
            size,
            declaration,
        });
    }

    /// Defines the function that takes the block, and hands it to `body`.
    pub fn define_entry(&self, ir: &Writer, name: impl Display, body: impl FnOnce(Value<'static>)) {
        let (block, bytes) = (ir.register(Type::POINTER), self.args_bytes.max(1));
        ir.line(format_args!(
            "define void @{name}(ptr noalias readonly align {ALIGNMENT} dereferenceable({bytes}) \
             {block:#}) convergent nounwind {{"
        ));
        ir.begin(ir.label());
        body(block);
        ir.line(format_args!("ret void\n}}"));
    }
}

impl Argument {
    /// Its address, and the alignment of that.
    pub fn place<'a>(&self, ir: &Writer, block: Value<'a>) -> (Value<'a>, u64) {
        let address = ir.offset(block, Value::ulong(self.offset as u64));
        (address, 1 << (self.offset | ALIGNMENT).trailing_zeros())
    }

    /// Reads it as a `ty`. The offset of a local argument becomes an address, and an image is
    /// the address of its descriptor.
    pub fn load(&self, ir: &Writer, block: Value, ty: Type) -> Value<'static> {
        let (place, align) = self.place(ir, block);
        let load = |ty| emit!(ir, ty, "load {ty}, {place}, align {align}");
        match self.kind {
            ArgumentKind::Local => {
                let offset = load(Type::ULONG);
                ir.offset(ir.intrinsic(Intrinsic::LocalBase, &[]), offset)
            }
            ArgumentKind::Image(_) => emit!(ir, ty, "getelementptr i8, {place}, i64 0"),
            _ if ty == Type::BOOL => ir.compare_with("ne", load(Type::UCHAR), 0),
            _ => load(ty),
        }
    }
}
