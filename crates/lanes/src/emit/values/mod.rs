//! Gives each value as a user needs it: lane 0's scalar, or a vector of all lanes.

pub mod guards;
mod vectors;

use rustc_hash::FxHashMap;
use ursa_ir::Field;

use super::arithmetic;
use super::branches::Emit;
use super::masks::Lanes;
use super::writer::{Reg, Ty, Variable, long, parameter};
use crate::Counts;
use crate::analysis::shape::{Shape, Shapes};
use crate::analysis::storage::{Home, Saved, stored_type};
use crate::ir::{Cast, Function, Inst, Op, Source, Type, Value};
use crate::plan::Plan;

/// A writer that knows where the kernel's values are.
pub struct Values<'a> {
    pub out: Lanes,
    pub plan: &'a Plan,
    pub function: &'a Function,
    pub shapes: &'a Shapes,
    pub width: u32,
    pub place: Place,
    pub counts: Counts,
    /// The registers that are available where the writer stands.
    known: FxHashMap<(Value, View), Reg>,
    /// Their keys, in the order in which they were added.
    added: Vec<(Value, View)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum View {
    First,
    Vector,
    Result(usize),
}

/// Where in the function the writer stands.
pub struct Place {
    pub outer: Reg,
    pub item: Reg,
    /// The address of the chunk's state.
    pub state: Reg,
    /// The address of the values that the group shares across barriers.
    pub shared: Reg,
    /// Whether each block is in the region.
    pub blocks: Vec<bool>,
    pub is_in_loop: bool,
    /// Where whole vectors were loaded from, in this block and since its last effect.
    pub loaded_from: FxHashMap<Value, Reg>,
}

impl Emit for Values<'_> {
    fn out(&mut self) -> &mut Lanes {
        &mut self.out
    }

    fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.added.len();
        let result = emit(self);
        for key in self.added.drain(mark..) {
            self.known.remove(&key);
        }
        result
    }
}

impl<'a> Values<'a> {
    /// The place is that of a function with these parameters, until a loop in it sets another.
    pub fn new(plan: &'a Plan, counts: Counts) -> Self {
        let (kernel, width) = (&*plan.kernel, plan.kernel.width);
        let mask_type = Ty::vector(plan.mask_element, width);
        Values {
            out: Lanes::new(mask_type, plan.machine.vector_bits),
            plan,
            function: &kernel.function,
            shapes: &kernel.shapes,
            width,
            place: Place {
                outer: parameter(Type::I64, "%outer"),
                item: parameter(Type::I64, "%item"),
                state: parameter(Type::Ptr, "%state"),
                shared: parameter(Type::Ptr, "%shared"),
                blocks: vec![true; kernel.function.blocks.len()],
                is_in_loop: false,
                loaded_from: FxHashMap::default(),
            },
            counts,
            known: FxHashMap::default(),
            added: Vec::new(),
        }
    }

    fn remember(&mut self, value: Value, view: View, register: Reg) -> Reg {
        self.added.push((value, view));
        self.known.insert((value, view), register.clone());
        register
    }

    /// Lane 0 of a linear value.
    pub fn first(&mut self, value: Value) -> Reg {
        if let Some(known) = self.known.get(&(value, View::First)) {
            return known.clone();
        }
        let (inst, ty) = (&self.function[value], Ty::from(self.function[value].ty));
        let register = match &inst.op {
            Op::Int(constant) => ty.named(constant),
            Op::Literal(text) => ty.named(text),
            Op::Source(source) => self.source(*source, inst.ty),
            _ if self.plan.storage.homes[value] == Home::Variable => self.read(value),
            // Saying so lets LLVM fold the shuffles that are indexed by it.
            _ if self.shapes[value].linear().is_some_and(|l| l.zeros == 64) => ty.zero(),
            _ => self.compute_first(inst),
        };
        self.remember(value, View::First, register)
    }

    fn compute_first(&mut self, inst: &Inst) -> Reg {
        let Op::Pick(lane) = inst.op else {
            return self.compute_from(inst, Self::first);
        };
        let (operand, lane) = (inst.args[0], i64::from(lane));
        let Some(linear) = self.shapes[operand].exact() else {
            let vector = self.plain_vector(operand);
            return self.out.extract(&vector, &long(lane));
        };
        let (first, distance) = (self.first(operand), linear.stride.wrapping_mul(lane));
        match inst.ty {
            Type::Ptr => self.out.offset_by(&first, distance),
            _ if distance == 0 => first,
            _ => self.out.with_int("add", &first, distance),
        }
    }

    /// All lanes of any value. Booleans come as masks.
    pub fn vector(&mut self, value: Value) -> Reg {
        if let Some(known) = self.known.get(&(value, View::Vector)) {
            return known.clone();
        }
        let register = match self.shapes[value].exact() {
            Some(_) => vectors::spread(self, value),
            None if self.plan.storage.homes[value] == Home::Variable => self.read(value),
            None => vectors::compute(self, value),
        };
        self.remember(value, View::Vector, register)
    }

