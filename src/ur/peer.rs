//! One device's access to the memory of another.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use ursa_runtime::peers;

use super::arguments::Answer;
use super::device::Device;
use super::error::{Result, entry};
use super::types::*;
use crate::boundary::Object;

fn set_access(
    device: ur_device_handle_t,
    peer: ur_device_handle_t,
    is_enabled: bool,
) -> Result<()> {
    let (device, peer) = (Device::get(device)?, Device::get(peer)?);
    Ok(peers::set_access(&device.inner, &peer.inner, is_enabled)?)
}

/// Kernels reach a peer's memory without this, but `ursa run --gpu --check` reports that.
#[unsafe(no_mangle)]
pub extern "C" fn urUsmP2PEnablePeerAccessExp(
    commandDevice: ur_device_handle_t,
    peerDevice: ur_device_handle_t,
) -> ur_result_t {
    entry(|| set_access(commandDevice, peerDevice, true))
}

#[unsafe(no_mangle)]
pub extern "C" fn urUsmP2PDisablePeerAccessExp(
    commandDevice: ur_device_handle_t,
    peerDevice: ur_device_handle_t,
) -> ur_result_t {
    entry(|| set_access(commandDevice, peerDevice, false))
}

/// Any two devices can be peers, with atomics.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urUsmP2PPeerAccessGetInfoExp(
    commandDevice: ur_device_handle_t,
    peerDevice: ur_device_handle_t,
    propName: MaybeUninit<ur_exp_peer_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        Device::get(commandDevice)?;
        Device::get(peerDevice)?;
        match CEnum::decode(propName)? {
            UR_EXP_PEER_INFO_UR_PEER_ACCESS_SUPPORT | UR_EXP_PEER_INFO_UR_PEER_ATOMICS_SUPPORT => {
                answer.value(1 as c_int)
            }
        }
    })
}
