//! Samplers.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{self as runtime, Addressing, Filter};

use super::error::{Error, Result, create, require, status};
use super::lists::Properties;
use super::{Context, Info};
use crate::boundary::{Object, Ref};

const ADDRESSING: [(cl_addressing_mode, Addressing); 5] = [
    (CL_ADDRESS_NONE, Addressing::None),
    (CL_ADDRESS_CLAMP_TO_EDGE, Addressing::ClampToEdge),
    (CL_ADDRESS_CLAMP, Addressing::Clamp),
    (CL_ADDRESS_REPEAT, Addressing::Repeat),
    (CL_ADDRESS_MIRRORED_REPEAT, Addressing::MirroredRepeat),
];
const FILTERS: [(cl_filter_mode, Filter); 2] = [
    (CL_FILTER_NEAREST, Filter::Nearest),
    (CL_FILTER_LINEAR, Filter::Linear),
];

pub struct Sampler {
    pub inner: runtime::Sampler,
    pub context: Ref<Context>,
    pub properties: Properties,
}

fn decode<T: Copy>(modes: &[(cl_uint, T)], code: cl_properties, kind: &str) -> Result<T> {
    let found = modes.iter().find(|&&(known, _)| code == u64::from(known));
    found
        .map(|&(_, mode)| mode)
        .ok_or_else(|| Error::invalid_value(format!("{code:#x} is not {kind}")))
}

fn encode<T: PartialEq>(modes: &[(cl_uint, T)], mode: T) -> cl_uint {
    modes
        .iter()
        .find(|(_, known)| *known == mode)
        .expect("every mode has a code")
        .0
}

fn new_sampler(
    context: Ref<Context>,
    [normalized, addressing, filter]: [cl_properties; 3],
    properties: Properties,
) -> Result<cl_sampler> {
    require(
        normalized <= u64::from(CL_TRUE),
        CL_INVALID_VALUE,
        "normalized_coords is not a boolean",
    )?;
    let inner = runtime::Sampler {
        normalized: normalized != 0,
        addressing: decode(&ADDRESSING, addressing, "an addressing mode")?,
        filter: decode(&FILTERS, filter, "a filter mode")?,
    };
    Ok(Sampler {
        inner,
        context,
        properties,
    }
    .into_handle())
}

pub unsafe extern "C" fn clCreateSampler(
    context: cl_context,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
    code: *mut cl_int,
) -> cl_sampler {
    let modes = [normalized, addressing, filter].map(Into::into);
    let new = || new_sampler(Context::get(context)?, modes, Properties::default());
    // SAFETY: the caller's promise.
    unsafe { create(code, new) }
}

pub unsafe extern "C" fn clCreateSamplerWithProperties(
    context: cl_context,
    properties: *const cl_sampler_properties,
    code: *mut cl_int,
) -> cl_sampler {
    const DEFAULTS: [(cl_uint, cl_uint); 3] = [
        (CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
        (CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
        (CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST),
    ];
    // SAFETY: the caller's promise.
    unsafe {
        create(code, || {
            let context = Context::get(context)?;
            let known = DEFAULTS.map(|(name, _)| name);
            let properties = Properties::read(properties, &known, CL_INVALID_VALUE)?;
            let modes =
                DEFAULTS.map(|(name, default)| properties.get(name).unwrap_or(default.into()));
            new_sampler(context, modes, properties)
        })
    }
}

pub unsafe extern "C" fn clGetSamplerInfo(
    sampler: cl_sampler,
    name: cl_sampler_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let sampler = Sampler::get(sampler)?;
        match name {
            CL_SAMPLER_REFERENCE_COUNT => info.value(sampler.reference_count()),
            CL_SAMPLER_CONTEXT => info.value(sampler.context.handle()),
            CL_SAMPLER_NORMALIZED_COORDS => info.value(cl_bool::from(sampler.inner.normalized)),
            CL_SAMPLER_ADDRESSING_MODE => info.value(encode(&ADDRESSING, sampler.inner.addressing)),
            CL_SAMPLER_FILTER_MODE => info.value(encode(&FILTERS, sampler.inner.filter)),
            CL_SAMPLER_PROPERTIES => info.slice(sampler.properties.as_given()),
            _ => Err(Error::unknown_query(name)),
        }
    })
}
