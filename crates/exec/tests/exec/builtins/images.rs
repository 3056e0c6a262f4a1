//! Image reads and writes in every format, and sampling against the formulas of OpenCL.

use std::array;

use ursa_exec::image::{Addressing, Descriptor, Extent, Filter, Format, Sampler};
use ursa_exec::{Program, Settings, Specialise};

use super::Random;
use crate::harness::{Arg, Buffer, build_source, executors, fast, reference, run};

const A: u32 = 0x10B1;
const R: u32 = 0x10B0;
const RGBA: u32 = 0x10B5;
const FLOAT: u32 = 0x10DE;
const SRGB_ORDERS: [u32; 2] = [0x10C1, 0x10C2];
const CANARY: u8 = 0xC3;

const SOURCE: &str = "
#define AT (int2)(get_global_id(0), get_global_id(1))
#define INDEX (get_global_id(1) * get_global_size(0) + get_global_id(0))
kernel void write_float(write_only image2d_t image, global float4 *in) { write_imagef(image, AT, in[INDEX]); }
kernel void write_int(write_only image2d_t image, global int4 *in) { write_imagei(image, AT, in[INDEX]); }
kernel void read_float(read_only image2d_t image, global float4 *out) { out[INDEX] = read_imagef(image, AT); }
kernel void read_int(read_only image2d_t image, global int4 *out) { out[INDEX] = read_imagei(image, AT); }

#define SAMPLE(SHAPE, LANES) \\
    kernel void sample_##SHAPE(read_only image##SHAPE##_t image, sampler_t sampler, global float4 *io) { \\
        io[INDEX] = read_imagef(image, sampler, io[INDEX].LANES); \\
    }
SAMPLE(1d, x) SAMPLE(1d_array, xw) SAMPLE(2d, xy) SAMPLE(2d_array, xyww) SAMPLE(3d, xyzz)

constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void outside(read_only image3d_t image, global float4 *out) {
    out[0] = read_imagef(image, border, (int4)(-1, 0, 0, 0));
    out[1] = read_imagef(image, edge, (int4)(INT_MAX, INT_MIN, 1, 0));
    out[2] = read_imagef(image, edge, (float4)(NAN, INFINITY, -1e30f, 0));
    out[3] = convert_float4(get_image_dim(image));
    out[4] = (float4)(get_image_channel_order(image) == CLK_R, get_image_channel_data_type(image) == CLK_FLOAT, 0, 0);
}
";

fn programs() -> [Program; 2] {
    executors().map(|settings| build_source(SOURCE, "", settings))
}

fn holds_integers(format: Format) -> bool {
    (0x10D7..=0x10DC).contains(&format.data_type())
}

fn color(format: Format, random: &mut Random) -> [u32; 4] {
    array::from_fn(|_| match random.between(0, 15) {
        _ if holds_integers(format) => random.edgy_bits() as u32,
        0 => random.pick(&[1.0, -1.0, f32::INFINITY, 1e-6]).to_bits(),
        _ => (random.signed_unit() as f32 * 1.25).to_bits(),
    })
}

