//! Writes one function as LLVM IR text.
//!
//! Every operation checks its operands' types. A mismatch rejects the whole function, so a name
//! with a signature that makes no sense has no definition, and the generators need few checks.

mod flow;

use std::cell::{Cell, RefCell};
use std::fmt::{self, Write};

use ursa_ir::intrinsics::Intrinsic;

use crate::library;
use crate::types::{Kind, Type};

#[derive(Clone, Copy, Debug)]
enum Operand {
    Register(u32),
    Integer(i128),
    Float(f64),
    Null,
    Poison,
}

/// A register or a constant. A constant vector has one value in all lanes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub ty: Type,
    operand: Operand,
}

impl Value {
    pub const VOID: Self = Self {
        ty: Type::VOID,
        operand: Operand::Poison,
    };

    pub const NULL: Self = Self {
        ty: Type::POINTER,
        operand: Operand::Null,
    };

    /// The same bits, read as signed or unsigned. Other values stay as they are.
    pub fn signed_as(self, kind: Kind) -> Self {
        if self.ty.is_integer() {
            Self {
                ty: self.ty.with_kind(kind),
                ..self
            }
        } else {
            self
        }
    }

    /// The value without its type.
    pub fn bare(self) -> String {
        let scalar = match self.operand {
            Operand::Register(number) => return format!("%v{number}"),
            Operand::Null => return "null".to_owned(),
            Operand::Poison => return "poison".to_owned(),
            Operand::Integer(value) => value.to_string(),
            Operand::Float(value) => format!("0x{:016X}", value.to_bits()),
        };
        if self.ty.lanes == 1 {
            scalar
        } else {
            format!("splat ({} {scalar})", self.ty.element())
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.ty, self.bare())
    }
}

/// The function being written. Its methods take `&self`, so that calls nest like the formula.
#[derive(Default)]
pub(crate) struct Function {
    body: RefCell<String>,
    names: Cell<u32>,
    rejected: Cell<bool>,
}

impl Function {
    /// The definition of `name`, whose result `body` computes from the parameters.
    pub fn define(
        name: &str,
        parameters: &[Type],
        body: impl FnOnce(&Self, &[Value]) -> Option<Value>,
    ) -> Option<String> {
        let f = Self::default();
        f.require(!parameters.contains(&Type::VOID));
        let parameters: Vec<_> = parameters.iter().map(|&ty| f.register(ty)).collect();
        let result = body(&f, &parameters).filter(|_| !f.rejected.get())?;
        let returned = if result.ty == Type::VOID {
            "void".to_owned()
        } else {
            result.to_string()
        };
        // Clang's callers count on a narrow result being extended.
        let extension = match result.ty {
            Type {
                kind: Kind::Signed,
                bits: ..32,
                lanes: 1,
            } => "signext ",
            Type {
                kind: Kind::Unsigned,
                bits: ..32,
                lanes: 1,
            } => "zeroext ",
            _ => "",
        };
        let (ty, parameters, body) = (result.ty, list(&parameters), f.body.take());
        Some(format!(
            "define linkonce_odr {extension}{ty} @{name}({parameters}) alwaysinline \
             convergent nounwind {{\n{body}ret {returned}\n}}\n"
        ))
    }

    /// Rejects the function unless `condition` holds.
    pub fn require(&self, condition: bool) {
        self.rejected.set(self.rejected.get() || !condition);
    }

    /// A new register, for the caller to define.
    pub fn register(&self, ty: Type) -> Value {
        Value {
            ty,
            operand: Operand::Register(self.names.replace(self.names.get() + 1)),
        }
    }

    pub fn line(&self, text: fmt::Arguments<'_>) {
        writeln!(self.body.borrow_mut(), "{text}").expect("a string takes any text");
    }

    /// Appends an instruction whose result has type `ty`.
    pub fn instruction(&self, ty: Type, text: fmt::Arguments<'_>) -> Value {
        if ty == Type::VOID {
            self.line(text);
            return Value::VOID;
        }
        let result = self.register(ty);
        self.line(format_args!("{} = {text}", result.bare()));
        result
    }

    pub fn int(&self, ty: Type, value: i128) -> Value {
        self.require(ty.is_integer());
        Value {
            ty,
            operand: Operand::Integer(value),
        }
    }

