//! Images.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use ursa_runtime::{Access, Image, ImageFormat, ImageKind, ImageLayout};

use super::arguments::Answer;
use super::buffer::{Memory, Storage, access, host_data};
use super::context::Context;
use super::error::{Result, ensure, entry, reject};
use super::types::*;
use crate::boundary::Object;

const MALFORMED: ur_result_t = UR_RESULT_ERROR_INVALID_IMAGE_FORMAT_DESCRIPTOR;

/// OpenCL's number for each `ur_image_channel_order_t`, which is how the runtime names formats.
const ORDERS: [u32; 15] = [
    0x10B1, 0x10B0, 0x10B2, 0x10B3, 0x10B4, 0x10B5, 0x10B6, 0x10B7, 0x10C3, 0x10B8, 0x10B9, 0x10BA,
    0x10BB, 0x10BC, 0x10C1,
];
/// OpenCL numbers the channel types in the same order, from here.
const FIRST_CHANNEL_TYPE: u32 = 0x10D0;

fn runtime_format(format: &ur_image_format_t) -> Result<ImageFormat> {
    let recode = |error: UnknownEnumerator| reject(MALFORMED, error.to_string());
    let order = CEnum::decode(format.channelOrder).map_err(recode)?;
    let channel = CEnum::decode(format.channelType).map_err(recode)?;
    ImageFormat::new(ORDERS[order as usize], FIRST_CHANNEL_TYPE + channel.bits()).ok_or_else(|| {
        let cause = format!("no image has both {order:?} and {channel:?}");
        reject(UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT, cause)
    })
}

/// An image made through OpenCL may have a format that this API cannot name.
fn api_format(format: ImageFormat) -> Option<ur_image_format_t> {
    let order = ORDERS.iter().position(|&order| order == format.order())?;
    let channel = format.data_type().checked_sub(FIRST_CHANNEL_TYPE)?;
    Some(ur_image_format_t {
        channelOrder: MaybeUninit::new(CEnum::from_bits(order as u32)?),
        channelType: MaybeUninit::new(CEnum::from_bits(channel)?),
    })
}

fn layout(description: &ur_image_desc_t, has_host_data: bool) -> Result<ImageLayout> {
    let &ur_image_desc_t {
        stype,
        width,
        height,
        depth,
        arraySize,
        rowPitch,
        slicePitch,
        ..
    } = description;
    let is_tagged = CEnum::raw(stype) == UR_STRUCTURE_TYPE_IMAGE_DESC.bits();
    ensure(
        is_tagged,
        MALFORMED,
        "stype is not UR_STRUCTURE_TYPE_IMAGE_DESC",
    )?;
    let is_plain = description.numMipLevel == 0 && description.numSamples == 0;
    ensure(is_plain, MALFORMED, "numMipLevel and numSamples must be 0")?;
    let is_packed = rowPitch == 0 && slicePitch == 0;
    ensure(
        has_host_data || is_packed,
        MALFORMED,
        "pitches describe host data, and there is none",
    )?;
    let kind = match CEnum::decode(description.r#type) {
        Ok(UR_MEM_TYPE_IMAGE1D) => ImageKind::D1,
        Ok(UR_MEM_TYPE_IMAGE1D_ARRAY) => ImageKind::D1Array,
        Ok(UR_MEM_TYPE_IMAGE2D) => ImageKind::D2,
        Ok(UR_MEM_TYPE_IMAGE2D_ARRAY) => ImageKind::D2Array,
        Ok(UR_MEM_TYPE_IMAGE3D) => ImageKind::D3,
        _ => {
            return Err(reject(
                MALFORMED,
                "an image is 1-D, 2-D, an array of those, or 3-D",
            ));
        }
    };
    Ok(ImageLayout {
        kind,
        width,
        height,
        depth,
        layers: arraySize,
        row_pitch: rowPitch,
        slice_pitch: slicePitch,
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urMemImageCreate(
    hContext: ur_context_handle_t,
    flags: ur_mem_flags_t,
    pImageFormat: Option<&ur_image_format_t>,
    pImageDesc: Option<&ur_image_desc_t>,
    pHost: *mut c_void,
    phMem: Option<&mut MaybeUninit<ur_mem_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let (format, description) = (required!(pImageFormat), required!(pImageDesc));
        let handle = required!(phMem);
        let context = Context::get(hContext)?;
        let access = access(flags)?.unwrap_or(Access::ReadWrite);
        let layout = layout(description, !pHost.is_null())?;
        let (data, format) = (host_data(flags, pHost)?, runtime_format(format)?);
        // SAFETY: the host's memory holds the image, for as long as the flags say.
        let image = unsafe { Image::new(&context.inner, access, format, layout, data) }?;
        handle.write(Memory::new(Storage::Image(image), None, context).into_handle());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urMemImageGetInfo(
    hMemory: ur_mem_handle_t,
    propName: MaybeUninit<ur_image_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let memory = Memory::get(hMemory)?;
        let query = CEnum::decode(propName)?;
        let image = memory.image()?;
        let layout = image.layout();
        match query {
            UR_IMAGE_INFO_FORMAT => answer.value(api_format(image.format()).ok_or_else(|| {
                reject(
                    UR_RESULT_ERROR_UNSUPPORTED_IMAGE_FORMAT,
                    "only OpenCL has the image's format",
                )
            })?),
            UR_IMAGE_INFO_ELEMENT_SIZE => answer.value(image.format().pixel_bytes()),
            UR_IMAGE_INFO_ROW_PITCH => answer.value(layout.row_pitch),
            UR_IMAGE_INFO_SLICE_PITCH => answer.value(layout.slice_pitch),
            UR_IMAGE_INFO_WIDTH => answer.value(layout.width),
            UR_IMAGE_INFO_HEIGHT => answer.value(layout.height),
            UR_IMAGE_INFO_DEPTH => answer.value(layout.depth),
            UR_IMAGE_INFO_ARRAY_SIZE => answer.value(layout.layers),
            UR_IMAGE_INFO_NUM_MIP_LEVELS | UR_IMAGE_INFO_NUM_SAMPLES => answer.value(0_u32),
        }
    })
}