#[test]
fn every_format_is_written_as_the_host_encodes_it_and_reads_back() {
    let mut random = Random(3);
    for program in programs() {
        for (format, offset) in Format::all().flat_map(|format| [(format, 0), (format, 1)]) {
            // Rows are padded. With `offset`, pixels of bytes also straddle words.
            let bytes = format.pixel_bytes();
            let start = offset
                * if matches!(format.data_type(), 0x10D0 | 0x10D2) {
                    1
                } else {
                    bytes
                };
            let pitch = 6 * bytes;
            let mut expected = vec![CANARY; start + 4 * pitch];
            let pixels = Buffer::from(&expected);
            let extent = Extent {
                width: 5,
                height: 3,
                row_pitch: pitch as u64,
                ..Extent::default()
            };
            let image = Arg::value(Descriptor::new(
                (pixels.address() + start) as u64,
                format,
                extent,
            ));

            // The range is larger than the image, and writes outside must be dropped.
            let colors: [_; 8 * 4] = array::from_fn(|_| color(format, &mut random));
            let io = Buffer::from(&colors);
            let kind = if holds_integers(format) {
                "int"
            } else {
                "float"
            };
            for operation in ["write", "read"] {
                run(
                    &program,
                    &format!("{operation}_{kind}"),
                    &[8, 4],
                    None,
                    &[image.clone(), io.arg()],
                );
            }
            for (x, y) in (0..15).map(|index| (index % 5, index / 5)) {
                let mut pixel = format.encode(colors[8 * y + x]);
                if SRGB_ORDERS.contains(&format.order()) {
                    // Near a tie a kernel may round the other way.
                    let written = &pixels.to_vec()[start + y * pitch + x * bytes..][..bytes];
                    assert!(pixel.iter().zip(written).all(|(a, b)| a.abs_diff(*b) <= 1));
                    pixel = written.to_vec();
                }
                assert_eq!(format.encode(io.to_vec()[8 * y + x]), pixel, "{format:?}");
                expected[start + y * pitch + x * bytes..][..bytes].copy_from_slice(&pixel);
            }
            assert_eq!(pixels.to_vec(), expected, "{format:?}");
        }
    }
}

#[test]
fn srgb_colours_are_read_as_linear_and_written_back_unchanged() {
    let stored = Vec::from_iter((0..=255u8).map(|level| [level, !level, level ^ 0x55, level]));
    let linear = |level: u8| match f64::from(level) / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        light => ((light + 0.055) / 1.055).powf(2.4),
    };
    let extent = Extent {
        width: 256,
        row_pitch: 1024,
        ..Extent::default()
    };
    for program in programs() {
        for (order, places) in SRGB_ORDERS.into_iter().zip([[0, 1, 2], [2, 1, 0]]) {
            let format = Format::new(order, 0x10D2).unwrap();
            let (pixels, copy) = (Buffer::from(&stored), Buffer::zeroed(256));
            let colors = Buffer::<[f32; 4]>::zeroed(256);
            for (name, image) in [("read_float", &pixels), ("write_float", &copy)] {
                let image = Arg::value(Descriptor::new(image.address() as u64, format, extent));
                run(&program, name, &[256, 1], None, &[image, colors.arg()]);
            }
            assert_eq!(copy.to_vec(), stored);
            for (pixel, color) in stored.iter().zip(colors.to_vec()) {
                let [red, green, blue] = places.map(|place| linear(pixel[place]));
                let expected = [red, green, blue, f64::from(pixel[3]) / 255.0];
                for (found, expected) in color.map(f64::from).into_iter().zip(expected) {
                    let allowed = if expected == 1.0 {
                        0.0
                    } else {
                        2e-5 * expected
                    };
                    assert!((found - expected).abs() <= allowed, "{pixel:?}: {color:?}");
                }
                assert_eq!(format.encode(color.map(f32::to_bits)), pixel);
            }
        }
    }
}

#[test]
fn code_that_knows_a_format_agrees_with_the_reference() {
    let source =
        "kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 between = read_imagef(in, sampler, convert_float2(at) + 0.25f);
        write_imagef(out, at, fmin(between, read_imagef(in, sampler, at - 1).yzwx + 0.5f));
    }";
    let knowing = Settings {
        specialise: Specialise::Always,
        ..fast()
    };
    let programs = [reference(), knowing].map(|settings| build_source(source, "", settings));
    let sampler = Sampler {
        normalized: false,
        addressing: Addressing::Clamp,
        filter: Filter::Linear,
    };
    let mut random = Random(5);
    for (order, data_type) in [R, RGBA]
        .map(|it| [(it, FLOAT), (it, 0x10DD), (it, 0x10D2)])
        .concat()
    {
        let format = Format::new(order, data_type).unwrap();
        let mut channel = |_| (random.signed_unit() as f32).to_bits();
        let pixels = (0..100 * 3).flat_map(|_| format.encode(array::from_fn(&mut channel)));
        let pixels = Buffer::from(&Vec::from_iter(pixels));
        let extent = Extent {
            width: 100,
            height: 3,
            row_pitch: 100 * format.pixel_bytes() as u64,
            ..Extent::default()
        };
        let [expected, got] = programs.each_ref().map(|program| {
            let out = Buffer::<u8>::zeroed(300 * format.pixel_bytes());
            let image =
                |it: &Buffer<u8>| Arg::value(Descriptor::new(it.address() as u64, format, extent));
            let args = [image(&pixels), image(&out), Arg::value(sampler.bits())];
            run(program, "k", &[128, 4], None, &args);
            out.to_vec()
        });
        assert_eq!(got, expected, "{format:?}");
    }
}

