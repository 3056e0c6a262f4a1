//! Native handles, which are objects of the OpenCL driver.
//!
//! Getting one adds no reference: it is valid while its object lives, and longer if the caller
//! retains it. An object made from one takes over a reference if `isNativeHandleOwned` is set, and
//! keeps the handle valid either way.

mod twins;

use std::mem::MaybeUninit;
use std::sync::Arc;

use twins::{Twinned, opencl_object, ur_command};

use super::adapter::Adapter;
use super::arguments::optional;
use super::buffer::{Memory, Storage};
use super::client::expose_opencl_to_sycl;
use super::context::Context;
use super::device::Device;
use super::error::{Result, ensure, entry};
use super::event::{Event, Origin, Progress};
use super::kernel::Kernel;
use super::platform::{PLATFORM, Platform};
use super::program::Program;
use super::queue::Queue;
use super::sampler::Sampler;
use super::twin::Twin;
use super::types::*;
use crate::boundary::{Object, Ref};
use crate::cl;

fn give<T: Twinned>(
    handle: *mut T::Opaque,
    output: &mut MaybeUninit<ur_native_handle_t>,
) -> Result<()> {
    expose_opencl_to_sycl();
    output.write(T::get(handle)?.twin().handle().expose_provenance());
    Ok(())
}

/// The context behind `handle`, which must be the one that an OpenCL object belongs to.
fn same_context(handle: ur_context_handle_t, native: &cl::Context) -> Result<Ref<Context>> {
    let context = Context::get(handle)?;
    let is_same = Arc::ptr_eq(&context.inner, &native.inner);
    ensure(
        is_same,
        UR_RESULT_ERROR_INVALID_CONTEXT,
        "the native handle is of another context",
    )?;
    Ok(context)
}

fn adopt_memory(
    handle: ur_native_handle_t,
    context: ur_context_handle_t,
    properties: Option<&ur_mem_native_properties_t>,
    is_image: bool,
) -> Result<ur_mem_handle_t> {
    let native = opencl_object::<cl::Memory>(handle, UR_RESULT_ERROR_INVALID_MEM_OBJECT)?;
    let (storage, context) = (
        native.storage.clone(),
        same_context(context, &native.context)?,
    );
    let is_expected = matches!(storage, Storage::Image(_)) == is_image;
    ensure(
        is_expected,
        UR_RESULT_ERROR_INVALID_MEM_OBJECT,
        "the native handle is the other kind of memory object",
    )?;
    let twin = Twin::of(native, properties.is_some_and(|it| it.isNativeHandleOwned));
    Ok(Memory {
        storage,
        parent: None,
        context,
        twin,
    }
    .into_handle())
}

/// Gives the platform's `cl_platform_id`.
#[unsafe(no_mangle)]
pub extern "C" fn urPlatformGetNativeHandle(
    hPlatform: ur_platform_handle_t,
    phNativePlatform: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phNativePlatform);
        Platform::get(hPlatform)?;
        expose_opencl_to_sycl();
        output.write(cl::Platform::handle().expose_provenance());
        Ok(())
    })
}

/// Gives the platform for the `cl_platform_id` of Ursa's OpenCL driver.
#[allow(unused_variables, reason = "the names are for the header")]
#[unsafe(no_mangle)]
pub extern "C" fn urPlatformCreateWithNativeHandle(
    hNativePlatform: ur_native_handle_t,
    hAdapter: ur_adapter_handle_t,
    pProperties: Option<&ur_platform_native_properties_t>,
    phPlatform: Option<&mut MaybeUninit<ur_platform_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phPlatform);
        Adapter::get(hAdapter)?;
        opencl_object::<cl::Platform>(hNativePlatform, UR_RESULT_ERROR_INVALID_PLATFORM)?;
        output.write(PLATFORM.handle());
        Ok(())
    })
}

/// Gives the device's `cl_device_id`.
#[unsafe(no_mangle)]
pub extern "C" fn urDeviceGetNativeHandle(
    hDevice: ur_device_handle_t,
    phNativeDevice: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| give::<Device>(hDevice, required!(phNativeDevice)))
}

/// Gives the device for a `cl_device_id` of Ursa's OpenCL driver.
#[unsafe(no_mangle)]
pub extern "C" fn urDeviceCreateWithNativeHandle(
    hNativeDevice: ur_native_handle_t,
    hAdapter: ur_adapter_handle_t,
    pProperties: Option<&ur_device_native_properties_t>,
    phDevice: Option<&mut MaybeUninit<ur_device_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phDevice);
        Adapter::get(hAdapter)?;
        let native = opencl_object::<cl::Device>(hNativeDevice, UR_RESULT_ERROR_INVALID_DEVICE)?;
        let device = Device::of(&native.inner);
        if device.parent.is_none() {
            output.write(device.handle());
        } else {
            device
                .twin
                .offer(native, pProperties.is_some_and(|it| it.isNativeHandleOwned));
            output.write(device.publish());
        }
        Ok(())
    })
}

/// Gives the context's `cl_context`.
#[unsafe(no_mangle)]
pub extern "C" fn urContextGetNativeHandle(
    hContext: ur_context_handle_t,
    phNativeContext: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| give::<Context>(hContext, required!(phNativeContext)))
}

