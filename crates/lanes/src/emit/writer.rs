//! Writes the instructions of one LLVM function as text.

use std::fmt::{self, Display, Write};
use std::rc::Rc;

use crate::ir::{Cast, Type};

/// A scalar, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ty {
    pub element: Type,
    pub lanes: Option<u32>,
}

impl Ty {
    pub fn vector(element: Type, lanes: u32) -> Ty {
        Ty {
            element,
            lanes: Some(lanes),
        }
    }

    /// As many of another element.
    pub fn of(self, element: Type) -> Ty {
        Ty { element, ..self }
    }

    pub fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    pub fn named(self, name: impl Display) -> Reg {
        Reg {
            ty: self,
            name: name.to_string().into(),
        }
    }

    /// The constant with `value` in every lane.
    pub fn filled(self, value: impl Display) -> Reg {
        match self.lanes {
            Some(_) => self.named(format_args!("splat ({} {value})", self.element)),
            None => self.named(value),
        }
    }

    pub fn int(self, value: i64) -> Reg {
        self.filled(self.element.wrap(value))
    }

    pub fn zero(self) -> Reg {
        self.named("zeroinitializer")
    }

    /// The integer vector `0, step, 2 * step, ...`.
    pub fn ramp(self, step: i64) -> Reg {
        let element = |lane: u32| self.element.wrap(step.wrapping_mul(lane.into()));
        let elements: Vec<_> = (0..self.count())
            .map(|lane| format!("{} {}", self.element, element(lane)))
            .collect();
        self.named(format_args!("<{}>", elements.join(", ")))
    }
}

impl From<Type> for Ty {
    fn from(element: Type) -> Ty {
        Ty {
            element,
            lanes: None,
        }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.lanes {
            Some(lanes) => write!(f, "<{lanes} x {}>", self.element),
            None => self.element.fmt(f),
        }
    }
}

/// An LLVM operand. It prints with its type.
#[derive(Clone, Debug)]
pub struct Reg {
    pub ty: Ty,
    pub name: Rc<str>,
}

impl Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.name)
    }
}

pub fn long(value: i64) -> Reg {
    Ty::from(Type::I64).int(value)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Label(u32);

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%b{}", self.0)
    }
}

/// A stack slot, which LLVM turns into a register.
#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: Ty,
    pub address: Reg,
}

/// Metadata numbers far above any that the rest of the module uses.
const LIKELY: &str = "!4000000000";
pub const NON_TEMPORAL: &str = "!4000000001";
const UNROLLED: &str = "!4000000002";
pub const METADATA: &str = r#"!4000000000 = !{!"branch_weights", i32 200, i32 1}
!4000000001 = !{i32 1}
!4000000002 = distinct !{!4000000002, !{!"llvm.loop.unroll.count", i32 4}}
"#;

#[derive(Default)]
pub struct Writer {
    allocas: String,
    body: String,
    names: u32,
    /// The block that is being written.
    pub current: Label,
}

impl Writer {
    pub fn finish(self) -> String {
        format!("b0:\n{}{}", self.allocas, self.body)
    }

    pub fn fresh(&mut self, ty: impl Into<Ty>) -> Reg {
        self.names += 1;
        ty.into().named(format_args!("%t{}", self.names))
    }

    pub fn line(&mut self, instruction: fmt::Arguments) {
        let _ = writeln!(self.body, "  {instruction}");
    }

    pub fn define(&mut self, result: &Reg, instruction: fmt::Arguments) {
        self.line(format_args!("{} = {instruction}", result.name));
    }

    pub fn op(&mut self, ty: impl Into<Ty>, instruction: fmt::Arguments) -> Reg {
        let result = self.fresh(ty);
        self.define(&result, instruction);
        result
    }

    pub fn label(&mut self) -> Label {
        self.names += 1;
        Label(self.names)
    }

    pub fn start(&mut self, label: Label) {
        self.current = label;
        let _ = writeln!(self.body, "b{}:", label.0);
    }

    pub fn jump(&mut self, target: Label) {
        self.line(format_args!("br label {target}"));
    }

    /// A back edge that asks LLVM to unroll its loop.
    pub fn repeat_unrolled(&mut self, header: Label) {
        self.line(format_args!("br label {header}, !llvm.loop {UNROLLED}"));
    }

    /// Goes on in a new block, which a later branch can come back to.
    pub fn start_loop(&mut self) -> Label {
        let header = self.label();
        self.jump(header);
        self.start(header);
        header
    }