#[test]
fn missing_channels_have_their_defaults_and_extremes_are_exact() {
    let cases: [(u32, u32, &[u8], [f32; 4]); 7] = [
        (R, 0x10D2, &[255], [1.0, 0.0, 0.0, 1.0]),
        (A, 0x10D0, &[0x80], [0.0, 0.0, 0.0, -1.0]),
        (0x10B8, 0x10DD, &[0, 0x38], [0.5; 4]),
        (0x10B9, 0x10D1, &[1, 0x80], [-1.0, -1.0, -1.0, 1.0]),
        (0x10B4, 0x10D4, &[0xE0, 0x07], [0.0, 1.0, 0.0, 1.0]),
        (0x10B6, 0x10D2, &[255, 0, 0, 0], [0.0, 0.0, 1.0, 0.0]),
        (0x10B7, 0x10D2, &[0, 255, 0, 0], [1.0, 0.0, 0.0, 0.0]),
    ];
    for program in programs() {
        for (order, data_type, pixel, expected) in cases {
            let (pixels, out) = (
                Buffer::from(&pixel.repeat(4)),
                Buffer::<[f32; 4]>::zeroed(1),
            );
            let format = Format::new(order, data_type).unwrap();
            let image = Arg::value(Descriptor::new(
                pixels.address() as u64,
                format,
                Extent::default(),
            ));
            run(
                &program,
                "read_float",
                &[1, 1],
                None,
                &[image.clone(), out.arg()],
            );
            assert_eq!(out.to_vec(), [expected], "{format:?}");
        }
    }
}

/// A float image with `channels` channels, whose values count up from one.
struct Ramp {
    /// Width, height, depth and layers.
    size: [usize; 4],
    channels: usize,
    pixels: Buffer<f32>,
}

impl Ramp {
    fn new(size: [usize; 4], channels: usize) -> Self {
        let values: Vec<_> = (1..=size.iter().product::<usize>() * channels)
            .map(|n| n as f32)
            .collect();
        Self {
            size,
            channels,
            pixels: Buffer::from(&values),
        }
    }

    fn descriptor(&self) -> Arg {
        let format = Format::new(if self.channels == 4 { RGBA } else { R }, FLOAT).unwrap();
        let [width, height, depth, array_size] = self.size.map(|length| length as u32);
        let row_pitch = u64::from(width) * format.pixel_bytes() as u64;
        let slice_pitch = row_pitch * u64::from(height);
        let extent = Extent {
            width,
            height,
            depth,
            array_size,
            row_pitch,
            slice_pitch,
        };
        Arg::value(Descriptor::new(
            self.pixels.address() as u64,
            format,
            extent,
        ))
    }

    /// The first channel, with a border of zero.
    fn sample(&self, sampler: Sampler, dimensions: usize, place: [f32; 4]) -> f32 {
        let taps = |axis: usize| match axis < dimensions {
            true => taps(sampler, place[axis], self.size[axis] as i32),
            false => vec![(0, 1.0)],
        };
        let layer = place[3]
            .round_ties_even()
            .clamp(0.0, self.size[3] as f32 - 1.0) as i32;
        let [width, height, ..] = self.size.map(|length| length as i32);
        let mut sum = 0.0;
        for (z, c) in taps(2) {
            for (y, b) in taps(1) {
                for (x, a) in taps(0) {
                    let index = ((z + layer) * height + y) * width + x;
                    sum += a * b * c * (index * self.channels as i32 + 1) as f32;
                }
            }
        }
        sum
    }
}

