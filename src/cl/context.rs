//! Contexts.

use std::ffi::{CString, c_char, c_void};
use std::sync::Arc;

use opencl_sys::*;
use ursa_runtime as runtime;

use super::error::{Error, Result, create, require, status};
use super::lists::{Properties, required};
use super::{Device, Info, Platform};
use crate::boundary::{Function, Object, Opaque, Ref};

type Listener = unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);

/// A callback that takes a handle and the application's own pointer.
pub type Callback = unsafe extern "C" fn(*mut c_void, *mut c_void);

pub struct Context {
    pub inner: Arc<runtime::Context>,
    pub devices: Vec<Ref<Device>>,
    properties: Properties,
    listener: Option<(Listener, Opaque)>,
}

impl Context {
    pub fn new(inner: Arc<runtime::Context>, devices: Vec<Ref<Device>>) -> Self {
        Self {
            inner,
            devices,
            properties: Properties::default(),
            listener: None,
        }
    }

    /// Refuses an object of another context.
    #[inline]
    pub(super) fn check_same(&self, other: &Self, kind: &str) -> Result {
        match Arc::ptr_eq(&self.inner, &other.inner) {
            true => Ok(()),
            false => Err(Error::new(
                CL_INVALID_CONTEXT,
                format!("{kind} is of another context"),
            )),
        }
    }

    /// Gives the cause of a failure to the callback that the context was created with.
    #[cold]
    pub(super) fn report(&self, function: Function, error: &Error) {
        if let Some((listener, data)) = self.listener
            && let Ok(text) = CString::new(format!("{function}: {error}"))
        {
            // SAFETY: the application gave this function for this purpose.
            unsafe { listener(text.as_ptr(), std::ptr::null(), 0, data.get()) };
        }
    }
}

/// A call of `callback`, for when the object behind `handle` has gone.
///
/// # Safety
/// `callback` may be called with `handle` and `data`, once, on any thread.
pub unsafe fn destructor(
    callback: Option<Callback>,
    handle: *mut c_void,
    data: *mut c_void,
) -> Result<impl FnOnce() + Send> {
    let callback = callback.ok_or_else(|| Error::null("pfn_notify"))?;
    let (handle, data) = (Opaque::new(handle), Opaque::new(data));
    // SAFETY: the caller's promise.
    Ok(move || unsafe { callback(handle.get(), data.get()) })
}

pub fn check_user_data(has_callback: bool, data: *mut c_void) -> Result {
    require(
        has_callback || data.is_null(),
        CL_INVALID_VALUE,
        "user_data is given without pfn_notify",
    )
}

/// # Safety
/// The arguments are as `clCreateContext` takes them.
unsafe fn new_context(
    properties: *const cl_context_properties,
    listener: Option<Listener>,
    data: *mut c_void,
    devices: impl FnOnce() -> Result<Vec<Ref<Device>>>,
) -> Result<cl_context> {
    const PLATFORM: cl_uint = CL_CONTEXT_PLATFORM as cl_uint;
    const USER_SYNC: cl_uint = CL_CONTEXT_INTEROP_USER_SYNC as cl_uint;
    // SAFETY: the caller's promise; `intptr_t` has the size of a property.
    let properties = unsafe {
        Properties::read(
            properties.cast(),
            &[PLATFORM, USER_SYNC],
            CL_INVALID_PROPERTY,
        )
    }?;
    if let Some(platform) = properties.get(PLATFORM) {
        Platform::get(platform as cl_platform_id)?;
    }
    let is_boolean = properties
        .get(USER_SYNC)
        .is_none_or(|value| value <= u64::from(CL_TRUE));
    require(
        is_boolean,
        CL_INVALID_PROPERTY,
        "CL_CONTEXT_INTEROP_USER_SYNC is not a boolean",
    )?;
    check_user_data(listener.is_some(), data)?;
    let devices = devices()?;
    let inner_devices: Vec<_> = devices.iter().map(|device| device.inner.clone()).collect();
    let inner = runtime::Context::new(&inner_devices)?;
    let listener = listener.map(|listener| (listener, Opaque::new(data)));
    Ok(Context {
        inner,
        devices,
        properties,
        listener,
    }
    .into_handle())
}

pub unsafe extern "C" fn clCreateContext(
    properties: *const cl_context_properties,
    device_count: cl_uint,
    devices: *const cl_device_id,
    listener: Option<Listener>,
    data: *mut c_void,
    code: *mut cl_int,
) -> cl_context {
    // SAFETY: the caller's promise.
    unsafe {
        let devices = || Device::distinct(required("devices", devices, device_count)?);
        create(code, || new_context(properties, listener, data, devices))
    }
}

pub unsafe extern "C" fn clCreateContextFromType(
    properties: *const cl_context_properties,
    types: cl_device_type,
    listener: Option<Listener>,
    data: *mut c_void,
    code: *mut cl_int,
) -> cl_context {
    let devices = || Device::of_type(types);
    // SAFETY: the caller's promise.
    unsafe { create(code, || new_context(properties, listener, data, devices)) }
}

pub unsafe extern "C" fn clGetContextInfo(
    context: cl_context,
    name: cl_context_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let context = Context::get(context)?;
        match name {
            CL_CONTEXT_REFERENCE_COUNT => info.value(context.reference_count()),
            CL_CONTEXT_NUM_DEVICES => info.value(context.devices.len() as cl_uint),
            CL_CONTEXT_DEVICES => info.handles(&context.devices),
            CL_CONTEXT_PROPERTIES => info.slice(context.properties.as_given()),
            _ => Err(Error::unknown_query(name)),
        }
    })
}

pub unsafe extern "C" fn clSetContextDestructorCallback(
    context: cl_context,
    callback: Option<Callback>,
    data: *mut c_void,
) -> cl_int {
    status(|| {
        // SAFETY: the caller's promise.
        Context::get(context)?
            .inner
            .on_destroy(unsafe { destructor(callback, context, data) }?);
        Ok(())
    })
}
