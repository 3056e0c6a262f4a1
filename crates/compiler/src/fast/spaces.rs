//! Tells LLVM that local memory and global memory do not overlap.
//!
//! Scalar IR has one address space. So a loop that adds to global memory would read its tile anew
//! after each store, and could not keep the sum in a register.

use ursa_ir::intrinsics::Intrinsic;
use ursa_llvm::{Module, Value};

use crate::bases::bases_of;

const SCOPE: &str = "local memory";

pub fn has_local(module: &Module) -> bool {
    (module.function(&Intrinsic::LocalBase.to_string())).is_some_and(Value::is_used)
}

/// Marks the plain loads and stores whose space is known. Private variables must be in registers.
pub fn separate<'m>(module: &'m Module, kernel: Value<'m>) {
    let local_base = module.function(&Intrinsic::LocalBase.to_string());
    let is_local = |base: &Value<'m>| base.callee().is_some_and(|it| Some(it) == local_base);
    let is_argument =
        |place| Some(module.layout().split_address(place).0) == kernel.parameters().next();
    // A pointer that was loaded from anywhere else may be a generic one.
    let is_global =
        |base: &Value<'m>| base.is_constant() || base.loaded_from().is_some_and(is_argument);
    for access in kernel.instructions() {
        let bases = match &module.memory_uses(access)[..] {
            [used] if !used.synchronises && !used.is_block => bases_of(used.address),
            _ => None,
        };
        match bases {
            Some(bases) if bases.iter().all(is_local) => access.put_in_alias_scope(SCOPE),
            Some(bases) if bases.iter().all(is_global) => access.keep_out_of_alias_scope(SCOPE),
            _ => {}
        }
    }
}
