//! Built-in variables, and the clock.
//!
//! Producers cast and index pointers to them, so a function keeps a private copy of each that it
//! uses, which LLVM then dissolves.

use spirv::{BuiltIn, Op};

use super::Translator;
use crate::error::{Problem, Result};
use crate::expect::Expect;
use crate::index::Global;
use ursa_builtins::lower::ballot::{Relation, related_lanes, to_words};
use ursa_builtins::lower::clock;
use ursa_builtins::lower::work_item::{
    enqueued_sub_groups, global_linear_id, local_linear_id, ranges, sub_group,
};
use ursa_ir::intrinsics::{Intrinsic, RangeQuery, SubGroupQuery};
use ursa_ir::{Kind, Type, Value, emit};

impl<'m> Translator<'_, 'm> {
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
            .expect_kind(Kind::Int)?;
        let components = self.built_in(built_in)?;
        ty.expect(ty.with_lanes(components.len() as u32))?;
        let (size, stride) = (global.size, ty.element().size());
        let place = emit!(
            self.ir,
            Type::POINTER,
            "alloca [{size} x i8], align {}",
            global.align
        );
        for (lane, component) in (0..).zip(components) {
            let component = self.ir.cast_lanes(component, ty);
            let slot = self.ir.offset(place, Value::ulong(lane * stride));
            self.ir.store(component, slot);
        }
        Ok(place)
    }

    pub(super) fn read_clock(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let _scope = self.setting()?;
        let fits = ty == Type::ULONG || ty == Type::UINT.with_lanes(2);
        Ok(clock::read(
            self.ir,
            ty.expect_that(fits, "i64, or two i32")?,
        ))
    }

    fn built_in(&self, built_in: BuiltIn) -> Result<Vec<Value<'m>>> {
        use BuiltIn::*;
        let ir = self.ir;
        let range = |query| ranges(ir, query).into();
        let mask = |relation| to_words(ir, related_lanes(ir, relation)).into();
        Ok(match built_in {
            GlobalInvocationId => range(RangeQuery::GlobalId),
            LocalInvocationId => range(RangeQuery::LocalId),
            WorkgroupId => range(RangeQuery::GroupId),
            WorkgroupSize => range(RangeQuery::LocalSize),
            EnqueuedWorkgroupSize => range(RangeQuery::EnqueuedLocalSize),
            NumWorkgroups => range(RangeQuery::NumGroups),
            GlobalSize => range(RangeQuery::GlobalSize),
            GlobalOffset => range(RangeQuery::GlobalOffset),
            LocalInvocationIndex => vec![local_linear_id(ir)],
            GlobalLinearId => vec![global_linear_id(ir)],
            WorkDim => vec![ir.intrinsic(Intrinsic::WorkDim, &[])],
            SubgroupSize => vec![sub_group(ir, SubGroupQuery::Size)],
            SubgroupMaxSize => vec![sub_group(ir, SubGroupQuery::MaxSize)],
            NumSubgroups => vec![sub_group(ir, SubGroupQuery::Count)],
            NumEnqueuedSubgroups => vec![enqueued_sub_groups(ir)],
            SubgroupId => vec![sub_group(ir, SubGroupQuery::Id)],
            SubgroupLocalInvocationId => vec![sub_group(ir, SubGroupQuery::LocalId)],
            SubgroupEqMask => mask(Relation::Eq),
            SubgroupGeMask => mask(Relation::Ge),
            SubgroupGtMask => mask(Relation::Gt),
            SubgroupLeMask => mask(Relation::Le),
            SubgroupLtMask => mask(Relation::Lt),
            _ => return Err(Problem::Unsupported(format!("built-in {built_in:?}"))),
        })
    }
}
