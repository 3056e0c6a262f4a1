//! Writes instructions, and collects what they need declared.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use super::{Class, Kind, Repr, Ty, Value};
use crate::error::Result;
use crate::limits;
use ursa_ir::intrinsics::Intrinsic;

/// Writes an instruction that gives a value of the stated type, which may be void.
macro_rules! emit {
    ($builder:expr, $ty:expr, $($text:tt)*) => {
        $builder.instruction($ty, format_args!($($text)*))
    };
}
pub(crate) use emit;

/// Displays the items with commas between them.
pub(crate) fn list(items: impl Iterator<Item: Display> + Clone) -> impl Display {
    fmt::from_fn(move |f| {
        let mut separator = "";
        items
            .clone()
            .try_for_each(|item| write!(f, "{}{item}", std::mem::replace(&mut separator, ", ")))
    })
}

#[derive(Default)]
pub(crate) struct Builder {
    /// Off during the check, which then formats nothing.
    writing: bool,
    registers: u32,
    /// The operations written so far, besides the one that each register stands for.
    extra_operations: u64,
    /// The instructions since the text was last taken.
    pub text: String,
    /// Whatever must stand outside the functions.
    pub declarations: BTreeSet<String>,
}

impl Builder {
    pub fn writing() -> Self {
        Self {
            writing: true,
            ..Self::default()
        }
    }

    pub fn register<'m>(&mut self, ty: Ty) -> Value<'m> {
        self.registers += 1;
        let repr = Repr::Register(self.registers);
        Value { ty, repr }
    }

    /// Counts `extra` operations, and fails if the IR has grown too large.
    pub fn spend(&mut self, extra: u64) -> Result<()> {
        self.extra_operations += extra;
        limits::OPERATIONS.admit(self.operations()).map(drop)
    }

    pub fn operations(&self) -> u64 {
        self.extra_operations + u64::from(self.registers)
    }

    /// Counts the text of a name that may be very long.
    pub fn spend_on_name(&mut self, name: &str) -> Result<()> {
        self.spend(name.len() as u64 / 16)
    }

    pub fn write(&mut self, text: fmt::Arguments) {
        if self.writing {
            // Writing to a string cannot fail.
            let _ = self.text.write_fmt(text);
        }
    }

    pub fn instruction<'m>(&mut self, ty: Ty, text: fmt::Arguments) -> Value<'m> {
        let result = self.register(ty);
        if ty == Ty::VOID {
            self.write(format_args!("  {text}\n"));
        } else {
            self.write(format_args!("  {result:#} = {text}\n"));
        }
        result
    }

    pub fn declare(&mut self, text: fmt::Arguments) {
        if self.writing {
            self.declarations.insert(text.to_string());
        }
    }

    /// Defines constant data, and gives its address.
    pub fn table<'m>(&mut self, words: &[u32]) -> Value<'m> {
        self.registers += 1;
        let repr = Repr::Table(self.registers);
        let table = Value { ty: Ty::PTR, repr };
        let (count, words) = (words.len(), list(words.iter().copied().map(Value::i32)));
        self.declare(format_args!(
            "{table:#} = private unnamed_addr constant [{count} x i32] [{words}]"
        ));
        table
    }

    pub fn binary<'m>(&mut self, operation: impl Display, a: Value, b: Value) -> Value<'m> {
        emit!(self, a.ty, "{operation} {a}, {b:#}")
    }

    /// Applies an operation whose second operand is `bits` in every component.
    pub fn with_constant<'m>(&mut self, operation: &str, a: Value, bits: u64) -> Value<'m> {
        self.binary(operation, a, Value::splat(a.ty, bits))
    }

    pub fn not<'m>(&mut self, a: Value) -> Value<'m> {
        self.with_constant("xor", a, u64::MAX)
    }

    pub fn compare<'m>(&mut self, predicate: impl Display, a: Value, b: Value) -> Value<'m> {
        let instruction = if a.ty.is(Class::Float) {
            "fcmp"
        } else {
            "icmp"
        };
        let ty = a.ty.with_kind(Kind::Bool);
        emit!(self, ty, "{instruction} {predicate} {a}, {b:#}")
    }

    /// Compares with `bits` in every component.
    pub fn test<'m>(&mut self, predicate: &str, a: Value, bits: u64) -> Value<'m> {
        self.compare(predicate, a, Value::splat(a.ty, bits))
    }

    pub fn select<'m>(&mut self, condition: Value, yes: Value, no: Value) -> Value<'m> {
        emit!(self, yes.ty, "select {condition}, {yes}, {no}")
    }

