//! Addresses, loads, stores and constant data.

use super::Writer;
use crate::emit;
use crate::types::Type;
use crate::value::{Repr, Value, list};

impl Writer {
    /// Defines constant data, and gives its address.
    pub fn table(&self, words: &[u32]) -> Value<'static> {
        let mut table = self.register(Type::POINTER);
        table.repr = Repr::Table(self.count());
        let (count, words) = (words.len(), list(words.iter().copied().map(Value::uint)));
        self.declare(format_args!(
            "{table:#} = private unnamed_addr constant [{count} x i32] [{words}]"
        ));
        table
    }

    /// Moves a pointer by some bytes, within its object.
    pub fn offset<'a>(&self, pointer: Value<'a>, bytes: Value) -> Value<'a> {
        let ty = pointer.ty;
        match bytes.constant() {
            Some(0) => pointer,
            _ => emit!(self, ty, "getelementptr inbounds i8, {pointer}, {bytes}"),
        }
    }

    /// The address of element `index` of an array of `element`.
    pub fn index(&self, array: Value, element: Type, index: Value) -> Value<'static> {
        self.require(array.ty == Type::POINTER && index.ty == Type::ULONG);
        emit!(
            self,
            Type::POINTER,
            "getelementptr {element}, {array}, {index}"
        )
    }

    /// Loads from an address that is aligned for one lane.
    pub fn load(&self, ty: Type, pointer: Value) -> Value<'static> {
        self.require(pointer.ty == Type::POINTER && ty.is_plain());
        emit!(
            self,
            ty,
            "load {ty}, {pointer}, align {}",
            ty.element().size()
        )
    }

    /// Stores to an address that is aligned for one lane.
    pub fn store(&self, value: Value, pointer: Value) -> Value<'static> {
        self.require(pointer.ty == Type::POINTER);
        let align = value.ty.element().size();
        emit!(self, Type::VOID, "store {value}, {pointer}, align {align}")
    }

    /// Copies between places that may overlap. Each has its alignment.
    pub fn copy(&self, to: (Value, u64), from: (Value, u64), bytes: Value, volatile: bool) {
        let ((to, to_align), (from, from_align)) = (to, from);
        emit!(
            self,
            Type::VOID,
            "call void @llvm.memmove(ptr align {to_align} {to:#}, ptr align {from_align} {from:#}, \
             {bytes}, i1 {volatile})"
        );
    }

    pub fn clear(&self, pointer: Value, bytes: u64) {
        let (zero, bytes) = (Value::zero(Type::UCHAR), Value::ulong(bytes));
        self.call(
            Type::VOID,
            "llvm.memset",
            &[pointer, zero, bytes, Value::FALSE],
        );
    }
}
