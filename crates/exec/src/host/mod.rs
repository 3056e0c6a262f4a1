//! Functions of the host that generated code calls. Any that could panic is [`guarded`].

mod grid_barrier;
mod libcalls;
mod panics;
mod printf;

use std::ffi::{CStr, c_char};

pub use grid_barrier::{GridBarrier, wait_for_groups};
pub use panics::{guarded, resume_panic};
use ursa_ir::intrinsics::{HOST_ASSERT_FAIL, HOST_CLOCK, HOST_GRID_BARRIER, HOST_PRINTF};

/// The stack that any of them needs.
pub const STACK_BYTES: usize = 24 << 10;

/// The address of a helper, or of a library function that LLVM generates calls to.
pub fn symbol(name: &str) -> Option<usize> {
    match name {
        HOST_PRINTF => Some(printf::printf as *const () as usize),
        HOST_ASSERT_FAIL => Some(assert_fail as *const () as usize),
        HOST_GRID_BARRIER => Some(grid_barrier as *const () as usize),
        HOST_CLOCK => Some(clock as *const () as usize),
        _ => libcalls::symbol(name),
    }
}

extern "C" fn grid_barrier() {
    guarded(false, wait_for_groups);
}

extern "C" fn clock() -> u64 {
    ursa_os::now()
}

/// A failed `assert` ends the process, as it does in host code.
unsafe extern "C" fn assert_fail(
    expression: *const c_char,
    file: *const c_char,
    line: u32,
    function: *const c_char,
    global_x: u64,
    global_y: u64,
    global_z: u64,
    local_x: u64,
    local_y: u64,
    local_z: u64,
) -> ! {
    let [expression, file, function] =
        [expression, file, function].map(|text| match text.is_null() {
            true => "?".into(),
            // SAFETY: the kernel passes C strings.
            false => unsafe { CStr::from_ptr(text) }.to_string_lossy(),
        });
    let message = format!(
        "{file}:{line}: {function}: global id: [{global_x},{global_y},{global_z}], \
         local id: [{local_x},{local_y},{local_z}] Assertion `{expression}` failed.\n"
    );
    ursa_os::log::print_plain(&message);
    std::process::abort()
}