    /// All lanes of a value, with booleans as single bits.
    pub fn plain_vector(&mut self, value: Value) -> Reg {
        let vector = self.vector(value);
        match self.function[value].ty {
            Type::BOOL => self.out.narrow_mask(&vector),
            _ => vector,
        }
    }

    /// The value as one of this shape is kept.
    pub fn in_shape(&mut self, value: Value, shape: Shape) -> Reg {
        match shape {
            Shape::Linear(_) => self.first(value),
            Shape::Varying => self.vector(value),
        }
    }

    /// One of the results of an instruction that has several.
    pub fn result(&self, value: Value, index: usize) -> Reg {
        self.known[&(value, View::Result(index))].clone()
    }

    pub fn compute(&mut self, inst: &Inst, operands: &[Reg]) -> Reg {
        arithmetic::compute(&mut self.out, self.function, inst, operands)
    }

    pub fn compute_from(
        &mut self,
        inst: &Inst,
        mut get: impl FnMut(&mut Self, Value) -> Reg,
    ) -> Reg {
        let operands: Vec<_> = inst.args.iter().map(|&arg| get(self, arg)).collect();
        self.compute(inst, &operands)
    }

    fn vector_type(&self, ty: Type) -> Ty {
        match ty {
            Type::BOOL => self.out.mask_type,
            _ => Ty::vector(ty, self.width),
        }
    }

    fn kept_type(&self, value: Value) -> Ty {
        match self.shapes[value] {
            Shape::Linear(_) => self.function[value].ty.into(),
            Shape::Varying => self.vector_type(self.function[value].ty),
        }
    }

    pub fn pure_instruction(&mut self, value: Value) {
        let result = match (self.plan.storage.homes[value], self.shapes[value]) {
            (Home::OnDemand | Home::Launch, Shape::Varying) => return,
            (Home::Variable, Shape::Varying) => vectors::compute(self, value),
            (Home::Variable, _) => self.compute_first(&self.function[value]),
            // Computing here too what has no home lets LLVM share it among the blocks that use it.
            (_, shape) => return drop(self.in_shape(value, shape)),
        };
        self.assign(value, vec![result]);
    }

    /// Records the results of an instruction. One that has several has no type of its own.
    pub fn assign(&mut self, value: Value, results: Vec<Reg>) {
        for (index, result) in results.into_iter().enumerate() {
            if self.function[value].ty == Type::Void {
                self.remember(value, View::Result(index), result);
                continue;
            }
            let result = self.out.widen_bool(&result);
            if self.plan.storage.homes[value] == Home::Variable {
                let variable = self.variable_of(value);
                self.out.set(&variable, &result);
            }
            let view = result.ty.lanes.map_or(View::First, |_| View::Vector);
            self.remember(value, view, result);
        }
    }

    pub fn variable_of(&mut self, value: Value) -> Variable {
        let ty = self.kept_type(value);
        self.out.variable("value", value.index(), ty)
    }

    pub fn is_defined_in_region(&self, value: Value) -> bool {
        let block = self.plan.storage.liveness.defined_in[value];
        block.is_some_and(|block| self.place.blocks[block.index()])
    }

    fn read(&mut self, value: Value) -> Reg {
        if self.plan.storage.saved.contains_key(&value) && !self.is_defined_in_region(value) {
            return self.restore(value);
        }
        let variable = self.variable_of(value);
        self.out.get(&variable)
    }

    /// Where a value is kept across barriers.
    pub fn saved(&mut self, value: Value) -> Variable {
        let ty = self
            .kept_type(value)
            .of(stored_type(self.function[value].ty));
        match self.plan.storage.saved[&value] {
            Saved::Once(offset) => self.out.variable_at(&self.place.shared, offset, ty),
            Saved::Slot(offset) => self.out.variable_at(&self.place.state, offset, ty),
        }
    }

    /// The value as it was at the last barrier.
    pub fn restore(&mut self, value: Value) -> Reg {
        let (saved, ty) = (self.saved(value), self.kept_type(value));
        let stored = self.out.get(&saved);
        self.out.resize(Cast::SExt, &stored, ty.element)
    }

    pub fn field(&mut self, field: Field) -> Reg {
        self.source(Source::Frame(field), Type::I64)
    }

    pub fn source(&mut self, source: Source, ty: Type) -> Reg {
        let (out, pointer) = (&mut self.out, |name| parameter(Type::Ptr, name));
        match source {
            Source::Item => self.place.item.clone(),
            Source::Outer => self.place.outer.clone(),
            Source::Lane => long(0),
            Source::Frame(field) => out.load_at(ty, &pointer("%frame"), 8 * field.index() as u64),
            Source::Arguments => pointer("%args"),
            Source::Argument(offset) => out.load_at(ty, &pointer("%args"), offset),
            Source::Local => pointer("%local"),
            Source::Private(offset) => out.offset_by(&self.place.state, offset as i64),
            Source::Exchange(array) => {
                out.offset_by(&pointer("%state"), self.plan.state.exchange(array) as i64)
            }
        }
    }
}
