//! Images and samplers as kernels receive them.
//!
//! An image argument is a [`Descriptor`], and a sampler is [`Sampler::bits`].

mod format;

use ursa_ir::Writer;

use crate::Value;
use format::Channel;
pub use format::Format;

/// The size and layout of an image. Sizes that its shape lacks are zero or one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub array_size: u32,
    /// Bytes from one row to the next.
    pub row_pitch: u64,
    /// Bytes from one slice of a 3D image, or one layer of an array, to the next.
    pub slice_pitch: u64,
}

/// What a kernel knows of an image. `library/image.hpp` declares the same layout.
///
/// It lies in the argument block, so no store can change it, and code can be compiled for its
/// [layout](Self::LAYOUT).
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Descriptor {
    /// The first pixel's address, less `skew`.
    pub(crate) base: u64,
    /// Kernels read aligned 32-bit words, which never reach into another page.
    pub(crate) skew: u64,
    pub(crate) row_pitch: u64,
    slice_pitch: u64,
    layout: u64,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) depth: u32,
    pub(crate) array_size: u32,
    pub(crate) order: u32,
    pub(crate) data_type: u32,
    /// Of the integer that stands for 1.0 in red, green, blue and alpha.
    reciprocals: [f32; 4],
}

const _: () = assert!(size_of::<Descriptor>() == ursa_ir::IMAGE_BYTES);

impl Descriptor {
    /// The offset of the 8 bytes that say where a pixel keeps its channels, and how. One short piece
    /// of code reads every format by them, and folds to that of one format if they are known.
    pub const LAYOUT: usize = std::mem::offset_of!(Self, layout);

    /// Reads that field of a layout, which follows four positions of 7 bits.
    pub(crate) fn log_pixel_bytes(f: &Writer, layout: Value) -> Value {
        f.binary_with("and", f.binary_with("lshr", layout, 28), 7)
    }

    /// Describes the pixels at the address `data`, which is aligned for one channel.
    pub fn new(data: u64, format: Format, extent: Extent) -> Self {
        let skew = data & (4 - format.element_bytes() as u64);
        Self {
            base: data - skew,
            skew,
            row_pitch: extent.row_pitch,
            slice_pitch: extent.slice_pitch,
            layout: layout(format, skew | extent.row_pitch | extent.slice_pitch),
            width: extent.width.max(1),
            height: extent.height.max(1),
            depth: extent.depth.max(1),
            array_size: extent.array_size.max(1),
            order: format.order(),
            data_type: format.data_type(),
            reciprocals: format.channels().map(|channel| channel.reciprocal()),
        }
    }
}

/// `steps` is as aligned as the start of every row. `Layout` in `library/image.hpp` reads the result.
fn layout(format: Format, steps: u64) -> u64 {
    let (bytes, channels) = (format.pixel_bytes() as u64, format.channels());
    let any = |test: fn(&Channel) -> bool| u32::from(channels.iter().any(test));
    let positions = channels.map(|channel| (channel.position, 7));
    let widths = channels.map(|channel| (channel.mask.count_ones(), 6));
    let rest = [
        (format.encoding() as u32, 3),
        (any(|channel| channel.sign != 0), 1),
        (any(|channel| channel.stored_mask != channel.mask), 1),
        (u32::from(bytes <= 4 && steps.is_multiple_of(bytes)), 1),
        (u32::from(bytes >= 4 && steps.is_multiple_of(4)), 1),
    ];
    let fields = [&positions[..], &[(bytes.ilog2(), 4)], &widths, &rest].concat();
    let append = |word: u64, &(value, bits): &(u32, u32)| word << bits | u64::from(value);
    fields.iter().rev().fold(0, append)
}

/// What a sampler does with coordinates outside the image. The values are OpenCL C's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Addressing {
    None = 0,
    ClampToEdge = 2,
    /// Gives the border colour.
    Clamp = 4,
    Repeat = 6,
    MirroredRepeat = 8,
}

/// The values are OpenCL C's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest = 0x10,
    Linear = 0x20,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Whether coordinates run from zero to one.
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filter,
}

impl Sampler {
    /// The kernel argument, which equals the `sampler_t` literal of OpenCL C.
    pub fn bits(self) -> u32 {
        u32::from(self.normalized) | self.addressing as u32 | self.filter as u32
    }
}
