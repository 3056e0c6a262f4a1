//! Gives each value in the form that a user needs: lane 0's scalar, or a vector of all lanes.

use rustc_hash::FxHashMap;

use super::writer::{Reg, Ty, Variable, long};
use super::{Emitter, Purpose, parameter};
use crate::analysis::shape::Shape;
use crate::analysis::storage::{Home, Saved, stored_type};
use crate::ir::{Cast, Op, Source, Type, Value};
use ursa_ir::Field;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    First,
    Vector,
    Result(usize),
}

/// The registers that are available where the writer stands.
#[derive(Default)]
pub struct Cache {
    registers: FxHashMap<(Value, Form), Reg>,
    /// The keys, in the order in which they were added.
    added: Vec<(Value, Form)>,
}

impl Cache {
    fn insert(&mut self, value: Value, form: Form, register: Reg) {
        self.added.push((value, form));
        self.registers.insert((value, form), register);
    }

    pub fn set_results(&mut self, value: Value, results: Vec<Reg>) {
        for (index, result) in results.into_iter().enumerate() {
            self.insert(value, Form::Result(index), result);
        }
    }

    pub fn result(&self, value: Value, index: usize) -> Reg {
        self.registers[&(value, Form::Result(index))].clone()
    }
}

impl Emitter<'_> {
    /// Forgets afterwards what `emit` computed, since its code does not dominate what follows.
    pub(super) fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.cache.added.len();
        let result = emit(self);
        for key in self.cache.added.drain(mark..) {
            self.cache.registers.remove(&key);
        }
        result
    }

    fn cached(&mut self, value: Value, form: Form, make: impl FnOnce(&mut Self) -> Reg) -> Reg {
        if let Some(known) = self.cache.registers.get(&(value, form)) {
            return known.clone();
        }
        let register = make(self);
        self.cache.insert(value, form, register.clone());
        register
    }

    /// Lane 0 of a linear value.
    pub(super) fn first(&mut self, value: Value) -> Reg {
        self.cached(value, Form::First, |this| {
            let inst = &this.function[value];
            match &inst.op {
                Op::Int(constant) => Ty::from(inst.ty).named(constant),
                Op::Literal(text) => Ty::from(inst.ty).named(text),
                Op::Source(source) => this.source(*source, inst.ty),
                _ if this.plan.storage.homes[value] == Home::Variable => this.read(value),
                // Saying so lets LLVM fold the shuffles that are indexed by it.
                _ if this.shapes[value].linear().is_some_and(|l| l.zeros == 64) => {
                    Ty::from(inst.ty).zero()
                }
                _ => {
                    let operands: Vec<_> = inst.args.iter().map(|&arg| this.first(arg)).collect();
                    this.compute(inst, &operands)
                }
            }
        })
    }

    /// All lanes of any value. Booleans come as masks.
    pub(super) fn vector(&mut self, value: Value) -> Reg {
        self.cached(value, Form::Vector, |this| {
            match this.shapes[value].exact() {
                Some(_) => this.spread(value),
                None if this.plan.storage.homes[value] == Home::Variable => this.read(value),
                None => this.compute_vector(value),
            }
        })
    }

    /// All lanes of a linear value, right wherever its guards hold.
    pub(super) fn spread(&mut self, value: Value) -> Reg {
        let inst = &self.function[value];
        let ty = self.vector_type(inst.ty);
        match &inst.op {
            Op::Int(constant) => return ty.filled(constant),
            Op::Literal(text) => return ty.filled(text),
            _ => {}
        }
        let first = self.first(value);
        let stride = self.shapes[value]
            .linear()
            .map_or(0, |linear| linear.stride);
        if stride != 0 && inst.ty == Type::Ptr {
            return self.out.offset(&first, &ty.of(Type::I64).ramp(stride));
        }
        let first = self.out.cast(Cast::SExt, &first, ty.element);
        let all = self.out.splat(&first, self.width);
        if stride == 0 {
            all
        } else {
            self.out.binary("add", &all, &ty.ramp(stride))
        }
    }

    /// The form in which a value of this shape is kept.
    pub(super) fn in_shape(&mut self, value: Value, shape: Shape) -> Reg {
        if shape.linear().is_some() {
            self.first(value)
        } else {
            self.vector(value)
        }
    }

    pub(super) fn vector_type(&self, ty: Type) -> Ty {
        self.lanes_of(if ty == Type::BOOL {
            self.mask_element
        } else {
            ty
        })
    }

    fn kept_type(&self, value: Value) -> Ty {
        let ty = self.function[value].ty;
        if self.shapes[value].linear().is_some() {
            ty.into()
        } else {
            self.vector_type(ty)
        }
    }

    pub(super) fn pure_instruction(&mut self, value: Value) {
        let inst = &self.function[value];
        let is_linear = self.shapes[value].linear().is_some();
        match self.plan.storage.homes[value] {
            // Computing it here as well lets LLVM share it among the blocks that use it.
            Home::OnDemand | Home::Launch if is_linear => drop(self.first(value)),
            Home::OnDemand | Home::Launch => {}
            Home::Block => drop(self.in_shape(value, self.shapes[value])),
            Home::Variable if is_linear => {
                let operands: Vec<_> = inst.args.iter().map(|&arg| self.first(arg)).collect();
                let result = self.compute(inst, &operands);
                self.assign(value, result);
            }
            Home::Variable => {
                let result = self.compute_vector(value);
                self.assign(value, result);
            }
        }
    }

    /// Records the result of an instruction.
    pub(super) fn assign(&mut self, value: Value, result: Reg) {
        let result = self.widen_bool(&result);
        if self.plan.storage.homes[value] == Home::Variable {
            let variable = self.variable_of(value);
            self.out.set(&variable, &result);
        }
        let form = if result.ty.lanes.is_some() {
            Form::Vector
        } else {
            Form::First
        };
        self.cache.insert(value, form, result);
    }

    pub(super) fn variable_of(&mut self, value: Value) -> Variable {
        self.variable(Purpose::Value(value), self.kept_type(value))
    }

    pub(super) fn is_defined_in_region(&self, value: Value) -> bool {
        let block = self.plan.storage.liveness.defined_in[value];
        block.is_some_and(|block| self.place.blocks[block.index()])
    }

    fn read(&mut self, value: Value) -> Reg {
        match self.plan.storage.saved.get(&value) {
            Some(&saved) if !self.is_defined_in_region(value) => self.restore(value, saved),
            _ => {
                let variable = self.variable_of(value);
                self.out.get(&variable)
            }
        }
    }

    fn saved_place(&mut self, value: Value, saved: Saved) -> Variable {
        let (area, offset) = match saved {
            Saved::Once(offset) => (&self.place.shared, offset),
            Saved::Slot(offset) => (&self.place.state, offset),
        };
        let address = self.out.offset_by(area, offset as i64);
        Variable {
            ty: self
                .kept_type(value)
                .of(stored_type(self.function[value].ty)),
            address,
        }
    }

    /// The value as it was at the last barrier.
    pub(super) fn restore(&mut self, value: Value, saved: Saved) -> Reg {
        let place = self.saved_place(value, saved);
        let stored = self.out.get(&place);
        let ty = self.kept_type(value);
        self.out.resize(Cast::SExt, &stored, ty.element)
    }

    pub(super) fn save(&mut self, value: Value, saved: Saved) {
        let (place, current) = (
            self.saved_place(value, saved),
            self.in_shape(value, self.shapes[value]),
        );
        let stored = self.out.resize(Cast::SExt, &current, place.ty.element);
        self.out.set(&place, &stored);
    }

    pub(super) fn field(&mut self, field: Field) -> Reg {
        let address = self
            .out
            .offset_by(&parameter("%frame"), 8 * field.index() as i64);
        self.out.load(Type::I64, &address)
    }

    pub(super) fn source(&mut self, source: Source, ty: Type) -> Reg {
        match source {
            Source::Item => self.place.item.clone(),
            Source::Outer => self.place.outer.clone(),
            Source::Lane => long(0),
            Source::Frame(field) => self.field(field),
            Source::Arguments => parameter("%args"),
            Source::Argument(offset) => {
                let address = self.out.offset_by(&parameter("%args"), offset as i64);
                self.out.load(ty, &address)
            }
            Source::Local => parameter("%local"),
            Source::Private(offset) => self.out.offset_by(&self.place.state, offset as i64),
            Source::Exchange(array) => self
                .out
                .offset_by(&parameter("%state"), self.plan.state.exchange(array) as i64),
        }
    }
}
