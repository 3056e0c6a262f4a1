//! The functions that LLVM calls for operations that the CPU lacks.

use std::ffi::CString;

use half::f16;

pub fn symbol(name: &str) -> Option<usize> {
    let own = match name {
        "__extendhfsf2" => half_to_float as *const (),
        "__extendhfdf2" => half_to_double as *const (),
        "__truncsfhf2" => float_to_half as *const (),
        "__truncdfhf2" => double_to_half as *const (),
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
    f16::from_bits(value.to_bits() as u16).to_f64()
}

extern "C" fn float_to_half(value: f32) -> f32 {
    double_to_half(value.into())
}

extern "C" fn double_to_half(value: f64) -> f32 {
    f32::from_bits(nearest_half(value).to_bits().into())
}

/// `f16::from_f64` rounds twice. A float that is rounded to odd keeps what the second step needs.
pub fn nearest_half(value: f64) -> f16 {
    let nearest = value as f32;
    let towards_zero = nearest.to_bits() - u32::from(f64::from(nearest).abs() > value.abs());
    let is_inexact = f64::from(nearest) != value;
    f16::from_f32(f32::from_bits(towards_zero | u32::from(is_inexact)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_double_is_rounded_to_a_half_once() {
        let value = |half: u16| f16::from_bits(half).to_f64().min(65536.0);
        for half in 0..f16::INFINITY.to_bits() {
            let tie = (value(half) + value(half + 1)) / 2.0;
            let around = [tie.next_down(), tie, tie.next_up()].map(|x| nearest_half(x).to_bits());
            assert_eq!(around, [half, half + (half & 1), half + 1]);
        }
        assert_eq!(nearest_half(-1e300), f16::NEG_INFINITY);
        assert!(nearest_half(f64::NAN).is_nan());
    }
}
