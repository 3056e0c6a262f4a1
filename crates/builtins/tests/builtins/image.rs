//! Image formats and samplers, as the host sees them.

use ursa_builtins::image::{Addressing, Filter, Format, Sampler};

const R: u32 = 0x10B0;
const RGB: u32 = 0x10B4;
const RGBA: u32 = 0x10B5;
const BGRA: u32 = 0x10B6;
const LUMINANCE: u32 = 0x10B9;
const SNORM_INT8: u32 = 0x10D0;
const UNORM_INT8: u32 = 0x10D2;
const UNORM_SHORT_565: u32 = 0x10D4;
const UNORM_INT_101010: u32 = 0x10D6;
const SIGNED_INT8: u32 = 0x10D7;
const UNSIGNED_INT16: u32 = 0x10DB;
const HALF_FLOAT: u32 = 0x10DD;

fn pixel(order: u32, data_type: u32, color: [u32; 4]) -> Vec<u8> {
    Format::new(order, data_type).unwrap().encode(color)
}

#[test]
fn float_colors_are_rounded_clamped_and_ordered() {
    let color = [1.0, 0.5, -2.0, f32::NAN].map(f32::to_bits);
    assert_eq!(pixel(BGRA, UNORM_INT8, color), [0, 128, 255, 0]);
    assert_eq!(pixel(RGBA, SNORM_INT8, color), [127, 64, 0x81, 0]);
    assert_eq!(pixel(LUMINANCE, UNORM_INT8, color), [255]);
    assert_eq!(pixel(R, HALF_FLOAT, color), 0x3C00_u16.to_le_bytes());
    assert_eq!(
        pixel(RGB, UNORM_SHORT_565, color),
        (31_u16 << 11 | 32 << 5).to_le_bytes()
    );
    assert_eq!(
        pixel(RGB, UNORM_INT_101010, color),
        (1023_u32 << 20 | 512 << 10).to_le_bytes()
    );
}

#[test]
fn integer_colors_saturate() {
    let color = [300, -300, -1, 7].map(i32::cast_unsigned);
    assert_eq!(pixel(RGBA, SIGNED_INT8, color), [127, 128, 255, 7]);
    assert_eq!(
        pixel(RGBA, UNSIGNED_INT16, color),
        [44, 1, 255, 255, 255, 255, 7, 0]
    );
}

#[test]
fn orders_go_only_with_their_data_types() {
    for (order, data_type) in [
        (RGB, UNORM_INT8),
        (RGBA, UNORM_SHORT_565),
        (LUMINANCE, SIGNED_INT8),
        (BGRA, HALF_FLOAT),
        (0, 0),
    ] {
        assert_eq!(Format::new(order, data_type), None);
    }
    assert!(Format::all().all(|format| format.pixel_bytes().is_power_of_two()));
}

#[test]
fn a_sampler_equals_its_opencl_c_literal() {
    let sampler = Sampler {
        normalized: true,
        addressing: Addressing::Repeat,
        filter: Filter::Linear,
    };
    assert_eq!(sampler.bits(), 0x27);
}
