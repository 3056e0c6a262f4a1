//! Votes, reductions, scans and copies, over a work-group or a sub-group.

use spirv::{GroupOperation, Op, StorageClass};

use super::Translator;
use crate::error::{Problem, Result, require};
use crate::expect::Expect;
use ursa_builtins::lower::collective;
use ursa_builtins::lower::copy::{self, AsyncCopy};
use ursa_ir::intrinsics::{Combiner, Scan, Scope};
use ursa_ir::{Kind, Type, Value};

/// How a reduction or scan combines values, and the kind of those values.
pub(super) fn combiner(op: Op) -> Option<(Combiner, Kind)> {
    use Op::*;
    Some(match op {
        GroupIAdd | GroupNonUniformIAdd => (Combiner::Add, Kind::Int),
        GroupIMulKHR | GroupNonUniformIMul => (Combiner::Mul, Kind::Int),
        GroupSMin | GroupNonUniformSMin => (Combiner::SMin, Kind::Int),
        GroupSMax | GroupNonUniformSMax => (Combiner::SMax, Kind::Int),
        GroupUMin | GroupNonUniformUMin => (Combiner::UMin, Kind::Int),
        GroupUMax | GroupNonUniformUMax => (Combiner::UMax, Kind::Int),
        GroupBitwiseAndKHR | GroupNonUniformBitwiseAnd => (Combiner::And, Kind::Int),
        GroupBitwiseOrKHR | GroupNonUniformBitwiseOr => (Combiner::Or, Kind::Int),
        GroupBitwiseXorKHR | GroupNonUniformBitwiseXor => (Combiner::Xor, Kind::Int),
        GroupLogicalAndKHR | GroupNonUniformLogicalAnd => (Combiner::And, Kind::Bool),
        GroupLogicalOrKHR | GroupNonUniformLogicalOr => (Combiner::Or, Kind::Bool),
        GroupLogicalXorKHR | GroupNonUniformLogicalXor => (Combiner::Xor, Kind::Bool),
        GroupFAdd | GroupNonUniformFAdd => (Combiner::FAdd, Kind::Float),
        GroupFMulKHR | GroupNonUniformFMul => (Combiner::FMul, Kind::Float),
        GroupFMin | GroupNonUniformFMin => (Combiner::FMin, Kind::Float),
        GroupFMax | GroupNonUniformFMax => (Combiner::FMax, Kind::Float),
        _ => return None,
    })
}

/// Fails unless a collective can carry `value`.
pub(super) fn carried(value: Value) -> Result<Value> {
    let fits = collective::carrier(value.ty).is_some();
    (value.ty.expect_that(fits, "a scalar or vector")).map(|_| value)
}

impl<'m> Translator<'_, 'm> {
    pub(super) fn execution_scope(&mut self) -> Result<Scope> {
        let scope = self.setting()?;
        let scope = scope.ok_or(Problem::Invalid("the execution scope is not a constant"))?;
        match spirv::Scope::from_u32(scope as u32) {
            Some(spirv::Scope::Workgroup) => Ok(Scope::Group),
            Some(spirv::Scope::Subgroup) => Ok(Scope::SubGroup),
            Some(scope) => Err(Problem::Unsupported(format!("execution scope {scope:?}"))),
            None => Err(Problem::Invalid("the execution scope is unknown")),
        }
    }

    pub(super) fn vote(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let (scope, vote) = (self.execution_scope()?, self.operand_of(Type::BOOL)?);
        Ok(match op {
            Op::GroupAll | Op::GroupNonUniformAll => collective::all(self.ir, scope, vote),
            _ => collective::any(self.ir, scope, vote),
        })
    }

    pub(super) fn group_broadcast(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        let (scope, value) = (self.execution_scope()?, carried(self.operand()?)?);
        if scope == Scope::SubGroup {
            return Ok(collective::shuffle(self.ir, value, self.count(Type::UINT)?));
        }
        let id = self.operand_in(Kind::Int)?;
        require(id.ty.lanes <= 3, "a local id has at most three dimensions")?;
        let id = self.ir.lanes(self.ir.cast_lanes(id, Type::ULONG));
        Ok(collective::broadcast(self.ir, value, &id))
    }

    /// `None` stands for a reduction over clusters.
    pub(super) fn scan(&mut self) -> Result<Option<Scan>> {
        match self
            .operands
            .enumerant(GroupOperation::from_u32, "group operation")?
        {
            GroupOperation::Reduce => Ok(Some(Scan::Reduce)),
            GroupOperation::InclusiveScan => Ok(Some(Scan::Inclusive)),
            GroupOperation::ExclusiveScan => Ok(Some(Scan::Exclusive)),
            GroupOperation::ClusteredReduce => Ok(None),
            other => Err(Problem::Unsupported(format!("group operation {other:?}"))),
        }
    }

    pub(super) fn combine(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let (how, kind) = combiner(op).ok_or(Problem::UnsupportedInstruction)?;
        let (scope, scan) = (self.execution_scope()?, self.scan()?);
        let value = carried(self.operand_in(kind)?)?;
        let Some(scan) = scan else {
            require(scope == Scope::SubGroup, "only a sub-group has clusters")?;
            return Ok(collective::reduce_clusters(
                self.ir,
                how,
                value,
                self.cluster_size()?,
            ));
        };
        Ok(collective::combine(self.ir, scope, scan, how, value))
    }

    /// The next operand, a constant power of two. No sub-group is larger than 64.
    pub(super) fn cluster_size(&mut self) -> Result<Value<'m>> {
        let size = self.setting()?.filter(|size| size.is_power_of_two());
        let size = size.ok_or(Problem::Invalid(
            "the cluster size is not a constant power of two",
        ))?;
        Ok(Value::uint(size.min(64) as u32))
    }

    pub(super) fn async_copy(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        let scope = self.execution_scope()?;
        let ((to, element, _), (from, source, _)) = (self.pointer()?, self.pointer()?);
        let fits = element.is_number() && element.bits <= 64;
        source.expect(element.expect_that(fits, "a pointer to numbers of up to 64 bits")?)?;
        let (count, stride) = (self.count(Type::ULONG)?, self.count(Type::ULONG)?);
        let event = self.operand_of(Type::of(Kind::Event))?;
        let to_local = self.index.types.pointer(to.ty)?.class == StorageClass::Workgroup;
        let copy = AsyncCopy {
            element,
            to,
            from,
            count,
            stride,
            to_local,
        };
        Ok(copy.start(self.ir, scope, event))
    }

    pub(super) fn wait_events(&mut self, _: Op) -> Result<()> {
        let scope = self.execution_scope()?;
        let (_count, _events) = (self.setting()?, self.operand_in(Kind::Pointer)?);
        copy::wait(self.ir, scope);
        Ok(())
    }
}
