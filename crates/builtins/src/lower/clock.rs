//! The clock that kernels read. It is the one that times events, so it serves every scope.

use ursa_ir::intrinsics::HOST_CLOCK;
use ursa_ir::{Type, Value, Writer};

/// In nanoseconds, as a 64-bit integer or as its two halves, the low one first.
pub fn read(f: &Writer, ty: Type) -> Value<'static> {
    f.bitcast(f.external(Type::ULONG, HOST_CLOCK, &[]), ty)
}
