//! Images: pixels in a buffer, and the descriptor through which kernels reach them.

use std::sync::Arc;

use ursa_exec::image::{Descriptor, Extent, Format};

use crate::memory::transfer::Transfer;
use crate::task::Task;
use crate::{Access, Buffer, Context, Description, Error, HostData, Rect, Result, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageKind {
    D1,
    D1Buffer,
    D1Array,
    D2,
    D2Array,
    D3,
}

/// An image's layout. On the way in, a size that the kind lacks is ignored and a pitch of 0 means
/// packed. On the way out such a size is 0, as is the slice pitch of a kind without slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageLayout {
    pub kind: ImageKind,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub layers: usize,
    pub row_pitch: usize,
    pub slice_pitch: usize,
}

impl ImageLayout {
    /// The limits on width, height, depth and layers; 0 for what the kind lacks.
    fn limits(&self, device: &Description) -> [usize; 4] {
        let (flat, deep) = (device.image_2d_side, device.image_3d_side);
        match self.kind {
            ImageKind::D1 => [flat, 0, 0, 0],
            ImageKind::D1Buffer => [device.image_buffer_pixels, 0, 0, 0],
            ImageKind::D1Array => [flat, 0, 0, device.image_layers],
            ImageKind::D2 => [flat, flat, 0, 0],
            ImageKind::D2Array => [flat, flat, 0, device.image_layers],
            ImageKind::D3 => [deep, deep, deep, 0],
        }
    }

    /// Checks the layout, and brings it into its outgoing form.
    fn normalised(self, format: Format, context: &Context) -> Result<Self> {
        let mut sizes = [self.width, self.height, self.depth, self.layers];
        let limits = self.limits(context.devices()[0].description());
        let names = ["width", "height", "depth", "layer count"];
        for ((size, limit), name) in sizes.iter_mut().zip(limits).zip(names) {
            if limit == 0 {
                *size = 0;
            } else if !(1..=limit).contains(size) {
                let cause = format!("the {name} must be 1 to {limit}, not {size}");
                return Err(Error::InvalidImageSize(cause));
            }
        }
        let [width, height, depth, layers] = sizes;
        let pixel = format.pixel_bytes();
        let row_pitch = pitch("row", self.row_pitch, width * pixel, pixel)?;
        let slice_pitch = match depth + layers {
            0 => 0,
            _ => pitch(
                "slice",
                self.slice_pitch,
                row_pitch.saturating_mul(height.max(1)),
                pixel,
            )?,
        };
        Ok(Self {
            kind: self.kind,
            width,
            height,
            depth,
            layers,
            row_pitch,
            slice_pitch,
        })
    }

    fn packed(self) -> Self {
        Self {
            row_pitch: 0,
            slice_pitch: 0,
            ..self
        }
    }

    /// The size along the three coordinates of an origin or a region.
    pub fn region(&self) -> [usize; 3] {
        match self.kind {
            ImageKind::D1Array => [self.width, self.layers, 1],
            _ => [
                self.width,
                self.height.max(1),
                (self.depth + self.layers).max(1),
            ],
        }
    }

    fn bytes(&self) -> usize {
        match self.depth + self.layers {
            0 => self.row_pitch.saturating_mul(self.height.max(1)),
            slices => self.slice_pitch.saturating_mul(slices),
        }
    }

    /// The layers of a 1-D array are the second coordinate, so they act as rows.
    fn rect(&self, origin: [usize; 3], row_pitch: usize, slice_pitch: usize) -> Rect {
        match self.kind {
            ImageKind::D1Array if slice_pitch != 0 => Rect {
                origin,
                row_pitch: slice_pitch,
                slice_pitch: 0,
            },
            _ => Rect {
                origin,
                row_pitch,
                slice_pitch,
            },
        }
    }
}

fn pitch(name: &str, given: usize, least: usize, pixel: usize) -> Result<usize> {
    match given {
        0 => Ok(least),
        _ if given >= least && given.is_multiple_of(pixel) => Ok(given),
        _ => Err(Error::InvalidImageDescription(format!(
            "the {name} pitch {given} must be at least {least}, and a multiple of {pixel}"
        ))),
    }
}

pub struct Image {
    layout: ImageLayout,
    format: Format,
    descriptor: Descriptor,
    pixels: Arc<Buffer>,
}

