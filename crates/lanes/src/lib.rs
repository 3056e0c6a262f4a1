//! Turns a scalar kernel into a work-group function whose SIMD lanes are work-items.
