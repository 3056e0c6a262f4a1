//! Builds vectors and takes them apart. A scalar counts as a vector of one lane.

use super::Writer;
use crate::emit;
use crate::value::Value;

impl Writer {
    pub fn lane<'a>(&self, vector: Value<'a>, index: u32) -> Value<'a> {
        self.require(index < vector.ty.lanes);
        if !vector.ty.is_vector() {
            return vector;
        }
        let ty = vector.ty.element();
        emit!(self, ty, "extractelement {vector}, i32 {index}")
    }

    pub fn lanes<'a>(&self, vector: Value<'a>) -> Vec<Value<'a>> {
        let indices = 0..vector.ty.lanes;
        indices.map(|index| self.lane(vector, index)).collect()
    }

    /// The vector of `scalars`, or the only one.
    pub fn vector<'a>(&self, scalars: &[Value<'a>]) -> Value<'a> {
        if let [only] = scalars {
            return *only;
        }
        let ty = scalars[0].ty.with_lanes(scalars.len() as u32);
        let mut vector = Value::zero(ty);
        for (index, scalar) in scalars.iter().enumerate() {
            self.require(ty.is_plain() && scalar.ty == ty.element());
            vector = emit!(self, ty, "insertelement {vector}, {scalar}, i32 {index}");
        }
        vector
    }

    /// A scalar repeated in `lanes` lanes, or a vector itself.
    pub fn splat<'a>(&self, value: Value<'a>, lanes: u32) -> Value<'a> {
        match value.ty.is_vector() {
            true => value,
            false => self.vector(&vec![value; lanes as usize]),
        }
    }

    pub fn map<'a>(&self, vector: Value<'a>, each: impl Fn(Value<'a>) -> Value<'a>) -> Value<'a> {
        self.vector(&Vec::from_iter(self.lanes(vector).into_iter().map(each)))
    }

    /// Combines the lanes with a binary instruction, from first to last.
    pub fn fold<'a>(&self, opcode: &str, vector: Value<'a>) -> Value<'a> {
        (1..vector.ty.lanes).fold(self.lane(vector, 0), |total, index| {
            self.binary(opcode, total, self.lane(vector, index))
        })
    }
}