/// Makes a context from a `cl_context` of Ursa's OpenCL driver.
#[allow(unused_variables, reason = "the names are for the header")]
#[unsafe(no_mangle)]
pub extern "C" fn urContextCreateWithNativeHandle(
    hNativeContext: ur_native_handle_t,
    hAdapter: ur_adapter_handle_t,
    numDevices: u32,
    phDevices: *const ur_device_handle_t,
    pProperties: Option<&ur_context_native_properties_t>,
    phContext: Option<&mut MaybeUninit<ur_context_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phContext);
        let native = opencl_object::<cl::Context>(hNativeContext, UR_RESULT_ERROR_INVALID_CONTEXT)?;
        Adapter::get(hAdapter)?;
        let context = Context::wrap(native.inner.clone());
        let twin = Twin::of(native, pProperties.is_some_and(|it| it.isNativeHandleOwned));
        output.write(Context { twin, ..context }.into_handle());
        Ok(())
    })
}

/// Gives the memory object's `cl_mem`.
#[allow(unused_variables, reason = "the names are for the header")]
#[unsafe(no_mangle)]
pub extern "C" fn urMemGetNativeHandle(
    hMem: ur_mem_handle_t,
    hDevice: ur_device_handle_t,
    phNativeMem: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| give::<Memory>(hMem, required!(phNativeMem)))
}

/// Makes a buffer from a `cl_mem` of Ursa's OpenCL driver.
#[unsafe(no_mangle)]
pub extern "C" fn urMemBufferCreateWithNativeHandle(
    hNativeMem: ur_native_handle_t,
    hContext: ur_context_handle_t,
    pProperties: Option<&ur_mem_native_properties_t>,
    phMem: Option<&mut MaybeUninit<ur_mem_handle_t>>,
) -> ur_result_t {
    entry(|| {
        required!(phMem).write(adopt_memory(hNativeMem, hContext, pProperties, false)?);
        Ok(())
    })
}

/// Makes an image from a `cl_mem` of Ursa's OpenCL driver.
#[allow(unused_variables, reason = "the names are for the header")]
#[unsafe(no_mangle)]
pub extern "C" fn urMemImageCreateWithNativeHandle(
    hNativeMem: ur_native_handle_t,
    hContext: ur_context_handle_t,
    pImageFormat: Option<&ur_image_format_t>,
    pImageDesc: Option<&ur_image_desc_t>,
    pProperties: Option<&ur_mem_native_properties_t>,
    phMem: Option<&mut MaybeUninit<ur_mem_handle_t>>,
) -> ur_result_t {
    entry(|| {
        required!(phMem).write(adopt_memory(hNativeMem, hContext, pProperties, true)?);
        Ok(())
    })
}

/// Gives the sampler's `cl_sampler`.
#[unsafe(no_mangle)]
pub extern "C" fn urSamplerGetNativeHandle(
    hSampler: ur_sampler_handle_t,
    phNativeSampler: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| give::<Sampler>(hSampler, required!(phNativeSampler)))
}

/// Makes a sampler from a `cl_sampler` of Ursa's OpenCL driver.
#[unsafe(no_mangle)]
pub extern "C" fn urSamplerCreateWithNativeHandle(
    hNativeSampler: ur_native_handle_t,
    hContext: ur_context_handle_t,
    pProperties: Option<&ur_sampler_native_properties_t>,
    phSampler: Option<&mut MaybeUninit<ur_sampler_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phSampler);
        let native = opencl_object::<cl::Sampler>(hNativeSampler, UR_RESULT_ERROR_INVALID_SAMPLER)?;
        let (inner, context) = (native.inner, same_context(hContext, &native.context)?);
        let twin = Twin::of(native, pProperties.is_some_and(|it| it.isNativeHandleOwned));
        output.write(
            Sampler {
                inner,
                context,
                twin,
            }
            .into_handle(),
        );
        Ok(())
    })
}

/// Gives the program's `cl_program`.
#[unsafe(no_mangle)]
pub extern "C" fn urProgramGetNativeHandle(
    hProgram: ur_program_handle_t,
    phNativeProgram: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| give::<Program>(hProgram, required!(phNativeProgram)))
}

/// Makes a program from a `cl_program` of Ursa's OpenCL driver.
#[unsafe(no_mangle)]
pub extern "C" fn urProgramCreateWithNativeHandle(
    hNativeProgram: ur_native_handle_t,
    hContext: ur_context_handle_t,
    pProperties: Option<&ur_program_native_properties_t>,
    phProgram: Option<&mut MaybeUninit<ur_program_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phProgram);
        let native = opencl_object::<cl::Program>(hNativeProgram, UR_RESULT_ERROR_INVALID_PROGRAM)?;
        let mut program = Program::wrap(
            native.inner.clone(),
            same_context(hContext, &native.context)?,
        );
        program.twin = Twin::of(native, pProperties.is_some_and(|it| it.isNativeHandleOwned));
        output.write(program.into_handle());
        Ok(())
    })
}