/// The pixels inside the image that a coordinate draws on, with their weights.
fn taps(sampler: Sampler, s: f32, size: i32) -> Vec<(i32, f32)> {
    let u = match sampler.addressing {
        Addressing::Repeat => (s - s.floor()) * size as f32,
        Addressing::MirroredRepeat => (s - 2.0 * (0.5 * s).round_ties_even()).abs() * size as f32,
        _ if sampler.normalized => s * size as f32,
        _ => s,
    };
    let first = (u - 0.5).floor();
    let taps = match sampler.filter {
        Filter::Nearest => vec![(u.floor() as i32, 1.0)],
        Filter::Linear => vec![
            (first as i32, 1.5 + first - u),
            (first as i32 + 1, u - 0.5 - first),
        ],
    };
    let place = |(index, weight): (i32, f32)| match sampler.addressing {
        Addressing::Repeat => Some((index.rem_euclid(size), weight)),
        Addressing::Clamp => (0..size).contains(&index).then_some((index, weight)),
        _ => Some((index.clamp(0, size - 1), weight)),
    };
    taps.into_iter().filter_map(place).collect()
}

fn samplers() -> impl Iterator<Item = Sampler> {
    use Addressing::{Clamp, ClampToEdge, MirroredRepeat, Repeat};
    let modes = [
        (false, Clamp),
        (false, ClampToEdge),
        (true, Clamp),
        (true, ClampToEdge),
        (true, Repeat),
        (true, MirroredRepeat),
    ];
    modes.into_iter().flat_map(|(normalized, addressing)| {
        [Filter::Nearest, Filter::Linear].map(|filter| Sampler {
            normalized,
            addressing,
            filter,
        })
    })
}

#[test]
fn sampling_follows_the_formulas_for_every_shape_and_mode() {
    let shapes = [
        ("1d", 1, [5, 1, 1, 1]),
        ("1d_array", 1, [5, 1, 1, 3]),
        ("2d", 2, [5, 3, 1, 1]),
        ("2d_array", 2, [5, 3, 1, 3]),
        ("3d", 3, [5, 3, 2, 1]),
    ];
    let mut random = Random(4);
    for program in programs() {
        for ((shape, dimensions, size), sampler) in shapes
            .iter()
            .flat_map(|&shape| samplers().map(move |s| (shape, s)))
        {
            let ramp = Ramp::new(size, random.pick(&[1, 4]));
            // In sixteenths every step is exact, and many fall on a pixel's edge.
            let reach = if sampler.normalized { 32 } else { 96 };
            let places: [[f32; 4]; 128] = array::from_fn(|_| {
                array::from_fn(|_| random.between(-reach / 2, reach) as f32 / 16.0)
            });
            let (image, io) = (ramp.descriptor(), Buffer::from(&places));
            run(
                &program,
                &format!("sample_{shape}"),
                &[128],
                None,
                &[image.clone(), Arg::value(sampler.bits()), io.arg()],
            );
            for (place, texel) in places.into_iter().zip(io.to_vec()) {
                assert_eq!(
                    texel[0],
                    ramp.sample(sampler, dimensions, place),
                    "{shape} {sampler:?} at {place:?}"
                );
            }
        }
    }
}

#[test]
fn wild_coordinates_stay_inside_and_queries_answer() {
    let ramp = Ramp::new([5, 3, 2, 1], 1);
    let (image, out) = (ramp.descriptor(), Buffer::<[f32; 4]>::zeroed(5));
    let red = |value| [value, 0.0, 0.0, 1.0];
    for program in programs() {
        run(&program, "outside", &[1], None, &[image.clone(), out.arg()]);
        assert_eq!(
            out.to_vec(),
            [
                red(0.0),
                red(20.0),
                red(11.0),
                [5.0, 3.0, 2.0, 0.0],
                [1.0, 1.0, 0.0, 0.0]
            ]
        );
    }
}
