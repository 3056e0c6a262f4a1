//! A small safe wrapper over LLVM's C API.
//!
//! IR enters as text or bitcode, and errors come back as values. A fatal error or a lack of memory
//! fails the call instead of the process.

mod alias;
mod attributes;
mod codegen;
mod context;
mod edit;
mod failure;
mod float;
mod guard;
mod inspect;
mod instruction;
mod interleave;
mod linkage;
mod module;
mod options;
mod overflow;
mod poison;
mod probe;
mod reducible;
mod statics;
mod symbols;
mod target;
mod uses;
mod value;

use std::ffi::{CStr, CString, c_char};

pub use codegen::Object;
pub use context::Context;
pub use float::FastMath;
pub use guard::Operand;
pub use inspect::{Constant, Layout, Type, Visibility};
pub use instruction::{AtomicOp, AtomicOrdering, FloatPredicate, IntPredicate, Location, Opcode};
pub use interleave::{Fork, Interleaving};
pub use module::Module;
pub use probe::MemoryUse;
pub use target::{Effort, Target};
pub use value::{Block, Value};

use ursa_ir::{Error, Result};

/// Copies and frees a string that LLVM allocated.
///
/// # Safety
/// `message` is null, or a message from LLVM that nothing else frees.
unsafe fn take_message(message: *mut c_char) -> String {
    if message.is_null() {
        return String::new();
    }
    // SAFETY: the caller hands over a C string.
    unsafe {
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        llvm_sys::core::LLVMDisposeMessage(message);
        text
    }
}

fn c_string(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::Backend(format!("{text:?} holds a NUL")))
}

/// Copies a string that LLVM owns.
///
/// # Safety
/// `start` is null, or points to `length` bytes.
unsafe fn text(start: *const c_char, length: usize) -> String {
    if start.is_null() {
        return String::new();
    }
    // SAFETY: as the caller promises.
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) })
        .into_owned()
}
