//! Contexts.

mod pools;

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use ursa_os::Mutex;
use ursa_runtime as runtime;

pub(super) use pools::{DevicePools, UsmPool, with_pools};

use super::arguments::{Answer, check_flags, objects, release, retain};
use super::client;
use super::device::Device;
use super::error::{Result, entry};
use super::twin::Twin;
use super::types::*;
use crate::boundary::{Object, Opaque, Ref};
use crate::cl;

pub(super) struct Context {
    pub inner: Arc<runtime::Context>,
    pub devices: Vec<Ref<Device>>,
    pub pools: Mutex<Vec<DevicePools>>,
    /// Devices whose handles a query has given out, and that the application may not hold.
    pub named: Mutex<Vec<Ref<Device>>>,
    pub twin: Twin<cl::Context>,
}

impl Context {
    pub fn wrap(inner: Arc<runtime::Context>) -> Self {
        let devices = inner.devices().iter().map(Device::of).collect();
        Self {
            inner,
            devices,
            pools: Mutex::default(),
            named: Mutex::default(),
            twin: Twin::default(),
        }
    }

    /// A handle of `device` that lasts as long as the context.
    pub fn keep(&self, device: Ref<Device>) -> ur_device_handle_t {
        let (mut named, handle) = (self.named.lock(), device.handle());
        if !named.contains(&device) {
            named.push(device);
        }
        handle
    }

    /// The device behind `handle`, if it is one of the context's or a part of one.
    pub fn device(&self, handle: ur_device_handle_t) -> Result<Ref<Device>> {
        let device = Device::get(handle)?;
        self.inner.check_device(&device.inner)?;
        Ok(device)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urContextCreate(
    DeviceCount: u32,
    phDevices: *const ur_device_handle_t,
    pProperties: Option<&ur_context_properties_t>,
    phContext: Option<&mut MaybeUninit<ur_context_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let context = required!(phContext);
        // SAFETY: the array has `DeviceCount` handles.
        let devices = unsafe { objects::<Device>(phDevices, DeviceCount, "phDevices") }?;
        check_flags(pProperties.map_or(0, |it| it.flags), UR_CONTEXT_FLAGS_MASK)?;
        let devices: Vec<_> = devices.iter().map(|device| device.inner.clone()).collect();
        context.write(Context::wrap(runtime::Context::new(&devices)?).into_handle());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urContextRetain(hContext: ur_context_handle_t) -> ur_result_t {
    entry(|| retain::<Context>(hContext))
}

#[unsafe(no_mangle)]
pub extern "C" fn urContextRelease(hContext: ur_context_handle_t) -> ur_result_t {
    entry(|| release::<Context>(hContext))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urContextGetInfo(
    hContext: ur_context_handle_t,
    propName: MaybeUninit<ur_context_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let context = Context::get(hContext)?;
        match CEnum::decode(propName)? {
            UR_CONTEXT_INFO_NUM_DEVICES => answer.value(context.devices.len() as u32),
            UR_CONTEXT_INFO_DEVICES => answer.handles(&context.devices),
            UR_CONTEXT_INFO_REFERENCE_COUNT => answer.value(context.reference_count()),
            UR_CONTEXT_INFO_USM_MEMCPY2D_SUPPORT => answer.value(true),
            // libsycl would pass its pitch and width in elements, not bytes. Told no, it uses a
            // kernel.
            UR_CONTEXT_INFO_USM_FILL2D_SUPPORT => answer.value(!client::has_sycl()),
        }
    })
}

/// The deleter runs once the context and everything made from it are released.
#[unsafe(no_mangle)]
pub extern "C" fn urContextSetExtendedDeleter(
    hContext: ur_context_handle_t,
    pfnDeleter: ur_context_extended_deleter_t,
    pUserData: *mut c_void,
) -> ur_result_t {
    entry(|| {
        let (deleter, data) = (required!(pfnDeleter), Opaque::new(pUserData));
        Context::get(hContext)?
            .inner
            .on_destroy(move || deleter(data.get()));
        Ok(())
    })
}
