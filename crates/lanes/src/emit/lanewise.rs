//! Does for one active lane after another what cannot be done for all at once.

use rustc_hash::FxHashMap;

use super::masks::Mask;
use super::writer::{Reg, long};
use super::{Emitter, Purpose};
use crate::analysis::shape::Shape;
use crate::analysis::storage::stored_type;
use crate::ir::{Cast, Op, Type, Value};

/// A vector in memory, so that a lane can be picked at run time.
pub struct Spilled {
    address: Reg,
    element: Type,
}

/// The scalars of one lane, as far as they are known.
type Scalars = FxHashMap<Value, Reg>;

impl Emitter<'_> {
    /// Calls `body` with the scalars of `inputs` for each active lane, in a loop, and gathers what
    /// it returns. At width 1 that is the scalars themselves.
    pub(super) fn lanewise(
        &mut self,
        inputs: &[Value],
        results: &[Type],
        body: impl FnOnce(&mut Self, &[Reg]) -> Vec<Reg>,
    ) -> Vec<Reg> {
        if self.width == 1 {
            let scalars: Vec<_> = inputs.iter().map(|&input| self.first(input)).collect();
            return body(self, &scalars);
        }
        let arrays = self.spill_all(&self.varying_leaves(inputs), Self::plain_vector);
        self.loop_over_lanes(results, |this, lane| {
            let scalars = this.scalars_in_lane(inputs, &arrays, lane);
            body(this, &scalars)
        })
    }

    /// Calls `body` with the scalars of `inputs` for every lane, active or not, in straight code.
    /// `vector` supplies their varying parts.
    pub(super) fn unrolled<T>(
        &mut self,
        inputs: &[Value],
        vector: impl Fn(&mut Self, Value) -> Reg,
        mut body: impl FnMut(&mut Self, usize, &[Reg]) -> T,
    ) -> Vec<T> {
        let (mut arrays, mut others) = (Vec::new(), Vec::new());
        for leaf in self.varying_leaves(inputs) {
            match self.in_place(leaf) {
                Some(array) => arrays.push((leaf, array)),
                None => others.push(leaf),
            }
        }
        arrays.extend(self.spill_all(&others, vector));
        let lanes = 0..self.width as usize;
        let one = |lane: usize| {
            let scalars = self.scalars_in_lane(inputs, &arrays, &long(lane as i64));
            body(self, lane, &scalars)
        };
        lanes.map(one).collect()
    }

    /// The memory that `leaf` was loaded from, if it still holds those lanes. Reading them there
    /// saves the wait for a copy. With a second use, a race could give one load two values.
    fn in_place(&self, leaf: Value) -> Option<Spilled> {
        let address = self.place.loaded_from.get(&leaf)?;
        (self.uses[leaf] == 1).then(|| Spilled {
            address: address.clone(),
            element: self.function[leaf].ty,
        })
    }

    /// Rules out reading in place what writes to `address` might change.
    pub(super) fn forget_loads_under(&mut self, address: Value) {
        let (function, roots) = (self.function, &self.roots);
        (self.place.loaded_from)
            .retain(|&load, _| !roots.may_alias(function, function[load].args[0], address));
    }

    fn spill_all(
        &mut self,
        leaves: &[Value],
        vector: impl Fn(&mut Self, Value) -> Reg,
    ) -> Vec<(Value, Spilled)> {
        // Computing a vector may itself use the arrays, so all come before the first is stored.
        let vectors: Vec<_> = leaves
            .iter()
            .map(|&leaf| (leaf, vector(self, leaf)))
            .collect();
        let numbered = vectors.iter().enumerate();
        numbered
            .map(|(number, (leaf, vector))| (*leaf, self.spill(number, vector)))
            .collect()
    }

    fn scalars_in_lane(
        &mut self,
        inputs: &[Value],
        arrays: &[(Value, Spilled)],
        lane: &Reg,
    ) -> Vec<Reg> {
        let loaded = arrays
            .iter()
            .map(|(leaf, array)| (*leaf, self.spilled_lane(array, lane)));
        let mut known: Scalars = loaded.collect();
        inputs
            .iter()
            .map(|&input| self.in_lane(input, lane, &mut known))
            .collect()
    }

    /// The values whose vectors are needed in order to compute single lanes of `inputs`.
    fn varying_leaves(&self, inputs: &[Value]) -> Vec<Value> {
        let leaf = |&input: &Value| match self.function[input].op {
            // Even a linear index: a gather must be able to replace it in the inactive lanes.
            Op::Indexed(_) => Some(self.function[input].args[1]),
            _ => (self.shapes[input] == Shape::Varying).then_some(input),
        };
        inputs.iter().filter_map(leaf).collect()
    }

    fn in_lane(&mut self, value: Value, lane: &Reg, known: &mut Scalars) -> Reg {
        if let Some(scalar) = known.get(&value) {
            return scalar.clone();
        }
        let inst = &self.function[value];
        let scalar = if let Some(linear) = self.shapes[value].exact() {
            let first = self.first(value);
            match inst.ty {
                _ if linear.stride == 0 => first,
                Type::Ptr => self.out.element(&first, lane, linear.stride),
                ty => {
                    let distance = self.out.with_int("mul", lane, linear.stride);
                    let distance = self.out.cast(Cast::Trunc, &distance, ty);
                    self.out.binary("add", &first, &distance)
                }
            }
        } else {
            let operands: Vec<_> = inst
                .args
                .iter()
                .map(|&a| self.in_lane(a, lane, known))
                .collect();
            match inst.op {
                Op::Indexed(indexed) => self.indexed(indexed, &operands[0], &operands[1], lane),
                _ => self.compute(inst, &operands),
            }
        };
        known.insert(value, scalar.clone());
        scalar
    }

    /// Calls `body` with the index of each active lane, in a loop, and gathers what it returns.
    pub(super) fn loop_over_lanes(
        &mut self,
        results: &[Type],
        body: impl FnOnce(&mut Self, &Reg) -> Vec<Reg>,
    ) -> Vec<Reg> {
        // Counting down keeps these arrays apart from those of the inputs.
        let outputs: Vec<_> = results
            .iter()
            .enumerate()
            .map(|(n, &ty)| self.array(usize::MAX - n, ty))
            .collect();
        let active = self.active_bits();
        let remaining = self.out.variable_with(&active);
        let done = self.out.label();
        if let Mask::Partial(_) = self.place.mask {
            let is_empty = self.out.compare_int("eq", &active, 0);
            self.out.jump_if(&is_empty, done);
        }
        let header = self.out.start_loop();
        let bits = self.out.get(&remaining);
        let lane = self.out.intrinsic(Type::I64, "cttz", &[&bits, &"i1 true"]);
        for (scalar, array) in self.scoped(|this| body(this, &lane)).iter().zip(&outputs) {
            let stored = self
                .out
                .cast(Cast::ZExt, scalar, stored_type(array.element));
            let address = self
                .out
                .element(&array.address, &lane, stored.ty.element.bytes().into());
            self.out.store(&stored, &address);
        }
        let lower = self.out.with_int("sub", &bits, 1);
        let rest = self.out.binary("and", &bits, &lower);
        self.out.set(&remaining, &rest);
        let has_more = self.out.compare_int("ne", &rest, 0);
        self.out.branch(&has_more, header, done);
        self.out.start(done);
        let gather = |array: &Spilled| {
            let vector = self
                .out
                .load(self.lanes_of(stored_type(array.element)), &array.address);
            self.out.cast(Cast::Trunc, &vector, array.element)
        };
        outputs.iter().map(gather).collect()
    }

    fn array(&mut self, number: usize, element: Type) -> Spilled {
        let stored = stored_type(element);
        let variable = self.variable(Purpose::Spill(stored, number), self.lanes_of(stored));
        Spilled {
            address: variable.address,
            element,
        }
    }

    /// Stores `vector` in the array `number`, which holds it until that is next used.
    pub(super) fn spill(&mut self, number: usize, vector: &Reg) -> Spilled {
        let array = self.array(number, vector.ty.element);
        let stored = self
            .out
            .cast(Cast::ZExt, vector, stored_type(array.element));
        self.out.store(&stored, &array.address);
        array
    }

    pub(super) fn spilled_lane(&mut self, array: &Spilled, lane: &Reg) -> Reg {
        let stored = stored_type(array.element);
        let address = self
            .out
            .element(&array.address, lane, stored.bytes().into());
        // Volatile, or LLVM would extract it from the register, which takes longer.
        let scalar = self.out.load_volatile(stored, &address);
        self.out.cast(Cast::Trunc, &scalar, array.element)
    }
}