    /// The nearest value of type `ty`.
    pub fn float(&self, ty: Type, value: f64) -> Value {
        self.require(ty.is_float());
        let rounded = match ty.bits {
            16 => half::f16::from_f64(value).to_f64(),
            32 => f64::from(value as f32),
            _ => value,
        };
        Value {
            ty,
            operand: Operand::Float(rounded),
        }
    }

    pub fn least_normal(&self, ty: Type) -> Value {
        let bits = self.int(ty.with_kind(Kind::Signed), 1 << (ty.precision() - 1));
        self.reinterpret(bits, Kind::Float)
    }

    /// An instruction such as `add nsw` or `fmul`, with the type of `a`.
    pub fn binary(&self, opcode: &str, a: Value, b: Value) -> Value {
        let fits = if opcode.starts_with('f') {
            a.ty.is_float()
        } else {
            a.ty.is_integer()
        };
        self.require(fits && a.ty.matches(b.ty));
        self.instruction(a.ty, format_args!("{opcode} {a}, {}", b.bare()))
    }

    /// An integer instruction with a constant on the right.
    pub fn binary_with(&self, opcode: &str, a: Value, constant: impl Into<i128>) -> Value {
        self.binary(opcode, a, self.int(a.ty, constant.into()))
    }

    /// `icmp` or `fcmp`, as the operands' type asks.
    pub fn compare(&self, predicate: &str, a: Value, b: Value) -> Value {
        self.require(a.ty.is_number() && a.ty.matches(b.ty));
        let opcode = if a.ty.is_float() { "fcmp" } else { "icmp" };
        let ty = Type::BOOL.with_lanes(a.ty.lanes);
        self.instruction(ty, format_args!("{opcode} {predicate} {a}, {}", b.bare()))
    }

    /// Compares an integer with a constant.
    pub fn compare_with(&self, predicate: &str, a: Value, constant: impl Into<i128>) -> Value {
        self.compare(predicate, a, self.int(a.ty, constant.into()))
    }

    /// `a < b`, by the kind of `a`; false if either is NaN.
    pub fn less(&self, a: Value, b: Value) -> Value {
        let predicate = match a.ty.kind {
            Kind::Float => "olt",
            Kind::Signed => "slt",
            _ => "ult",
        };
        self.compare(predicate, a, b)
    }

    pub fn select(&self, condition: Value, a: Value, b: Value) -> Value {
        self.require(a.ty.matches(b.ty) && [1, a.ty.lanes].contains(&condition.ty.lanes));
        self.instruction(a.ty, format_args!("select {condition}, {a}, {b}"))
    }

    /// Converts between numeric types as C does. Out of an integer's range, the result is poison.
    pub fn cast(&self, value: Value, to: Type) -> Value {
        let from = value.ty;
        self.require(from.is_number() && to.is_number() && from.lanes == to.lanes);
        let opcode = match (from.kind, to.kind) {
            _ if from.matches(to) => return Value { ty: to, ..value },
            (Kind::Float, Kind::Float) if to.bits > from.bits => "fpext",
            (Kind::Float, Kind::Float) => "fptrunc",
            (Kind::Float, Kind::Signed) => "fptosi",
            (Kind::Float, _) => "fptoui",
            (Kind::Signed, Kind::Float) => "sitofp",
            (_, Kind::Float) => "uitofp",
            _ if to.bits < from.bits => "trunc",
            (Kind::Signed, _) => "sext",
            _ => "zext",
        };
        self.instruction(to, format_args!("{opcode} {value} to {to}"))
    }

    /// The same bits as another kind of number.
    pub fn reinterpret(&self, value: Value, kind: Kind) -> Value {
        let to = value.ty.with_kind(kind);
        self.require(value.ty.is_number() && to.is_number() && (to.bits >= 16 || !to.is_float()));
        if value.ty.matches(to) {
            return Value { ty: to, ..value };
        }
        self.instruction(to, format_args!("bitcast {value} to {to}"))
    }

    pub fn call(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        self.instruction(
            result,
            format_args!("call {result} @{name}({})", list(arguments)),
        )
    }

    /// Asks the executor for an id, a barrier or a collective.
    pub fn executor(&self, intrinsic: Intrinsic, result: Type, arguments: &[Value]) -> Value {
        let types = arguments.iter().map(|argument| argument.ty.to_string());
        self.require(types.eq(intrinsic.signature().1));
        self.call(&intrinsic.to_string(), result, arguments)
    }

