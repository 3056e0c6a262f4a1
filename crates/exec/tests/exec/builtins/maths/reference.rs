//! Loads `reference.c`, since Rust has no type more precise than `f64`.

use std::ffi::{CString, c_int, c_void};
use std::os::unix::ffi::OsStringExt;
use std::process::Command;
use std::sync::LazyLock;

/// From `x`, `y`, the result, and the type's precision and greatest exponent, the error in ULP.
pub type ErrorFunction = extern "C" fn(f64, f64, f64, c_int, c_int) -> f64;

static LIBRARY: LazyLock<usize> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let (source, library) = (
        folder.path().join("reference.c"),
        folder.path().join("reference.so"),
    );
    std::fs::write(&source, include_str!("reference.c")).unwrap();
    let mut cc = Command::new(std::env::var_os("TARGET_CC").unwrap_or("cc".into()));
    cc.args(["-shared", "-fPIC", "-o"])
        .args([&library, &source])
        .arg("-lm");
    assert!(cc.status().unwrap().success());
    let path = CString::new(library.into_os_string().into_vec()).unwrap();
    // SAFETY: the library has no initialisers.
    let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW) };
    assert!(!handle.is_null());
    handle as usize
});

pub fn error_function(name: &str) -> ErrorFunction {
    let symbol = CString::new(format!("{name}_error")).unwrap();
    // SAFETY: the library stays open, and all of its `_error` functions have this type.
    unsafe {
        let address = libc::dlsym(*LIBRARY as *mut c_void, symbol.as_ptr());
        std::mem::transmute::<*mut c_void, Option<ErrorFunction>>(address).expect(name)
    }
}
