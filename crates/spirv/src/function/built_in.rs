//! Built-in variables.
//!
//! Producers cast and index pointers to them, so a function keeps a private copy of each that it
//! uses, which LLVM then dissolves.

use spirv::BuiltIn;

use super::Translator;
use crate::error::{Problem, Result};
use crate::index::Global;
use crate::ir::{Class, Ty, Value, emit};
use ursa_ir::intrinsics::{Intrinsic, RangeQuery, SubGroupQuery};

impl<'m> Translator<'_, 'm> {
    pub(super) fn range(&mut self, query: RangeQuery, dimension: u32) -> Value<'m> {
        self.ir
            .intrinsic(Ty::I64, Intrinsic::Range(query), &[Value::i32(dimension)])
    }

    pub(super) fn sub_group(&mut self, query: SubGroupQuery) -> Value<'m> {
        self.ir.intrinsic(Ty::I32, Intrinsic::SubGroup(query), &[])
    }

    /// Numbers a point of one to three dimensions, in the range whose sizes `extent` gives.
    pub(super) fn linear_id(&mut self, point: &[Value<'m>], extent: RangeQuery) -> Value<'m> {
        let mut linear = point[point.len() - 1];
        for dimension in (0..point.len() - 1).rev() {
            let size = self.range(extent, dimension as u32);
            let scaled = self.ir.binary("mul nuw nsw", linear, size);
            linear = self.ir.binary("add nuw nsw", scaled, point[dimension]);
        }
        linear
    }

    /// Call it in the prologue.
    pub(super) fn built_in_variable(
        &mut self,
        built_in: BuiltIn,
        global: &Global,
    ) -> Result<Value<'m>> {
        let ty = self
            .index
            .types
            .get(global.type_id)?
            .ty
            .expect_class(Class::Int)?;
        let components = self.built_in(built_in)?;
        ty.expect(ty.with_lanes(components.len() as u8))?;
        let (size, stride) = (global.size, ty.scalar().size());
        let place = emit!(
            self.ir,
            Ty::PTR,
            "alloca [{size} x i8], align {}",
            global.align
        );
        for (lane, component) in (0..).zip(components) {
            let component = self.ir.resize("zext", component, ty);
            let slot = self.ir.offset(place, lane * stride);
            self.ir.store(component, slot, stride);
        }
        Ok(place)
    }

    fn built_in(&mut self, built_in: BuiltIn) -> Result<Vec<Value<'m>>> {
        use BuiltIn::*;
        let query = match built_in {
            GlobalInvocationId => RangeQuery::GlobalId,
            LocalInvocationId => RangeQuery::LocalId,
            WorkgroupId => RangeQuery::GroupId,
            WorkgroupSize | EnqueuedWorkgroupSize => RangeQuery::LocalSize,
            NumWorkgroups => RangeQuery::NumGroups,
            GlobalSize => RangeQuery::GlobalSize,
            GlobalOffset => RangeQuery::GlobalOffset,
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                let mask = self.lane_mask(built_in);
                return Ok(self.ballot_words(mask).into());
            }
            _ => return Ok(vec![self.scalar_built_in(built_in)?]),
        };
        Ok((0..3)
            .map(|dimension| self.range(query, dimension))
            .collect())
    }

    fn scalar_built_in(&mut self, built_in: BuiltIn) -> Result<Value<'m>> {
        use BuiltIn::*;
        Ok(match built_in {
            LocalInvocationIndex => self.ir.intrinsic(Ty::I64, Intrinsic::LocalLinearId, &[]),
            WorkDim => self.ir.intrinsic(Ty::I32, Intrinsic::WorkDim, &[]),
            GlobalLinearId => {
                let point = [0, 1, 2].map(|dimension| {
                    let id = self.range(RangeQuery::GlobalId, dimension);
                    let offset = self.range(RangeQuery::GlobalOffset, dimension);
                    self.ir.binary("sub nuw", id, offset)
                });
                self.linear_id(&point, RangeQuery::GlobalSize)
            }
            SubgroupSize => self.sub_group(SubGroupQuery::Size),
            SubgroupMaxSize => self.sub_group(SubGroupQuery::MaxSize),
            NumSubgroups | NumEnqueuedSubgroups => self.sub_group(SubGroupQuery::Count),
            SubgroupId => self.sub_group(SubGroupQuery::Id),
            SubgroupLocalInvocationId => self.sub_group(SubGroupQuery::LocalId),
            _ => return Err(Problem::Unsupported(format!("built-in {built_in:?}"))),
        })
    }

    /// A 64-bit mask of the lanes that stand in the relation that `which` names to this one.
    pub(super) fn lane_mask(&mut self, which: BuiltIn) -> Value<'m> {
        let lane = self.sub_group(SubGroupQuery::LocalId);
        let lane = self.ir.resize("zext", lane, Ty::I64);
        let from_here = match which {
            BuiltIn::SubgroupEqMask => return self.ir.binary("shl", Value::i64(1), lane),
            BuiltIn::SubgroupGeMask | BuiltIn::SubgroupLtMask => u64::MAX,
            _ => u64::MAX << 1,
        };
        let upper = self.ir.binary("shl", Value::i64(from_here), lane);
        if matches!(which, BuiltIn::SubgroupLtMask | BuiltIn::SubgroupLeMask) {
            return self.ir.not(upper);
        }
        let all = self.first_lanes(SubGroupQuery::MaxSize);
        self.ir.binary("and", upper, all)
    }

    /// A 64-bit mask of as many lanes as `size` counts.
    pub(super) fn first_lanes(&mut self, size: SubGroupQuery) -> Value<'m> {
        let size = self.sub_group(size);
        let size = self.ir.resize("zext", size, Ty::I64);
        let spare = self.ir.binary("sub", Value::i64(64), size);
        self.ir.binary("lshr", Value::ones(Ty::I64), spare)
    }
}