    /// An LLVM intrinsic whose operands and result have one type.
    pub fn intrinsic(&self, name: &str, arguments: &[Value]) -> Value {
        let ty = arguments[0].ty;
        self.require(arguments.iter().all(|argument| argument.ty.matches(ty)));
        self.call(&format!("llvm.{name}"), ty, arguments)
    }

    /// Calls the compiled library's overload of `name`, if it has one.
    pub fn library(&self, name: &str, result: Type, arguments: &[Value]) -> Option<Value> {
        let operands: String = arguments
            .iter()
            .map(|a| format!(".{}", a.ty.suffix()))
            .collect();
        let symbol = format!("ursa.ocl.{name}.{}{operands}", result.suffix());
        library::text(&symbol).map(|_| self.call(&symbol, result, arguments))
    }

    /// One lane of a vector, or a scalar itself.
    pub fn lane(&self, vector: Value, index: u32) -> Value {
        self.require(index < vector.ty.lanes);
        if vector.ty.lanes == 1 {
            return vector;
        }
        self.instruction(
            vector.ty.element(),
            format_args!("extractelement {vector}, i32 {index}"),
        )
    }

    pub fn lanes(&self, vector: Value) -> Vec<Value> {
        (0..vector.ty.lanes)
            .map(|index| self.lane(vector, index))
            .collect()
    }

    /// The vector of `scalars`, or the only one.
    pub fn vector(&self, scalars: &[Value]) -> Value {
        if let [only] = scalars {
            return *only;
        }
        let ty = scalars[0].ty.with_lanes(scalars.len() as u32);
        self.require(ty.is_number());
        let empty = Value {
            ty,
            operand: Operand::Poison,
        };
        scalars
            .iter()
            .enumerate()
            .fold(empty, |vector, (index, scalar)| {
                self.require(scalar.ty.matches(ty.element()));
                self.instruction(
                    ty,
                    format_args!("insertelement {vector}, {scalar}, i32 {index}"),
                )
            })
    }

    /// A scalar repeated in `lanes` lanes, or a vector itself.
    pub fn splat(&self, value: Value, lanes: u32) -> Value {
        if value.ty.lanes > 1 {
            value
        } else {
            self.vector(&vec![value; lanes as usize])
        }
    }

    /// Applies a scalar operation to each lane of `arguments`.
    pub fn per_lane(
        &self,
        arguments: &[Value],
        operation: impl Fn(&[Value]) -> Option<Value>,
    ) -> Option<Value> {
        let lanes = arguments.first()?.ty.lanes;
        self.require(arguments.iter().all(|argument| argument.ty.lanes == lanes));
        let lane = |index| {
            arguments
                .iter()
                .map(|&a| self.lane(a, index))
                .collect::<Vec<_>>()
        };
        let results: Option<Vec<_>> = (0..lanes).map(|index| operation(&lane(index))).collect();
        Some(self.vector(&results?))
    }

    /// Combines the lanes of a vector, first to last.
    pub fn fold(&self, vector: Value, combine: impl Fn(Value, Value) -> Value) -> Value {
        self.lanes(vector)
            .into_iter()
            .reduce(combine)
            .expect("a type has a lane")
    }

    /// The address of element `index` of an array of `element`.
    pub fn offset(&self, pointer: Value, element: Type, index: Value) -> Value {
        self.require(pointer.ty == Type::POINTER && index.ty.matches(Type::ULONG));
        let text = format_args!("getelementptr {element}, {pointer}, {index}");
        self.instruction(Type::POINTER, text)
    }

    /// Loads from an address that is aligned for one lane.
    pub fn load(&self, ty: Type, pointer: Value) -> Value {
        self.require(pointer.ty == Type::POINTER && ty != Type::VOID);
        self.instruction(
            ty,
            format_args!("load {ty}, {pointer}, align {}", ty.bits / 8),
        )
    }

    /// Stores to an address that is aligned for one lane.
    pub fn store(&self, value: Value, pointer: Value) -> Value {
        self.require(pointer.ty == Type::POINTER);
        let text = format_args!("store {value}, {pointer}, align {}", value.ty.bits / 8);
        self.instruction(Type::VOID, text)
    }
}

fn list(values: &[Value]) -> String {
    values
        .iter()
        .map(Value::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}