/// Gives the kernel's `cl_kernel`.
#[unsafe(no_mangle)]
pub extern "C" fn urKernelGetNativeHandle(
    hKernel: ur_kernel_handle_t,
    phNativeKernel: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| give::<Kernel>(hKernel, required!(phNativeKernel)))
}

/// Makes a kernel from a `cl_kernel` of Ursa's OpenCL driver.
#[unsafe(no_mangle)]
pub extern "C" fn urKernelCreateWithNativeHandle(
    hNativeKernel: ur_native_handle_t,
    hContext: ur_context_handle_t,
    hProgram: ur_program_handle_t,
    pProperties: Option<&ur_kernel_native_properties_t>,
    phKernel: Option<&mut MaybeUninit<ur_kernel_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phKernel);
        let native = opencl_object::<cl::Kernel>(hNativeKernel, UR_RESULT_ERROR_INVALID_KERNEL)?;
        let context = same_context(hContext, &native.program.context)?;
        let given = optional::<Program>(hProgram)?;
        let is_its_own =
            |program: &Ref<Program>| Arc::ptr_eq(&program.inner, &native.program.inner);
        let program = given.filter(is_its_own).unwrap_or_else(|| {
            let mut program = Program::wrap(native.program.inner.clone(), context);
            program.twin = Twin::of(native.program.clone(), false);
            program.insert()
        });
        let inner = native.inner.clone();
        let twin = Twin::of(native, pProperties.is_some_and(|it| it.isNativeHandleOwned));
        output.write(Kernel::wrap(inner, program, twin).into_handle());
        Ok(())
    })
}

/// Gives the queue's `cl_command_queue`.
#[allow(unused_variables, reason = "the names are for the header")]
#[unsafe(no_mangle)]
pub extern "C" fn urQueueGetNativeHandle(
    hQueue: ur_queue_handle_t,
    pDesc: *mut ur_queue_native_desc_t,
    phNativeQueue: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| give::<Queue>(hQueue, required!(phNativeQueue)))
}

/// Makes a queue from a `cl_command_queue` of Ursa's OpenCL driver.
#[allow(unused_variables, reason = "the names are for the header")]
#[unsafe(no_mangle)]
pub extern "C" fn urQueueCreateWithNativeHandle(
    hNativeQueue: ur_native_handle_t,
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pProperties: Option<&ur_queue_native_properties_t>,
    phQueue: Option<&mut MaybeUninit<ur_queue_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phQueue);
        let native = opencl_object::<cl::Queue>(hNativeQueue, UR_RESULT_ERROR_INVALID_QUEUE)?;
        let context = same_context(hContext, &native.context)?;
        let is_owned = pProperties.is_some_and(|it| it.isNativeHandleOwned);
        output.write(queue_of(native, context, is_owned).into_handle());
        Ok(())
    })
}

fn queue_of(native: Ref<cl::Queue>, context: Ref<Context>, is_owned: bool) -> Queue {
    let inner = native.inner.clone();
    let flags = (u32::from(inner.options().out_of_order)
        * UR_QUEUE_FLAG_OUT_OF_ORDER_EXEC_MODE_ENABLE.bits())
        | (u32::from(native.profiling) * UR_QUEUE_FLAG_PROFILING_ENABLE.bits());
    Queue {
        device: Device::of(inner.device()),
        inner,
        context,
        flags,
        twin: Twin::of(native, is_owned),
    }
}

/// Gives the event's `cl_event`.
#[unsafe(no_mangle)]
pub extern "C" fn urEventGetNativeHandle(
    hEvent: ur_event_handle_t,
    phNativeEvent: Option<&mut MaybeUninit<ur_native_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let native = required!(phNativeEvent);
        ensure(
            !matches!(Event::get(hEvent)?.progress, Progress::Repeating(_)),
            UR_RESULT_ERROR_UNSUPPORTED_FEATURE,
            "a command buffer's event starts again at each submission, which no cl_event does",
        )?;
        give::<Event>(hEvent, native)
    })
}

/// Makes an event from a `cl_event` of Ursa's OpenCL driver.
#[unsafe(no_mangle)]
pub extern "C" fn urEventCreateWithNativeHandle(
    hNativeEvent: ur_native_handle_t,
    hContext: ur_context_handle_t,
    pProperties: Option<&ur_event_native_properties_t>,
    phEvent: Option<&mut MaybeUninit<ur_event_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phEvent);
        let native = opencl_object::<cl::Event>(hNativeEvent, UR_RESULT_ERROR_INVALID_EVENT)?;
        let context = same_context(hContext, native.context())?;
        let (progress, command) = (
            Progress::Single(native.inner.clone()),
            ur_command(native.kind()),
        );
        let origin = match native.queue() {
            Some(queue) => Origin::Queue(queue_of(queue.clone(), context, false).insert()),
            None => Origin::Context {
                context,
                profiled: false,
            },
        };
        let twin = Twin::of(native, pProperties.is_some_and(|it| it.isNativeHandleOwned));
        output.write(
            Event {
                progress,
                origin,
                command,
                twin,
            }
            .into_handle(),
        );
        Ok(())
    })
}
