//! Atomics and fences.

use spirv::{MemorySemantics, Op, Scope};

use super::Translator;
use crate::error::Result;
use crate::ir::{Class, Ty, Value, emit};

#[derive(Clone, Copy, PartialEq)]
enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

impl Ordering {
    fn keyword(self) -> &'static str {
        match self {
            Self::Relaxed => "monotonic",
            Self::Acquire => "acquire",
            Self::Release => "release",
            Self::AcquireRelease => "acq_rel",
            Self::Sequential => "seq_cst",
        }
    }

    /// The part that applies to an access that can only be `half`: acquire, or release.
    fn limited_to(self, half: Self) -> Self {
        match self {
            Self::AcquireRelease => half,
            Self::Acquire | Self::Release if self != half => Self::Relaxed,
            _ => self,
        }
    }
}

/// The operands with which every atomic starts.
struct Atomic<'m> {
    pointer: Value<'m>,
    ty: Ty,
    ordering: Ordering,
}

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

    /// The scope is not used: producers have given OpenCL 1.2's device-wide atomics a narrower one.
    fn atomic(&mut self) -> Result<Atomic<'m>> {
        let (pointer, ty, _) = self.pointer()?;
        let whole_bytes = matches!(ty.bits(), 8 | 16 | 32 | 64);
        let fits = ty.class().is_some() && !ty.is_vector() && whole_bytes;
        ty.expect_that(fits, "a pointer to a scalar of 8, 16, 32 or 64 bits")?;
        let _scope = self.setting()?;
        Ok(Atomic {
            pointer,
            ty,
            ordering: self.ordering()?,
        })
    }

    pub(super) fn atomic_load(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        let Atomic {
            pointer,
            ty,
            ordering,
        } = self.atomic()?;
        let (ordering, align) = (ordering.limited_to(Ordering::Acquire).keyword(), ty.size());
        Ok(emit!(
            self.ir,
            ty,
            "load atomic {ty}, {pointer} {ordering}, align {align}"
        ))
    }

    pub(super) fn atomic_store(&mut self, op: Op) -> Result<()> {
        let Atomic {
            pointer,
            ty,
            ordering,
        } = self.atomic()?;
        let value = if op == Op::AtomicStore {
            self.operand_of(ty)?
        } else {
            Value::zero(ty)
        };
        let (ordering, align) = (ordering.limited_to(Ordering::Release).keyword(), ty.size());
        emit!(
            self.ir,
            Ty::VOID,
            "store atomic {value}, {pointer} {ordering}, align {align}"
        );
        Ok(())
    }

    pub(super) fn compare_exchange(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        let Atomic {
            pointer,
            ty,
            ordering,
        } = self.atomic()?;
        let on_failure = self.ordering()?.limited_to(Ordering::Acquire).keyword();
        let (new, expected) = (self.operand_of(ty)?, self.operand_of(ty)?);
        let bits = if ty.is(Class::Float) { ty.as_int() } else { ty };
        let [new, expected] = [new, expected].map(|value| self.ir.cast("bitcast", value, bits));
        let (ordering, align) = (ordering.keyword(), ty.size());
        let outcome = emit!(
            self.ir,
            bits,
            "cmpxchg {pointer}, {expected}, {new} {ordering} {on_failure}, align {align}"
        );
        let old = emit!(
            self.ir,
            bits,
            "extractvalue {{ {bits}, i1 }} {outcome:#}, 0"
        );
        Ok(self.ir.cast("bitcast", old, ty))
    }

    fn update(&mut self, operation: &str, atomic: &Atomic, value: Value) -> Value<'m> {
        let (pointer, ty, ordering) = (atomic.pointer, atomic.ty, atomic.ordering.keyword());
        let align = ty.size();
        emit!(
            self.ir,
            ty,
            "atomicrmw {operation} {pointer}, {value} {ordering}, align {align}"
        )
    }

    pub(super) fn atomic_update(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        let (operation, class) = match op {
            Op::AtomicIAdd | Op::AtomicIIncrement => ("add", Some(Class::Int)),
            Op::AtomicISub | Op::AtomicIDecrement => ("sub", Some(Class::Int)),
            Op::AtomicSMin => ("min", Some(Class::Int)),
            Op::AtomicUMin => ("umin", Some(Class::Int)),
            Op::AtomicSMax => ("max", Some(Class::Int)),
            Op::AtomicUMax => ("umax", Some(Class::Int)),
            Op::AtomicAnd => ("and", Some(Class::Int)),
            Op::AtomicOr => ("or", Some(Class::Int)),
            Op::AtomicXor => ("xor", Some(Class::Int)),
            Op::AtomicFAddEXT => ("fadd", Some(Class::Float)),
            Op::AtomicFMinEXT => ("fmin", Some(Class::Float)),
            Op::AtomicFMaxEXT => ("fmax", Some(Class::Float)),
            _ => ("xchg", None),
        };
        let atomic = self.atomic()?;
        class
            .map(|class| atomic.ty.expect_class(class))
            .transpose()?;
        let value = match op {
            Op::AtomicIIncrement | Op::AtomicIDecrement => Value::splat(atomic.ty, 1),
            _ => self.operand_of(atomic.ty)?,
        };
        Ok(self.update(operation, &atomic, value))
    }

    pub(super) fn test_and_set(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        let atomic = self.atomic()?;
        let set = Value::splat(atomic.ty.expect_class(Class::Int)?, 1);
        let old = self.update("xchg", &atomic, set);
        Ok(self.ir.test("ne", old, 0))
    }

    pub(super) fn memory_barrier(&mut self, _: Op) -> Result<()> {
        self.fence(true)
    }

    /// Reads a memory scope and semantics. A work-group runs on one thread, so a fence within it
    /// binds only the compiler, and is written only if `even_within_group`.
    pub(super) fn fence(&mut self, even_within_group: bool) -> Result<()> {
        let scope = self
            .setting()?
            .and_then(|scope| Scope::from_u32(scope as u32));
        let within = matches!(
            scope,
            Some(Scope::Workgroup | Scope::Subgroup | Scope::Invocation)
        );
        let ordering = self.ordering()?;
        if ordering != Ordering::Relaxed && (even_within_group || !within) {
            let scope = if within {
                "syncscope(\"singlethread\") "
            } else {
                ""
            };
            emit!(self.ir, Ty::VOID, "fence {scope}{}", ordering.keyword());
        }
        Ok(())
    }
}
