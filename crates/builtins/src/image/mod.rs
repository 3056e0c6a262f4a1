//! Images and samplers as kernels receive them.
//!
//! An image argument is the address of a [`Descriptor`], and a sampler is [`Sampler::bits`].

mod format;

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
/// The format is spelt out as shifts and masks, so that one short piece of code reads every format.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Descriptor {
    /// The first pixel's address, less `skew`.
    base: u64,
    row_pitch: u64,
    slice_pitch: u64,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) depth: u32,
    pub(crate) array_size: u32,
    pub(crate) order: u32,
    pub(crate) data_type: u32,
    /// Kernels read aligned 32-bit words, which never reach into another page.
    skew: u32,
    pixel_bytes: u32,
    encoding: format::Encoding,
    /// Whether no pixel spans two words.
    one_word: u32,
    /// Red, green, blue and alpha.
    channels: [format::Channel; 4],
}

impl Descriptor {
    /// Describes the pixels at the address `data`, which is aligned for one channel.
    pub fn new(data: u64, format: Format, extent: Extent) -> Self {
        let pixel_bytes = format.pixel_bytes() as u64;
        let skew = data & (4 - format.element_bytes() as u64);
        let aligned = (skew | extent.row_pitch | extent.slice_pitch).is_multiple_of(pixel_bytes);
        Self {
            base: data - skew,
            row_pitch: extent.row_pitch,
            slice_pitch: extent.slice_pitch,
            width: extent.width.max(1),
            height: extent.height.max(1),
            depth: extent.depth.max(1),
            array_size: extent.array_size.max(1),
            order: format.order(),
            data_type: format.data_type(),
            skew: skew as u32,
            pixel_bytes: pixel_bytes as u32,
            encoding: format.encoding(),
            one_word: u32::from(pixel_bytes <= 4 && aligned),
            channels: format.channels(),
        }
    }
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