    pub fn cast<'m>(&mut self, operation: &str, value: Value<'m>, ty: Ty) -> Value<'m> {
        if value.ty == ty {
            return value.retyped(ty);
        }
        emit!(self, ty, "{operation} {value} to {ty}")
    }

    /// Changes the width of each component, where `widen` is the cast that adds bits.
    pub fn resize<'m>(&mut self, widen: &str, value: Value<'m>, ty: Ty) -> Value<'m> {
        let ty = value.ty.with_kind(ty.kind);
        match ty.bits().cmp(&value.ty.bits()) {
            std::cmp::Ordering::Equal => value.retyped(ty),
            std::cmp::Ordering::Greater => self.cast(widen, value, ty),
            _ if ty.is(Class::Float) => self.cast("fptrunc", value, ty),
            _ => self.cast("trunc", value, ty),
        }
    }

    /// A component of a vector, or a scalar itself.
    pub fn extract<'m>(&mut self, vector: Value<'m>, lane: u8) -> Value<'m> {
        if !vector.ty.is_vector() {
            return vector;
        }
        emit!(
            self,
            vector.ty.scalar(),
            "extractelement {vector}, i32 {lane}"
        )
    }

    /// The components of a vector, or a scalar alone.
    pub fn components<'m>(&mut self, vector: Value<'m>) -> Vec<Value<'m>> {
        let lanes = 0..vector.ty.lanes;
        lanes.map(|lane| self.extract(vector, lane)).collect()
    }

    /// The vector of one or more scalars of a type; one alone stays a scalar.
    pub fn vector<'m>(&mut self, components: &[Value<'m>]) -> Value<'m> {
        if let [scalar] = components {
            return *scalar;
        }
        let ty = components[0].ty.with_lanes(components.len() as u8);
        let mut vector = Value::undefined(ty);
        for (lane, component) in components.iter().enumerate() {
            vector = emit!(self, ty, "insertelement {vector}, {component}, i32 {lane}");
        }
        vector
    }

    pub fn broadcast<'m>(&mut self, scalar: Value<'m>, lanes: u8) -> Value<'m> {
        self.vector(&vec![scalar; lanes.into()])
    }

    /// Applies `each` to every component.
    pub fn map<'m>(
        &mut self,
        vector: Value<'m>,
        mut each: impl FnMut(&mut Self, Value<'m>) -> Value<'m>,
    ) -> Value<'m> {
        let components = self.components(vector).into_iter();
        let results: Vec<_> = components.map(|part| each(self, part)).collect();
        self.vector(&results)
    }

    /// Combines the components from first to last.
    pub fn fold<'m>(&mut self, operation: impl Display, vector: Value<'m>) -> Value<'m> {
        let first = self.extract(vector, 0);
        (1..vector.ty.lanes).fold(first, |total, lane| {
            let component = self.extract(vector, lane);
            self.binary(&operation, total, component)
        })
    }

    /// A struct, array or vector of these parts.
    pub fn composite<'m>(&mut self, ty: Ty, parts: &[Value<'m>]) -> Value<'m> {
        if ty.is_vector() {
            return self.vector(parts);
        }
        let mut whole = Value::undefined(ty);
        for (index, part) in parts.iter().enumerate() {
            whole = emit!(self, ty, "insertvalue {whole}, {part}, {index}");
        }
        whole
    }

    /// Moves a pointer by a constant number of bytes, within its object.
    pub fn offset<'m>(&mut self, pointer: Value<'m>, bytes: u64) -> Value<'m> {
        if bytes == 0 {
            return pointer;
        }
        emit!(
            self,
            Ty::PTR,
            "getelementptr inbounds i8, {pointer}, i64 {bytes}"
        )
    }

    pub fn store(&mut self, value: Value, pointer: Value, align: u64) {
        emit!(self, Ty::VOID, "store {value}, {pointer}, align {align}");
    }

    /// Calls a function that is already declared or defined.
    pub fn call<'m>(&mut self, ty: Ty, callee: impl Display, arguments: &[Value]) -> Value<'m> {
        emit!(self, ty, "call {ty} {callee}({})", list(arguments.iter()))
    }

    /// Declares a function by the types of this call, and calls it.
    pub fn external<'m>(&mut self, ty: Ty, name: impl Display, arguments: &[Value]) -> Value<'m> {
        let parameters = list(arguments.iter().map(|argument| argument.ty));
        self.declare(format_args!("declare {ty} @{name}({parameters}) nounwind"));
        self.call(ty, format_args!("@{name}"), arguments)
    }

    /// Calls an LLVM intrinsic that is overloaded on its result, the type of its first argument.
    pub fn llvm<'m>(&mut self, name: &str, arguments: &[Value]) -> Value<'m> {
        let ty = arguments[0].ty;
        self.external(ty, format_args!("llvm.{name}.{}", ty.suffix()), arguments)
    }

    pub fn intrinsic<'m>(
        &mut self,
        ty: Ty,
        intrinsic: Intrinsic,
        arguments: &[Value],
    ) -> Value<'m> {
        if self.writing {
            self.declarations.insert(intrinsic.declaration());
        }
        self.call(ty, format_args!("@{intrinsic}"), arguments)
    }

    /// Copies between places that may overlap. Each has its alignment.
    pub fn copy(&mut self, to: (Value, u64), from: (Value, u64), bytes: Value, volatile: bool) {
        let name = "@llvm.memmove.p0.p0.i64";
        self.declare(format_args!("declare void {name}(ptr, ptr, i64, i1)"));
        let ((to, to_align), (from, from_align)) = (to, from);
        emit!(
            self,
            Ty::VOID,
            "call void {name}(ptr align {to_align} {to:#}, ptr align {from_align} {from:#}, \
             {bytes}, i1 {volatile})"
        );
    }

    pub fn clear(&mut self, pointer: Value, bytes: u64) {
        let arguments = [
            pointer,
            Value::zero(Ty::I8),
            Value::i64(bytes),
            Value::zero(Ty::BOOL),
        ];
        self.external(Ty::VOID, "llvm.memset.p0.i64", &arguments);
    }
}
