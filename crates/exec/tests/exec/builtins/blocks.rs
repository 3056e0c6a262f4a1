//! Intel's block reads and writes of images, inside them and over each edge.

use ursa_exec::image::{Descriptor, Extent, Format};

use crate::harness::{Arg, Buffer, build_source, executors, run};

const LANES: i32 = 4;
const WIDTH: i32 = 9;
const HEIGHT: i32 = 3;
/// Pixels have four bytes, and rows are padded.
const PITCH: i32 = 4 * WIDTH + 8;

const SOURCE: &str = "
#define KERNELS(SUFFIX, TYPE) \\
    __attribute__((intel_reqd_sub_group_size(4))) \\
    kernel void read_##SUFFIX(read_only image2d_t image, int2 corner, global TYPE##2 *out) { \\
        out[get_global_id(0)] = intel_sub_group_block_read_##SUFFIX##2(image, corner); \\
    } \\
    __attribute__((intel_reqd_sub_group_size(4))) \\
    kernel void write_##SUFFIX(write_only image2d_t image, int2 corner, global TYPE##2 *in) { \\
        intel_sub_group_block_write_##SUFFIX##2(image, corner, in[get_global_id(0)]); \\
    }
KERNELS(uc, uchar) KERNELS(us, ushort) KERNELS(ui, uint) KERNELS(ul, ulong)
";

/// The column and row of each byte that the lanes hold, in the order of their vectors.
fn places(size: i32, [x, y]: [i32; 2]) -> impl Iterator<Item = (i32, i32)> {
    (0..LANES * 2 * size).map(move |n| (x + n / (2 * size) * size + n % size, y + n / size % 2))
}

#[test]
fn a_block_is_raw_bytes_that_are_clamped_when_read_and_dropped_when_written_outside() {
    let original = Vec::from_iter((0..PITCH * HEIGHT).map(|n| n as u8));
    let format = Format::new(0x10B5, 0x10D2).unwrap();
    let extent = Extent {
        width: WIDTH as u32,
        height: HEIGHT as u32,
        row_pitch: PITCH as u64,
        ..Extent::default()
    };
    let corners = [[4, 1], [-4, -1], [4 * WIDTH - 4, HEIGHT - 1], [1 << 30, 0]];
    for settings in executors() {
        let program = build_source(SOURCE, "", settings);
        for (suffix, size) in [("uc", 1), ("us", 2), ("ui", 4), ("ul", 8)] {
            for corner in corners {
                let pixels = Buffer::from(&original);
                let image = Descriptor::new(pixels.address() as u64, format, extent);
                let launch = |verb: &str, data: &Buffer<u8>| {
                    let args = [Arg::value(image), Arg::value(corner), data.arg()];
                    run(
                        &program,
                        &format!("{verb}_{suffix}"),
                        &[4],
                        Some(&[4]),
                        &args,
                    );
                };
                let nearest = |(x, y): (i32, i32)| {
                    let column = 4 * (x >> 2).clamp(0, WIDTH - 1) + (x & 3);
                    original[(y.clamp(0, HEIGHT - 1) * PITCH + column) as usize]
                };
                let expected = Vec::from_iter(places(size, corner).map(nearest));
                let data = Buffer::zeroed(expected.len());
                launch("read", &data);
                assert_eq!(data.to_vec(), expected, "{suffix} at {corner:?}");

                let new = Vec::from_iter((0..expected.len()).map(|n| !n as u8));
                launch("write", &Buffer::from(&new));
                let mut expected = original.clone();
                for ((x, y), byte) in places(size, corner).zip(new) {
                    if (0..4 * WIDTH).contains(&x) && (0..HEIGHT).contains(&y) {
                        expected[(y * PITCH + x) as usize] = byte;
                    }
                }
                assert_eq!(pixels.to_vec(), expected, "{suffix} at {corner:?}");
            }
        }
    }
}
