//! The functions that LLVM calls for operations that the CPU lacks.

use std::ffi::CString;

use half::bf16;
use ursa_ir::bits::{from_float, to_float};

pub fn symbol(name: &str) -> Option<usize> {
    let own = match name {
        "__extendhfsf2" => half_to_float as *const (),
        "__extendhfdf2" => half_to_double as *const (),
        "__truncsfhf2" => float_to_half as *const (),
        "__truncdfhf2" => double_to_half as *const (),
        "__truncsfbf2" => float_to_bfloat as *const (),
        "__truncdfbf2" => double_to_bfloat as *const (),
        _ => return from_system(name),
    };
    Some(own as usize)
}

/// Searches the C library and the compiler's support library, and none of the process's others.
fn from_system(name: &str) -> Option<usize> {
    let name = CString::new(name).ok()?;
    [c"libm.so.6", c"libgcc_s.so.1"]
        .into_iter()
        .find_map(|library| {
            // SAFETY: Ursa is linked with both libraries, so they stay loaded after the handle closes.
            unsafe {
                let handle = libc::dlopen(library.as_ptr(), libc::RTLD_NOW);
                if handle.is_null() {
                    return None;
                }
                let address = libc::dlsym(handle, name.as_ptr());
                libc::dlclose(handle);
                (!address.is_null()).then_some(address as usize)
            }
        })
}

// Stable Rust has no half type. One is passed in the low bits of a float's register.

extern "C" fn half_to_float(value: f32) -> f32 {
    half_to_double(value) as f32
}

extern "C" fn half_to_double(value: f32) -> f64 {
    to_float(value.to_bits().into(), 16)
}

extern "C" fn float_to_half(value: f32) -> f32 {
    double_to_half(value.into())
}

extern "C" fn double_to_half(value: f64) -> f32 {
    f32::from_bits(from_float(value, 16) as u32)
}

extern "C" fn float_to_bfloat(value: f32) -> f32 {
    f32::from_bits(bf16::from_f32(value).to_bits().into())
}

extern "C" fn double_to_bfloat(value: f64) -> f32 {
    f32::from_bits(bf16::from_f64(value).to_bits().into())
}
