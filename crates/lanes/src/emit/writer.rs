//! Writes the instructions of one LLVM function as text.

use std::fmt::{self, Display, Write};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::{Cast, Ordering, RmwOp, Type};

/// A scalar, or a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub element: Type,
    pub lanes: Option<u32>,
}

impl Ty {
    pub fn vector(element: Type, lanes: u32) -> Ty {
        let lanes = Some(lanes);
        Ty { element, lanes }
    }

    /// As many of another element.
    pub fn of(self, element: Type) -> Ty {
        Ty { element, ..self }
    }

    pub fn count(self) -> u32 {
        self.lanes.unwrap_or(1)
    }

    pub fn bytes(self) -> u32 {
        self.count() * self.element.bytes()
    }

    pub fn named(self, name: impl Display) -> Reg {
        let name = name.to_string().into();
        Reg { ty: self, name }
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
        let elements = (0..self.count()).map(|lane| format!("{} {}", self.element, element(lane)));
        self.named(format_args!("<{}>", list(elements)))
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

pub fn word(value: i64) -> Reg {
    Ty::from(Type::I32).int(value)
}

pub fn boolean(value: bool) -> Reg {
    Ty::from(Type::BOOL).int(value.into())
}

pub fn parameter(ty: Type, name: &str) -> Reg {
    Ty::from(ty).named(name)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Label(u32);

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "%b{}", self.0)
    }
}

/// A place in memory. LLVM turns those on the stack into registers.
#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: Ty,
    pub address: Reg,
}

const LIKELY: &str = "!0";
pub const NON_TEMPORAL: &str = "!1";
/// What a back edge can ask LLVM to do with its loop.
pub const UNROLLED: &str = "!2";
pub const LEFT_SCALAR: &str = "!3";
pub const METADATA: &str = r#"!0 = !{!"branch_weights", i32 200, i32 1}
!1 = !{i32 1}
!2 = distinct !{!2, !{!"llvm.loop.unroll.count", i32 4}}
!3 = distinct !{!3, !{!"llvm.loop.vectorize.enable", i1 false}}
"#;

#[derive(Default)]
pub struct Writer {
    allocas: String,
    body: String,
    names: u32,
    variables: FxHashMap<(&'static str, usize, Ty), Variable>,
    /// The block that is being written.
    pub current: Label,
}

impl Writer {
    pub fn text(&self) -> String {
        format!("b0:\n{}{}", self.allocas, self.body)
    }

    fn fresh(&mut self, ty: impl Into<Ty>) -> Reg {
        self.names += 1;
        ty.into().named(format_args!("%t{}", self.names))
    }

    pub fn line(&mut self, instruction: fmt::Arguments) {
        let _ = writeln!(self.body, "  {instruction}");
    }

    pub fn op(&mut self, ty: impl Into<Ty>, instruction: fmt::Arguments) -> Reg {
        let result = self.fresh(ty);
        self.line(format_args!("{} = {instruction}", result.name));
        result
    }

    pub fn label(&mut self) -> Label {
        self.names += 1;
        Label(self.names)
    }

    pub fn labels<const N: usize>(&mut self) -> [Label; N] {
        std::array::from_fn(|_| self.label())
    }

    pub fn start(&mut self, label: Label) {
        self.current = label;
        let _ = writeln!(self.body, "b{}:", label.0);
    }

    pub fn jump(&mut self, target: Label) {
        self.line(format_args!("br label {target}"));
    }

    pub fn repeat(&mut self, header: Label, wish: &str) {
        self.line(format_args!("br label {header}, !llvm.loop {wish}"));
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
        let targets = format_args!("label {yes}, label {no}");
        self.line(format_args!("br {condition}, {targets}, !prof {LIKELY}"));
    }

