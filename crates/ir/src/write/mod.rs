//! Writes scalar IR as text.
//!
//! Operations check their operands' types, and a mismatch makes the writer [unsound](Writer::is_sound)
//! for good. So a generator that is handed any types needs few checks of its own.

mod arithmetic;
mod flow;
mod memory;
mod vectors;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use crate::intrinsics::Intrinsic;
use crate::types::{Kind, Type};
use crate::value::{Repr, Value, list};
pub use flow::Label;

/// Writes an instruction that gives a value of the stated type, which may be void.
#[macro_export]
macro_rules! emit {
    ($writer:expr, $ty:expr, $($text:tt)*) => {
        $writer.instruction($ty, format_args!($($text)*))
    };
}

/// The module being written. Its methods take `&self`, so that calls nest like the formula.
#[derive(Default)]
pub struct Writer {
    is_dry: bool,
    is_unsound: Cell<bool>,
    registers: Cell<u32>,
    labels: Cell<u32>,
    block: Cell<Label>,
    text: RefCell<String>,
    /// Whatever must stand outside the functions.
    declarations: RefCell<BTreeSet<String>>,
}

impl Writer {
    /// A writer that checks and counts, and formats nothing.
    pub fn dry() -> Self {
        Self {
            is_dry: true,
            ..Self::default()
        }
    }

    pub fn require(&self, condition: bool) {
        if !condition {
            self.is_unsound.set(true);
        }
    }

    pub fn is_sound(&self) -> bool {
        !self.is_unsound.get()
    }

    /// The instructions and parameters so far.
    pub fn count(&self) -> u32 {
        self.registers.get()
    }

    /// The declarations, and then the functions.
    pub fn finish(self) -> String {
        self.take()
    }

    /// The same, of a writer that is still borrowed.
    pub fn take(&self) -> String {
        let declarations = self.declarations.take().into_iter();
        let declarations: String = declarations.map(|line| line + "\n").collect();
        declarations + &self.text.take()
    }

    /// Goes on writing at the end of `text`, and gives what it was writing.
    pub fn replace_text(&self, text: String) -> String {
        self.text.replace(text)
    }

    #[inline]
    pub fn line(&self, text: fmt::Arguments) {
        if !self.is_dry {
            let mut lines = self.text.borrow_mut();
            lines.write_fmt(text).expect("a string takes any text");
            lines.push('\n');
        }
    }

    pub fn declare(&self, text: fmt::Arguments) {
        if !self.is_dry {
            self.declarations.borrow_mut().insert(text.to_string());
        }
    }

    pub fn declare_intrinsic(&self, intrinsic: Intrinsic) {
        self.declare(format_args!("{}", intrinsic.declaration()));
    }

    /// A new register, for the caller to define.
    #[inline]
    pub fn register(&self, ty: Type) -> Value<'static> {
        let number = self.registers.get() + 1;
        self.registers.set(number);
        let repr = Repr::Register(number);
        Value { ty, repr }
    }

    /// See [`emit!`](crate::emit).
    #[inline]
    pub fn instruction(&self, ty: Type, text: fmt::Arguments) -> Value<'static> {
        let result = self.register(ty);
        match ty.kind {
            _ if self.is_dry => {}
            Kind::Void => self.line(text),
            _ => self.line(format_args!("{result:#} = {text}")),
        }
        result
    }

    /// Defines a function whose result `body` computes. A narrow result is extended, as C expects.
    pub fn define<'a>(
        &self,
        linkage: &str,
        name: impl Display,
        parameters: &[Type],
        attributes: &str,
        body: impl FnOnce(&[Value<'static>]) -> Value<'a>,
    ) {
        self.require(!parameters.contains(&Type::VOID));
        let parameters: Vec<_> = parameters.iter().map(|&ty| self.register(ty)).collect();
        let earlier = self.replace_text(String::new());
        self.begin(self.label());
        let result = body(&parameters);
        self.ret(result);
        let (ty, body) = (result.ty, self.replace_text(earlier));
        let extension = match ty.signed {
            _ if !ty.is_integer() || ty.is_vector() || ty.bits >= 32 => "",
            true => "signext",
            false => "zeroext",
        };
        self.line(format_args!(
            "define {linkage} {extension} {ty} @{name}({}) {attributes} {{\n{body}}}",
            list(&parameters)
        ));
    }

    /// Calls a function that is declared or defined elsewhere, as those of LLVM are.
    pub fn call(&self, ty: Type, name: impl Display, arguments: &[Value]) -> Value<'static> {
        emit!(self, ty, "call {ty} @{name}({})", list(arguments))
    }

    /// Declares a function by the types of this call, and calls it.
    pub fn external(&self, ty: Type, name: impl Display, arguments: &[Value]) -> Value<'static> {
        let parameters = list(arguments.iter().map(|argument| argument.ty));
        self.declare(format_args!("declare {ty} @{name}({parameters}) nounwind"));
        self.call(ty, name, arguments)
    }

    /// Calls an intrinsic of LLVM's whose operands and result have one type.
    pub fn llvm(&self, name: &str, arguments: &[Value]) -> Value<'static> {
        let ty = arguments[0].ty;
        self.require(arguments.iter().all(|argument| argument.ty == ty));
        self.call(ty, format_args!("llvm.{name}"), arguments)
    }

    /// Asks the executor for an id, a barrier or a collective.
    pub fn intrinsic(&self, intrinsic: Intrinsic, arguments: &[Value]) -> Value<'static> {
        let (result, parameters) = intrinsic.signature();
        self.require(arguments.iter().map(|argument| argument.ty).eq(parameters));
        self.declare_intrinsic(intrinsic);
        self.call(result, intrinsic, arguments)
    }
}
