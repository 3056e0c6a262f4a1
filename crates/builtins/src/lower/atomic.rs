//! Atomics, fences and barriers.
//!
//! An atomic always covers the whole process: producers of SPIR-V have given OpenCL 1.2's
//! device-wide atomics a narrower scope.

use ursa_ir::intrinsics::{HOST_GRID_BARRIER, Intrinsic, Scope};
use ursa_ir::{Type, Value, Writer, emit};

use super::work_item::local_linear_id;

#[derive(Clone, Copy, PartialEq)]
pub enum Ordering {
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

/// One access to an atomic object, which is a scalar of 8, 16, 32 or 64 bits.
#[derive(Clone, Copy)]
pub struct Atomic<'a> {
    pub pointer: Value<'a>,
    pub ty: Type,
    pub ordering: Ordering,
}

impl Atomic<'_> {
    fn ending(self, ordering: Ordering) -> impl std::fmt::Display {
        let (ordering, align) = (ordering.keyword(), self.ty.size());
        std::fmt::from_fn(move |f| write!(f, "{ordering}, align {align}"))
    }

    pub fn load(self, f: &Writer) -> Value<'static> {
        let ending = self.ending(self.ordering.limited_to(Ordering::Acquire));
        emit!(
            f,
            self.ty,
            "load atomic {}, {} {ending}",
            self.ty,
            self.pointer
        )
    }

    pub fn store(self, f: &Writer, value: Value) -> Value<'static> {
        f.require(value.ty == self.ty);
        let ending = self.ending(self.ordering.limited_to(Ordering::Release));
        emit!(
            f,
            Type::VOID,
            "store atomic {value}, {} {ending}",
            self.pointer
        )
    }

    /// Gives the old value. The operation is `xchg`, `add`, `sub`, `min`, `max`, `and`, `or` or
    /// `xor`, on the object's type.
    pub fn update(self, f: &Writer, operation: &str, value: Value) -> Value<'static> {
        let Self { pointer, ty, .. } = self;
        let (prefix, fits) = match operation {
            "xchg" => ("", true),
            "add" | "sub" | "min" | "max" if ty.is_float() => ("f", true),
            "min" | "max" if !ty.signed => ("u", ty.is_integer()),
            "add" | "sub" | "min" | "max" | "and" | "or" | "xor" => ("", ty.is_integer()),
            _ => ("", false),
        };
        f.require(fits && value.ty == ty);
        let ending = self.ending(self.ordering);
        emit!(
            f,
            ty,
            "atomicrmw {prefix}{operation} {pointer}, {value} {ending}"
        )
    }

    /// Sets a flag, and says whether it was set.
    pub fn test_and_set(self, f: &Writer) -> Value<'static> {
        f.compare_with("ne", self.update(f, "xchg", f.int(self.ty, 1)), 0)
    }

    /// Gives the old value. Floats are compared by their bits.
    pub fn compare_exchange(
        self,
        f: &Writer,
        expected: Value,
        new: Value,
        on_failure: Ordering,
    ) -> Value<'static> {
        let Self { pointer, ty, .. } = self;
        f.require(expected.ty == ty && new.ty == ty);
        let bits = if ty.is_float() { ty.as_int() } else { ty };
        let (expected, new) = (f.bitcast(expected, bits), f.bitcast(new, bits));
        let on_success = self.ordering.keyword();
        let ending = self.ending(on_failure.limited_to(Ordering::Acquire));
        let pair = emit!(
            f,
            bits,
            "cmpxchg {pointer}, {expected}, {new} {on_success} {ending}"
        );
        f.bitcast(
            emit!(f, bits, "extractvalue {{ {bits}, i1 }} {pair:#}, 0"),
            ty,
        )
    }
}

/// A work-group runs on one thread, so a fence binds only the compiler unless it reaches
/// `beyond_group`, a boolean.
pub fn fence(f: &Writer, ordering: Ordering, beyond_group: Value) -> Value<'static> {
    let scoped = |scope| scoped_fence(f, scope, ordering);
    f.branch(
        beyond_group,
        || scoped(""),
        || scoped("syncscope(\"singlethread\")"),
    )
}

/// A barrier itself orders memory within the group.
pub fn barrier(
    f: &Writer,
    scope: Scope,
    ordering: Ordering,
    beyond_group: Value,
) -> Value<'static> {
    f.branch(
        beyond_group,
        || scoped_fence(f, "", ordering),
        || Value::VOID,
    );
    f.intrinsic(Intrinsic::Barrier(scope), &[])
}

/// A barrier for all the groups of a cooperative launch, and in any other for each group by itself.
/// The first item waits on behalf of its group.
pub fn grid_barrier(f: &Writer, ordering: Ordering) -> Value<'static> {
    barrier(f, Scope::Group, ordering, Value::TRUE);
    f.branch(
        f.compare_with("eq", local_linear_id(f), 0),
        || f.external(Type::VOID, HOST_GRID_BARRIER, &[]),
        || Value::VOID,
    );
    f.intrinsic(Intrinsic::Barrier(Scope::Group), &[])
}

fn scoped_fence(f: &Writer, scope: &str, ordering: Ordering) -> Value<'static> {
    match ordering {
        Ordering::Relaxed => Value::VOID,
        _ => emit!(f, Type::VOID, "fence {scope} {}", ordering.keyword()),
    }
}