    /// Goes to `targets[value - first]`.
    pub fn switch(&mut self, value: &Reg, first: usize, targets: &[Label]) {
        let (ty, default) = (value.ty, targets[0]);
        let case = |(index, target)| format!(" {ty} {index}, label {target}");
        let cases: String = (first..).zip(targets).map(case).collect();
        self.line(format_args!("switch {value}, label {default} [{cases} ]"));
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

    /// Steps a counter, and says whether it is still below `end`.
    pub fn advance(&mut self, counter: &Variable, step: u32, end: &Reg) -> Reg {
        let now = self.get(counter);
        let next = self.with_int("add nuw", &now, step.into());
        self.set(counter, &next);
        self.compare("ult", &next, end)
    }

    fn alloca(&mut self, ty: impl Display, align: u32) -> Reg {
        let address = self.fresh(Type::Ptr);
        let name = &address.name;
        let _ = writeln!(self.allocas, "  {name} = alloca {ty}, align {align}");
        address
    }

    /// The address of this many bytes on the stack.
    pub fn bytes(&mut self, count: u64) -> Reg {
        self.alloca(format_args!("[{count} x i8]"), 16)
    }

    fn new_variable(&mut self, ty: Ty) -> Variable {
        let address = self.alloca(ty, ty.bytes().next_power_of_two().min(64));
        Variable { ty, address }
    }

    /// The function's one variable of this purpose, number and type.
    pub fn variable(
        &mut self,
        purpose: &'static str,
        number: usize,
        ty: impl Into<Ty>,
    ) -> Variable {
        let key = (purpose, number, ty.into());
        self.variables.get(&key).cloned().unwrap_or_else(|| {
            let new = self.new_variable(key.2);
            self.variables.entry(key).or_insert(new).clone()
        })
    }

    pub fn variable_at(&mut self, area: &Reg, offset: u64, ty: impl Into<Ty>) -> Variable {
        let (ty, address) = (ty.into(), self.offset_by(area, offset as i64));
        Variable { ty, address }
    }

    pub fn variable_with(&mut self, initial: &Reg) -> Variable {
        let variable = self.new_variable(initial.ty);
        self.set(&variable, initial);
        variable
    }

    pub fn get(&mut self, variable: &Variable) -> Reg {
        self.load(variable.ty, &variable.address)
    }

    pub fn set(&mut self, variable: &Variable, value: &Reg) {
        self.store(value, &variable.address);
    }

    /// Sign-extends or truncates `value` to the variable's type.
    pub fn set_resized(&mut self, variable: &Variable, value: &Reg) {
        let resized = self.resize(Cast::SExt, value, variable.ty.element);
        self.set(variable, &resized);
    }

    /// Assumes no alignment.
    pub fn load(&mut self, ty: impl Into<Ty>, address: &Reg) -> Reg {
        let ty = ty.into();
        self.op(ty, format_args!("load {ty}, {address}, align 1"))
    }

    pub fn load_at(&mut self, ty: impl Into<Ty>, start: &Reg, offset: u64) -> Reg {
        let place = self.variable_at(start, offset, ty);
        self.get(&place)
    }

    pub fn store(&mut self, value: &Reg, address: &Reg) {
        self.line(format_args!("store {value}, {address}, align 1"));
    }

    pub fn atomic_rmw(&mut self, op: RmwOp, [address, operand]: [&Reg; 2], order: Ordering) -> Reg {
        let text = format_args!("atomicrmw {op} {address}, {operand} {order}");
        self.op(operand.ty, text)
    }

    pub fn binary(&mut self, opcode: impl Display, left: &Reg, right: &Reg) -> Reg {
        self.op(left.ty, format_args!("{opcode} {left}, {}", right.name))
    }

    pub fn with_int(&mut self, opcode: &str, left: &Reg, right: i64) -> Reg {
        self.binary(opcode, left, &left.ty.int(right))
    }

    pub fn compare(&mut self, predicate: impl Display, left: &Reg, right: &Reg) -> Reg {
        let text = format_args!("icmp {predicate} {left}, {}", right.name);
        self.op(left.ty.of(Type::BOOL), text)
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
        let text = format_args!("select {condition}, {chosen}, {otherwise}");
        self.op(chosen.ty, text)
    }

    pub fn freeze(&mut self, value: &Reg) -> Reg {
        self.op(value.ty, format_args!("freeze {value}"))
    }

    pub fn cast(&mut self, cast: Cast, value: &Reg, element: Type) -> Reg {
        let ty = value.ty.of(element);
        if ty == value.ty {
            return value.clone();
        }
        self.op(ty, format_args!("{cast} {value} to {ty}"))
    }

    /// Truncates an integer, or widens it by `extend`.
    pub fn resize(&mut self, extend: Cast, value: &Reg, element: Type) -> Reg {
        let narrows = element.bits() < value.ty.element.bits();
        self.cast(if narrows { Cast::Trunc } else { extend }, value, element)
    }

    pub fn offset(&mut self, pointer: &Reg, bytes: &Reg) -> Reg {
        let (element, lanes) = (Type::Ptr, pointer.ty.lanes.or(bytes.ty.lanes));
        let ty = Ty { element, lanes };
        self.op(ty, format_args!("getelementptr i8, {pointer}, {bytes}"))
    }

    pub fn offset_by(&mut self, pointer: &Reg, bytes: i64) -> Reg {
        match bytes {
            0 => pointer.clone(),
            _ => self.offset(pointer, &long(bytes)),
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

    /// The same for an intrinsic that has no result.
    pub fn effect(&mut self, name: &str, args: &[&dyn Display]) {
        self.line(format_args!("call void @llvm.{name}({})", list(args)));
    }

    pub fn unsigned_minimum(&mut self, left: &Reg, right: &Reg) -> Reg {
        self.intrinsic(left.ty, "umin", &[left, right])
    }

    /// Of bits that are not all zero.
    pub fn trailing_zeros(&mut self, bits: &Reg) -> Reg {
        self.intrinsic(bits.ty, "cttz", &[bits, &"i1 true"])
    }

    pub fn extract(&mut self, vector: &Reg, lane: &Reg) -> Reg {
        let text = format_args!("extractelement {vector}, {lane}");
        self.op(vector.ty.element, text)
    }

    fn insert(&mut self, vector: Reg, (lane, element): (usize, &Reg)) -> Reg {
        let text = format_args!("insertelement {vector}, {element}, i32 {lane}");
        self.op(vector.ty, text)
    }

    pub fn build_vector(&mut self, elements: &[Reg]) -> Reg {
        let empty = Ty::vector(elements[0].ty.element, elements.len() as u32).named("poison");
        (elements.iter().enumerate()).fold(empty, |vector, lane| self.insert(vector, lane))
    }

    pub fn splat(&mut self, scalar: &Reg, lanes: u32) -> Reg {
        let ty = Ty::vector(scalar.ty.element, lanes);
        let (empty, zeros) = (ty.named("poison"), ty.of(Type::I32).zero());
        let first = self.insert(empty.clone(), (0, scalar));
        self.op(ty, format_args!("shufflevector {first}, {empty}, {zeros}"))
    }

    /// Picks from the lanes of `first` followed by those of `second`.
    pub fn shuffle(&mut self, first: &Reg, second: &Reg, picks: impl Iterator<Item = u32>) -> Reg {
        let picks: Vec<_> = picks.map(|pick| format!("i32 {pick}")).collect();
        let ty = Ty::vector(first.ty.element, picks.len() as u32);
        let (mask, picks) = (ty.of(Type::I32), picks.join(", "));
        let text = format_args!("shufflevector {first}, {second}, {mask} <{picks}>");
        self.op(ty, text)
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

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}
