//! Making images, and asking about them and their formats.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use opencl_sys::*;
use ursa_runtime::{Image, ImageFormat, ImageKind, ImageLayout};

use super::error::{Error, Result, create, require, status, store};
use super::flags::MemoryFlags;
use super::memory::{object_type, read_properties};
use super::{Context, Info, Memory};
use crate::boundary::{Failure, Object, Ref, Storage, write_array};

const KINDS: [ImageKind; 6] = [
    ImageKind::D1,
    ImageKind::D1Buffer,
    ImageKind::D1Array,
    ImageKind::D2,
    ImageKind::D2Array,
    ImageKind::D3,
];

fn image_kind(code: cl_mem_object_type, otherwise: cl_int) -> Result<ImageKind> {
    let kind = KINDS.into_iter().find(|&kind| object_type(kind) == code);
    kind.ok_or_else(|| Error::new(otherwise, format!("{code:#x} is not a type of image")))
}

fn formats(kind: ImageKind) -> impl Iterator<Item = ImageFormat> {
    let has_depth_formats = matches!(kind, ImageKind::D2 | ImageKind::D2Array);
    ImageFormat::all().filter(move |format| has_depth_formats || format.order() != CL_DEPTH)
}

fn describe(format: ImageFormat) -> cl_image_format {
    cl_image_format {
        image_channel_order: format.order(),
        image_channel_data_type: format.data_type(),
    }
}

fn image_format(given: Option<&cl_image_format>, kind: ImageKind) -> Result<ImageFormat> {
    let invalid = CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    let given = given.ok_or_else(|| Error::null("image_format").with_code(invalid))?;
    let (order, data_type) = (given.image_channel_order, given.image_channel_data_type);
    let found = formats(kind).find(|it| (it.order(), it.data_type()) == (order, data_type));
    found.ok_or_else(|| {
        let is_known = (CL_R..=CL_ABGR).contains(&order)
            && (CL_SNORM_INT8..=CL_UNORM_INT_101010_2).contains(&data_type);
        let code = if is_known {
            CL_IMAGE_FORMAT_NOT_SUPPORTED
        } else {
            invalid
        };
        Error::new(
            code,
            format!("no such image has the order {order:#x} and the type {data_type:#x}"),
        )
    })
}

fn image_layout(description: &cl_image_desc) -> Result<ImageLayout> {
    let is_plain = description.num_mip_levels == 0 && description.num_samples == 0;
    require(
        is_plain,
        CL_INVALID_IMAGE_DESCRIPTOR,
        "images have neither mip levels nor samples",
    )?;
    Ok(ImageLayout {
        kind: image_kind(description.image_type, CL_INVALID_IMAGE_DESCRIPTOR)?,
        width: description.image_width,
        height: description.image_height,
        depth: description.image_depth,
        layers: description.image_array_size,
        row_pitch: description.image_row_pitch,
        slice_pitch: description.image_slice_pitch,
    })
}

/// The buffer that a new image of `kind` lies over, if it does.
fn parent_buffer(
    handle: cl_mem,
    kind: ImageKind,
    context: &Context,
) -> Result<Option<Ref<Memory>>> {
    let code = CL_INVALID_IMAGE_DESCRIPTOR;
    if handle.is_null() && kind != ImageKind::D1Buffer {
        return Ok(None);
    }
    let is_flat = matches!(kind, ImageKind::D1Buffer | ImageKind::D2);
    require(
        is_flat,
        code,
        "only a 1-D buffer image or a 2-D image can lie over a buffer",
    )?;
    let parent = Memory::of_context(handle, context).map_err(|error| error.with_code(code))?;
    parent.buffer().map_err(|error| error.with_code(code))?;
    Ok(Some(parent))
}

/// # Safety
/// The arguments are as `clCreateImageWithProperties` takes them.
unsafe fn new_image(
    context: cl_context,
    properties: *const cl_mem_properties,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    description: *const cl_image_desc,
    host: *mut c_void,
) -> Result<cl_mem> {
    let context = Context::get(context)?;
    // SAFETY: the caller's promise.
    let (properties, format, description) = unsafe {
        (
            read_properties(properties)?,
            format.as_ref(),
            description.as_ref(),
        )
    };
    let mut flags = MemoryFlags::new(flags)?;
    let missing = || Error::null("image_desc").with_code(CL_INVALID_IMAGE_DESCRIPTOR);
    let description = description.ok_or_else(missing)?;
    let layout = image_layout(description)?;
    let format = image_format(format, layout.kind)?;
    let parent = parent_buffer(description.buffer, layout.kind, &context)?;
    let image = if let Some(parent) = &parent {
        flags = parent.flags.for_child(flags.bits())?;
        require(
            host.is_null(),
            CL_INVALID_HOST_PTR,
            "an image over a buffer takes no host_ptr",
        )?;
        Image::over_buffer(parent.buffer()?, flags.access(), format, layout)?
    } else {
        let data = flags.host_data(host)?;
        let is_packed = layout.row_pitch == 0 && layout.slice_pitch == 0;
        require(
            is_packed || !host.is_null(),
            CL_INVALID_IMAGE_DESCRIPTOR,
            "pitches need a host_ptr",
        )?;
        // SAFETY: the caller's promise.
        unsafe { Image::new(&context.inner, flags.access(), format, layout, data) }
            .map_err(too_large)?
    };
    Ok(Memory {
        storage: Storage::Image(image),
        parent,
        context,
        flags,
        properties,
    }
    .into_handle())
}