    pub fn branch(&mut self, condition: &Reg, yes: Label, no: Label) {
        self.line(format_args!("br {condition}, label {yes}, label {no}"));
    }

    pub fn likely_branch(&mut self, condition: &Reg, yes: Label, no: Label) {
        self.line(format_args!(
            "br {condition}, label {yes}, label {no}, !prof {LIKELY}"
        ));
    }

    /// Goes to `targets[value - first]`.
    pub fn switch(&mut self, value: &Reg, first: usize, targets: &[Label]) {
        let case =
            |(index, target): (usize, &Label)| format!(" {} {index}, label {target}", value.ty);
        let cases: String = (first..).zip(targets).map(case).collect();
        self.line(format_args!(
            "switch {value}, label {} [{cases} ]",
            targets[0]
        ));
    }

    /// Leaves for `target` if `condition` holds, else goes on in a new block.
    pub fn jump_if(&mut self, condition: &Reg, target: Label) {
        let next = self.label();
        self.branch(condition, target, next);
        self.start(next);
    }

    pub fn jump_unless(&mut self, condition: &Reg, target: Label) {
        let next = self.label();
        self.branch(condition, next, target);
        self.start(next);
    }

    pub fn variable(&mut self, ty: impl Into<Ty>) -> Variable {
        let (ty, address) = (ty.into(), self.fresh(Type::Ptr));
        let align = (ty.element.bytes() * ty.count())
            .next_power_of_two()
            .min(64);
        let _ = writeln!(
            self.allocas,
            "  {} = alloca {ty}, align {align}",
            address.name
        );
        Variable { ty, address }
    }

    /// The address of this many bytes on the stack.
    pub fn bytes(&mut self, count: u64) -> Reg {
        let address = self.fresh(Type::Ptr);
        let _ = writeln!(
            self.allocas,
            "  {} = alloca [{count} x i8], align 16",
            address.name
        );
        address
    }

    pub fn variable_with(&mut self, initial: &Reg) -> Variable {
        let variable = self.variable(initial.ty);
        self.set(&variable, initial);
        variable
    }

    pub fn get(&mut self, variable: &Variable) -> Reg {
        self.load(variable.ty, &variable.address)
    }

    pub fn set(&mut self, variable: &Variable, value: &Reg) {
        self.store(value, &variable.address);
    }

    /// Assumes no alignment.
    pub fn load(&mut self, ty: impl Into<Ty>, address: &Reg) -> Reg {
        let ty = ty.into();
        self.op(ty, format_args!("load {ty}, {address}, align 1"))
    }

    pub fn load_volatile(&mut self, ty: impl Into<Ty>, address: &Reg) -> Reg {
        let ty = ty.into();
        self.op(ty, format_args!("load volatile {ty}, {address}, align 1"))
    }

    pub fn store(&mut self, value: &Reg, address: &Reg) {
        self.line(format_args!("store {value}, {address}, align 1"));
    }

    pub fn binary(&mut self, opcode: impl Display, left: &Reg, right: &Reg) -> Reg {
        self.op(left.ty, format_args!("{opcode} {left}, {}", right.name))
    }

    pub fn with_int(&mut self, opcode: &str, left: &Reg, right: i64) -> Reg {
        self.binary(opcode, left, &left.ty.int(right))
    }

    pub fn compare(&mut self, predicate: impl Display, left: &Reg, right: &Reg) -> Reg {
        self.op(
            left.ty.of(Type::BOOL),
            format_args!("icmp {predicate} {left}, {}", right.name),
        )
    }

    pub fn compare_int(&mut self, predicate: &str, left: &Reg, right: i64) -> Reg {
        self.compare(predicate, left, &left.ty.int(right))
    }

    /// The conjunction of scalar conditions, unless there is none.
    pub fn all_of(&mut self, conditions: impl IntoIterator<Item = Reg>) -> Option<Reg> {
        conditions
            .into_iter()
            .reduce(|a, b| self.binary("and", &a, &b))
    }

    pub fn select(&mut self, condition: &Reg, chosen: &Reg, otherwise: &Reg) -> Reg {
        self.op(
            chosen.ty,
            format_args!("select {condition}, {chosen}, {otherwise}"),
        )
    }

    pub fn freeze(&mut self, value: &Reg) -> Reg {
        self.op(value.ty, format_args!("freeze {value}"))
    }