impl Image {
    /// The layout's pitches describe the host's data. An image with its own storage is packed.
    ///
    /// # Safety
    /// As for [`Buffer::new`], with the size that the layout implies.
    pub unsafe fn new(
        context: &Arc<Context>,
        access: Access,
        format: Format,
        layout: ImageLayout,
        data: HostData,
    ) -> Result<Arc<Self>> {
        let given = layout.normalised(format, context)?;
        let (layout, storage) = match data {
            HostData::Use(_) => (given, data),
            _ => (given.packed().normalised(format, context)?, HostData::None),
        };
        // SAFETY: the caller vouches for the host's memory.
        let pixels = unsafe { Buffer::new(context, access, layout.bytes(), storage) }?;
        let image = Self::describe(format, layout, pixels);
        if let HostData::Copy(source) = data {
            let region = layout.region();
            // SAFETY: the caller vouches for the source, and the copy ends before we return.
            let source =
                unsafe { image.host_span(source, region, given.row_pitch, given.slice_pitch) }?;
            let copy = Transfer::copy(image.span([0; 3], region)?, source)?;
            copy.run(copy.workload().units)?;
        }
        Ok(image)
    }

    /// An image whose pixels are the first bytes of `buffer`.
    pub fn over_buffer(
        buffer: &Arc<Buffer>,
        access: Access,
        format: Format,
        layout: ImageLayout,
    ) -> Result<Arc<Self>> {
        let layout = layout.normalised(format, buffer.context())?;
        let (needed, size) = (layout.bytes(), buffer.size());
        if needed > size {
            let cause = format!("it takes {needed} bytes, and its buffer has {size}");
            return Err(Error::InvalidImageSize(cause));
        }
        let view = HostData::Use(buffer.address());
        // SAFETY: the bytes lie in the buffer, which the view's last destructor keeps alive.
        let pixels = unsafe { Buffer::new(buffer.context(), access, needed, view) }?;
        let parent = buffer.clone();
        pixels.on_destroy(move || drop(parent));
        Ok(Self::describe(format, layout, pixels))
    }

    fn describe(format: Format, layout: ImageLayout, pixels: Arc<Buffer>) -> Arc<Self> {
        // A filter reads texels that it gives no weight.
        crate::memory::watched::note_written(pixels.address(), pixels.size());
        let extent = Extent {
            width: layout.width as u32,
            height: layout.height as u32,
            depth: layout.depth as u32,
            array_size: layout.layers as u32,
            row_pitch: layout.row_pitch as u64,
            slice_pitch: layout.slice_pitch as u64,
        };
        let descriptor = Descriptor::new(pixels.address() as u64, format, extent);
        Arc::new(Self {
            layout,
            format,
            descriptor,
            pixels,
        })
    }

    pub fn layout(&self) -> &ImageLayout {
        &self.layout
    }

    pub fn format(&self) -> Format {
        self.format
    }

    /// The image as a memory object: its context, size, access, unmapping and destructors.
    pub fn pixels(&self) -> &Arc<Buffer> {
        &self.pixels
    }

    /// The image as a kernel's argument.
    pub(crate) fn descriptor(&self) -> &[u8; size_of::<Descriptor>()] {
        // SAFETY: a descriptor is numbers with no padding.
        unsafe { &*std::ptr::from_ref(&self.descriptor).cast() }
    }

    /// A region of pixels. A layer is the coordinate after the kind's last.
    pub fn span(&self, origin: [usize; 3], region: [usize; 3]) -> Result<Span> {
        let whole = self.layout.region();
        if (0..3).any(|d| !(1..=whole[d].saturating_sub(origin[d])).contains(&region[d])) {
            return Err(Error::OutOfBounds(format!(
                "the region {region:?} at {origin:?} is empty or outside an image of {whole:?}"
            )));
        }
        let ImageLayout {
            row_pitch,
            slice_pitch,
            ..
        } = self.layout;
        let rect = self
            .layout
            .rect(self.in_bytes(origin), row_pitch, slice_pitch);
        self.pixels.rect(rect, self.in_bytes(region))
    }

    /// The host's side of a read or write of `region`. A pitch of 0 means packed.
    ///
    /// # Safety
    /// As for [`Span::host`].
    pub unsafe fn host_span(
        &self,
        address: *const u8,
        region: [usize; 3],
        row_pitch: usize,
        slice_pitch: usize,
    ) -> Result<Span> {
        let rect = self.layout.rect([0; 3], row_pitch, slice_pitch);
        // SAFETY: the caller's promise is the same.
        unsafe { Span::host_rect(address, rect, self.in_bytes(region)) }
    }

    /// Records a mapping, whose pitches are the layout's. [`Image::pixels`] unmaps it.
    pub fn map(&self, origin: [usize; 3], region: [usize; 3]) -> Result<*mut u8> {
        let offset = self.span(origin, region)?.address().addr() - self.pixels.address().addr();
        self.pixels.map(offset, 0)
    }

    fn in_bytes(&self, [x, y, z]: [usize; 3]) -> [usize; 3] {
        [x.saturating_mul(self.format.pixel_bytes()), y, z]
    }
}