fn too_large(error: ursa_runtime::Error) -> Error {
    match Error::from(error) {
        error if error.result_code() == CL_INVALID_BUFFER_SIZE => {
            error.with_code(CL_INVALID_IMAGE_SIZE)
        }
        error => error,
    }
}

pub unsafe extern "C" fn clCreateImage(
    context: cl_context,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    description: *const cl_image_desc,
    host: *mut c_void,
    code: *mut cl_int,
) -> cl_mem {
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            new_image(context, null(), flags, format, description, host)
        })
    }
}

pub unsafe extern "C" fn clCreateImageWithProperties(
    context: cl_context,
    properties: *const cl_mem_properties,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    description: *const cl_image_desc,
    host: *mut c_void,
    code: *mut cl_int,
) -> cl_mem {
    // SAFETY: the caller's promise.
    unsafe {
        let new = || new_image(context, properties, flags, format, description, host);
        create(code, new)
    }
}

/// What the OpenCL 1.0 calls say with their arguments.
fn description(
    image_type: cl_mem_object_type,
    size: [usize; 3],
    pitches: [usize; 2],
) -> cl_image_desc {
    cl_image_desc {
        image_type,
        image_width: size[0],
        image_height: size[1],
        image_depth: size[2],
        image_array_size: 0,
        image_row_pitch: pitches[0],
        image_slice_pitch: pitches[1],
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    }
}

/// The OpenCL 1.0 calls have no descriptor to blame for a bad pitch.
fn bad_pitch(error: Error) -> Error {
    match error.result_code() {
        CL_INVALID_IMAGE_DESCRIPTOR => error.with_code(CL_INVALID_IMAGE_SIZE),
        _ => error,
    }
}

pub unsafe extern "C" fn clCreateImage2D(
    context: cl_context,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: *mut c_void,
    code: *mut cl_int,
) -> cl_mem {
    let flat = description(CL_MEM_OBJECT_IMAGE2D, [width, height, 0], [row_pitch, 0]);
    // SAFETY: the caller's promise.
    unsafe {
        let new = || new_image(context, null(), flags, format, &flat, host).map_err(bad_pitch);
        create(code, new)
    }
}

pub unsafe extern "C" fn clCreateImage3D(
    context: cl_context,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: *mut c_void,
    code: *mut cl_int,
) -> cl_mem {
    let deep = description(
        CL_MEM_OBJECT_IMAGE3D,
        [width, height, depth],
        [row_pitch, slice_pitch],
    );
    // SAFETY: the caller's promise.
    unsafe {
        let new = || new_image(context, null(), flags, format, &deep, host).map_err(bad_pitch);
        create(code, new)
    }
}

pub unsafe extern "C" fn clGetSupportedImageFormats(
    context: cl_context,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
    capacity: cl_uint,
    list: *mut cl_image_format,
    count: *mut cl_uint,
) -> cl_int {
    status(|| {
        Context::get(context)?;
        MemoryFlags::new(flags)?;
        let kind = image_kind(image_type, CL_INVALID_VALUE)?;
        require(
            capacity > 0 || list.is_null(),
            CL_INVALID_VALUE,
            "num_entries is 0",
        )?;
        // SAFETY: the caller's promise.
        unsafe {
            write_array(list, capacity as usize, formats(kind).map(describe));
            store(count, formats(kind).count() as cl_uint);
        }
        Ok(())
    })
}

pub unsafe extern "C" fn clGetImageInfo(
    image: cl_mem,
    name: cl_image_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let memory = Memory::get(image)?;
        let image = memory.image()?;
        let (format, layout) = (image.format(), image.layout());
        match name {
            CL_IMAGE_FORMAT => info.value(describe(format)),
            CL_IMAGE_ELEMENT_SIZE => info.value(format.pixel_bytes()),
            CL_IMAGE_ROW_PITCH => info.value(layout.row_pitch),
            CL_IMAGE_SLICE_PITCH => info.value(layout.slice_pitch),
            CL_IMAGE_WIDTH => info.value(layout.width),
            CL_IMAGE_HEIGHT => info.value(layout.height),
            CL_IMAGE_DEPTH => info.value(layout.depth),
            CL_IMAGE_ARRAY_SIZE => info.value(layout.layers),
            CL_IMAGE_BUFFER => {
                info.value(memory.parent.as_ref().map(Ref::handle).unwrap_or_default())
            }
            CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => info.value::<cl_uint>(0),
            _ => Err(Error::unknown_query(name)),
        }
    })
}
