//! Turns LLVM's fatal errors and failed allocations into the end of [`ursa_os::recover`]'s work.
//!
//! This copy of LLVM is ours alone, so its handlers are too. C++'s new-handler belongs to the
//! host, so the file that LLVM is linked into has a private `operator new` instead.

use std::ffi::{CStr, c_char, c_void};

use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;
use ursa_os::recover::{Stopped, metered, stop};

type BadAllocHandler = extern "C" fn(*mut c_void, *const c_char, bool);

unsafe extern "C" {
    /// The C API lacks it. It serves what LLVM gets from `malloc`, or with an alignment.
    #[link_name = "_ZN4llvm31install_bad_alloc_error_handlerEPFvPvPKcbES0_"]
    fn install_bad_alloc_error_handler(handler: BadAllocHandler, state: *mut c_void);

    // These are the host's, and so match its `operator delete`. The tag is `std::nothrow`.
    #[link_name = "_ZnwmRKSt9nothrow_t"]
    safe fn try_new(bytes: usize, tag: &u8) -> *mut u8;
    #[link_name = "_ZnamRKSt9nothrow_t"]
    safe fn try_new_array(bytes: usize, tag: &u8) -> *mut u8;
}

// Hidden, so that the host and its other libraries go on using their own.
std::arch::global_asm!(".hidden _Znwm", ".hidden _Znam");

#[unsafe(export_name = "_Znwm")]
extern "C" fn new(bytes: usize) -> *mut u8 {
    or_abort(metered(bytes, || try_new(bytes, &0)))
}

#[unsafe(export_name = "_Znam")]
extern "C" fn new_array(bytes: usize) -> *mut u8 {
    or_abort(metered(bytes, || try_new_array(bytes, &0)))
}

/// LLVM never tests what `new` gives.
fn or_abort(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        std::process::abort();
    }
    memory
}

/// Call it once.
pub(crate) fn install_handlers() {
    // SAFETY: the handlers have the types that LLVM calls.
    unsafe {
        LLVMInstallFatalErrorHandler(Some(on_fatal_error));
        install_bad_alloc_error_handler(on_bad_alloc, std::ptr::null_mut());
    }
}

/// LLVM ends the process if this returns.
extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) };
    stop(Stopped::Fatal(reason.to_string_lossy().into_owned()));
}

/// This must not return.
extern "C" fn on_bad_alloc(_state: *mut c_void, _reason: *const c_char, _diagnose: bool) {
    stop(Stopped::OutOfMemory);
    std::process::abort();
}
