//! Keeps LLVM's static objects alive through `exit`.
//!
//! The host may launch a kernel from one of its exit handlers, or exit while another of its threads
//! compiles, and LLVM crashes once its statics are destroyed. C++ registers their destructors with
//! `__cxa_atexit`, so the file that LLVM is linked into has a private one that forgets them.

use std::ffi::{c_int, c_void};

// Hidden, so that the host and its other libraries go on using the C library's.
std::arch::global_asm!(".hidden __cxa_atexit", ".hidden atexit");

#[unsafe(no_mangle)]
extern "C" fn __cxa_atexit(
    _destructor: *mut c_void,
    _object: *mut c_void,
    _file: *mut c_void,
) -> c_int {
    0
}

/// The C library's is a static wrapper of `__cxa_atexit`, which would lose our own handlers too.
#[unsafe(no_mangle)]
extern "C" fn atexit(handler: extern "C" fn()) -> c_int {
    type Handler = extern "C" fn();
    unsafe extern "C" {
        fn on_exit(call: extern "C" fn(c_int, Handler), handler: Handler) -> c_int;
    }
    extern "C" fn call(_status: c_int, handler: Handler) {
        handler();
    }
    // SAFETY: the argument is pointer-sized, and Ursa's library is never unloaded.
    unsafe { on_exit(call, handler) }
}
