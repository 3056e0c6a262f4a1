//! Samplers.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use ursa_runtime::{self as runtime, Addressing, Filter};

use super::arguments::{Answer, release, retain};
use super::context::Context;
use super::error::entry;
use super::twin::Twin;
use super::types::*;
use crate::boundary::{Object, Ref};
use crate::cl;

pub(super) struct Sampler {
    pub inner: runtime::Sampler,
    pub context: Ref<Context>,
    pub twin: Twin<cl::Sampler>,
}

/// Indexed by `ur_sampler_addressing_mode_t`.
const ADDRESSING: [Addressing; 5] = [
    Addressing::None,
    Addressing::ClampToEdge,
    Addressing::Clamp,
    Addressing::Repeat,
    Addressing::MirroredRepeat,
];
/// Indexed by `ur_sampler_filter_mode_t`.
const FILTERS: [Filter; 2] = [Filter::Nearest, Filter::Linear];

fn index_of<T: PartialEq>(table: &[T], value: T) -> u32 {
    table.iter().take_while(|&entry| *entry != value).count() as u32
}

#[unsafe(no_mangle)]
pub extern "C" fn urSamplerCreate(
    hContext: ur_context_handle_t,
    pDesc: Option<&ur_sampler_desc_t>,
    phSampler: Option<&mut MaybeUninit<ur_sampler_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let (description, handle) = (required!(pDesc), required!(phSampler));
        let context = Context::get(hContext)?;
        let inner = runtime::Sampler {
            normalized: description.normalizedCoords,
            addressing: ADDRESSING[CEnum::decode(description.addressingMode)? as usize],
            filter: FILTERS[CEnum::decode(description.filterMode)? as usize],
        };
        handle.write(
            Sampler {
                inner,
                context,
                twin: Twin::default(),
            }
            .into_handle(),
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urSamplerRetain(hSampler: ur_sampler_handle_t) -> ur_result_t {
    entry(|| retain::<Sampler>(hSampler))
}

#[unsafe(no_mangle)]
pub extern "C" fn urSamplerRelease(hSampler: ur_sampler_handle_t) -> ur_result_t {
    entry(|| release::<Sampler>(hSampler))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urSamplerGetInfo(
    hSampler: ur_sampler_handle_t,
    propName: MaybeUninit<ur_sampler_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let sampler = Sampler::get(hSampler)?;
        let runtime::Sampler {
            normalized,
            addressing,
            filter,
        } = sampler.inner;
        match CEnum::decode(propName)? {
            UR_SAMPLER_INFO_REFERENCE_COUNT => answer.value(sampler.reference_count()),
            UR_SAMPLER_INFO_CONTEXT => answer.value(sampler.context.handle()),
            UR_SAMPLER_INFO_NORMALIZED_COORDS => answer.value(normalized),
            UR_SAMPLER_INFO_ADDRESSING_MODE => answer.value(index_of(&ADDRESSING, addressing)),
            UR_SAMPLER_INFO_FILTER_MODE => answer.value(index_of(&FILTERS, filter)),
        }
    })
}