    pub fn cast(&mut self, cast: Cast, value: &Reg, element: Type) -> Reg {
        let ty = value.ty.of(element);
        if ty == value.ty {
            value.clone()
        } else {
            self.op(ty, format_args!("{cast} {value} to {ty}"))
        }
    }

    /// Truncates an integer, or widens it by `extend`.
    pub fn resize(&mut self, extend: Cast, value: &Reg, element: Type) -> Reg {
        let narrows = element.bits() < value.ty.element.bits();
        self.cast(if narrows { Cast::Trunc } else { extend }, value, element)
    }

    pub fn bitcast(&mut self, value: &Reg, ty: impl Into<Ty>) -> Reg {
        let ty = ty.into();
        self.op(ty, format_args!("bitcast {value} to {ty}"))
    }

    pub fn offset(&mut self, pointer: &Reg, bytes: &Reg) -> Reg {
        let ty = Ty {
            element: Type::Ptr,
            lanes: pointer.ty.lanes.or(bytes.ty.lanes),
        };
        self.op(ty, format_args!("getelementptr i8, {pointer}, {bytes}"))
    }

    pub fn offset_by(&mut self, pointer: &Reg, bytes: i64) -> Reg {
        if bytes == 0 {
            pointer.clone()
        } else {
            self.offset(pointer, &long(bytes))
        }
    }

    pub fn element(&mut self, pointer: &Reg, index: &Reg, scale: i64) -> Reg {
        let bytes = self.with_int("mul", index, scale);
        self.offset(pointer, &bytes)
    }

    /// Calls `llvm.{name}`. LLVM's parser declares it and completes its name.
    pub fn intrinsic(&mut self, ty: impl Into<Ty>, name: &str, args: &[&dyn Display]) -> Reg {
        let (ty, args) = (ty.into(), list(args));
        self.op(ty, format_args!("call {ty} @llvm.{name}({args})"))
    }

    pub fn extract(&mut self, vector: &Reg, lane: &Reg) -> Reg {
        self.op(
            vector.ty.element,
            format_args!("extractelement {vector}, {lane}"),
        )
    }

    pub fn build_vector(&mut self, elements: &[Reg]) -> Reg {
        let ty = Ty::vector(elements[0].ty.element, elements.len() as u32);
        elements
            .iter()
            .enumerate()
            .fold(ty.named("poison"), |vector, (lane, element)| {
                self.op(
                    ty,
                    format_args!("insertelement {vector}, {element}, i32 {lane}"),
                )
            })
    }

    pub fn splat(&mut self, scalar: &Reg, lanes: u32) -> Reg {
        let ty = Ty::vector(scalar.ty.element, lanes);
        let first = self.op(
            ty,
            format_args!("insertelement {ty} poison, {scalar}, i32 0"),
        );
        let zeros = ty.of(Type::I32).zero();
        self.op(
            ty,
            format_args!("shufflevector {first}, {ty} poison, {zeros}"),
        )
    }

    /// Picks from the lanes of `first` followed by those of `second`.
    pub fn shuffle(&mut self, first: &Reg, second: &Reg, picks: impl Iterator<Item = u32>) -> Reg {
        let picks: Vec<_> = picks.map(|pick| format!("i32 {pick}")).collect();
        let ty = Ty::vector(first.ty.element, picks.len() as u32);
        let (mask, picks) = (ty.of(Type::I32), picks.join(", "));
        self.op(
            ty,
            format_args!("shufflevector {first}, {second}, {mask} <{picks}>"),
        )
    }

    pub fn permute(&mut self, vector: &Reg, picks: impl Iterator<Item = u32>) -> Reg {
        self.shuffle(vector, &vector.ty.named("poison"), picks)
    }

    /// Joins a power-of-two number of vectors of one type.
    pub fn concatenate(&mut self, parts: &[Reg]) -> Reg {
        if let [only] = parts {
            return only.clone();
        }
        let (low, high) = parts.split_at(parts.len() / 2);
        let (low, high) = (self.concatenate(low), self.concatenate(high));
        self.shuffle(&low, &high, 0..2 * low.ty.count())
    }

    pub fn halves(&mut self, vector: &Reg) -> [Reg; 2] {
        let half = vector.ty.count() / 2;
        [0, half].map(|start| self.permute(vector, start..start + half))
    }
}

pub fn list(items: &[impl Display]) -> String {
    items
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}
