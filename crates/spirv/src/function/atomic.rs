//! Atomics, fences and barriers.

use spirv::{MemorySemantics, Op, Scope};
use ursa_builtins::lower::atomic::{Atomic, Ordering, barrier, fence, grid_barrier};
use ursa_ir::{Kind, Type, Value};

use super::Translator;
use crate::error::Result;
use crate::expect::Expect;

impl<'m> Translator<'_, 'm> {
    /// Semantics that are known only at run time get the strongest ordering.
    fn ordering(&mut self) -> Result<Ordering> {
        let bits = self.setting()?.map_or(u32::MAX, |bits| bits as u32);
        let has = |semantics: MemorySemantics| bits & semantics.bits() != 0;
        Ok(
            match (has(MemorySemantics::ACQUIRE), has(MemorySemantics::RELEASE)) {
                _ if has(MemorySemantics::SEQUENTIALLY_CONSISTENT) => Ordering::Sequential,
                _ if has(MemorySemantics::ACQUIRE_RELEASE) => Ordering::AcquireRelease,
                (true, true) => Ordering::AcquireRelease,
                (true, false) => Ordering::Acquire,
                (false, true) => Ordering::Release,
                (false, false) => Ordering::Relaxed,
            },
        )
    }

    /// The next operand, a memory scope, as whether it may reach beyond the work-group.
    fn memory_scope(&mut self) -> Result<Value<'m>> {
        let scope = self.setting()?;
        Ok(
            match scope.and_then(|scope| Scope::from_u32(scope as u32)) {
                Some(Scope::Workgroup | Scope::Subgroup | Scope::Invocation) => Value::FALSE,
                _ => Value::TRUE,
            },
        )
    }

    /// The operands with which every atomic starts.
    fn atomic(&mut self) -> Result<Atomic<'m>> {
        let (pointer, ty, _) = self.pointer()?;
        let fits = ty.is_plain() && !ty.is_vector() && matches!(ty.bits, 8 | 16 | 32 | 64);
        ty.expect_that(fits, "a pointer to a scalar of 8, 16, 32 or 64 bits")?;
        let (_scope, ordering) = (self.setting()?, self.ordering()?);
        Ok(Atomic {
            pointer,
            ty,
            ordering,
        })
    }

    pub(super) fn atomic_load(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        Ok(self.atomic()?.load(self.ir))
    }

    pub(super) fn atomic_store(&mut self, op: Op) -> Result<()> {
        let atomic = self.atomic()?;
        let value = match op {
            Op::AtomicStore => self.operand_of(atomic.ty)?,
            _ => Value::zero(atomic.ty),
        };
        atomic.store(self.ir, value);
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        let (atomic, on_failure) = (self.atomic()?, self.ordering()?);
        let (new, expected) = (self.operand_of(atomic.ty)?, self.operand_of(atomic.ty)?);
        Ok(atomic.compare_exchange(self.ir, expected, new, on_failure))
    }

    pub(super) fn atomic_update(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        let mut atomic = self.atomic()?;
        let (operation, kind) = match op {
            Op::AtomicIAdd | Op::AtomicIIncrement => ("add", Kind::Int),
            Op::AtomicISub | Op::AtomicIDecrement => ("sub", Kind::Int),
            Op::AtomicSMin | Op::AtomicUMin => ("min", Kind::Int),
            Op::AtomicSMax | Op::AtomicUMax => ("max", Kind::Int),
            Op::AtomicAnd => ("and", Kind::Int),
            Op::AtomicOr => ("or", Kind::Int),
            Op::AtomicXor => ("xor", Kind::Int),
            Op::AtomicFAddEXT => ("add", Kind::Float),
            Op::AtomicFMinEXT => ("min", Kind::Float),
            Op::AtomicFMaxEXT => ("max", Kind::Float),
            _ => ("xchg", atomic.ty.kind),
        };
        atomic.ty.expect_kind(kind)?;
        atomic.ty.signed = matches!(op, Op::AtomicSMin | Op::AtomicSMax);
        let value = match op {
            Op::AtomicIIncrement | Op::AtomicIDecrement => Value::splat(atomic.ty, 1),
            _ => self.operand_of(atomic.ty)?,
        };
        Ok(atomic.update(self.ir, operation, value))
    }

    pub(super) fn test_and_set(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        let atomic = self.atomic()?;
        atomic.ty.expect_kind(Kind::Int)?;
        Ok(atomic.test_and_set(self.ir))
    }

    pub(super) fn memory_barrier(&mut self, _: Op) -> Result<()> {
        let beyond_group = self.memory_scope()?;
        fence(self.ir, self.ordering()?, beyond_group);
        Ok(())
    }

    pub(super) fn control_barrier(&mut self, _: Op) -> Result<()> {
        let spans_groups = matches!(
            self.peek_setting()?
                .and_then(|scope| Scope::from_u32(scope as u32)),
            Some(Scope::Device | Scope::CrossDevice)
        );
        if spans_groups {
            let (_execution, _memory) = (self.setting()?, self.setting()?);
            grid_barrier(self.ir, self.ordering()?);
            return Ok(());
        }
        let (scope, beyond_group) = (self.execution_scope()?, self.memory_scope()?);
        barrier(self.ir, scope, self.ordering()?, beyond_group);
        Ok(())
    }
}
