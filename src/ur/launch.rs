//! Index spaces and kernel launches.

use std::mem::MaybeUninit;

use ursa_runtime::{Argument, Command, NdRange};

use super::arguments::list;
use super::device::Device;
use super::enqueue::Enqueue;
use super::error::{Error, Result, entry};
use super::kernel::Kernel;
use super::queue::Queue;
use super::types::*;
use crate::boundary::{Object, read_range, read_sizes, write_array};

/// # Safety
/// Each non-null array has `dims` entries.
#[inline]
pub(super) unsafe fn range(
    dims: u32,
    offset: *const usize,
    pGlobalWorkSize: *const usize,
    local: *const usize,
) -> Result<NdRange> {
    required!(pGlobalWorkSize);
    // SAFETY: the caller's promise.
    Ok(unsafe { read_range(dims, offset, pGlobalWorkSize, local) }?)
}

/// What a launch asks for besides its range.
#[derive(Clone, Copy, Default)]
pub(super) struct LaunchOptions {
    pub is_cooperative: bool,
    pub has_clusters: bool,
    pub scratch_bytes: usize,
}

impl LaunchOptions {
    fn read(properties: &[ur_kernel_launch_property_t]) -> Result<Self> {
        let mut options = Self::default();
        for ur_kernel_launch_property_t { id, value } in properties {
            match CEnum::decode(*id)? {
                UR_KERNEL_LAUNCH_PROPERTY_ID_COOPERATIVE => {
                    // SAFETY: the id says which member is set.
                    options.is_cooperative = unsafe { value.cooperative } != 0
                }
                UR_KERNEL_LAUNCH_PROPERTY_ID_WORK_GROUP_MEMORY => {
                    // SAFETY: as above.
                    options.scratch_bytes = unsafe { value.workgroup_mem_size }
                }
                UR_KERNEL_LAUNCH_PROPERTY_ID_CLUSTER_DIMENSION => options.has_clusters = true,
                UR_KERNEL_LAUNCH_PROPERTY_ID_IGNORE
                | UR_KERNEL_LAUNCH_PROPERTY_ID_OPPORTUNISTIC_QUEUE_SERIALIZE => {}
            }
        }
        Ok(options)
    }
}

/// Sets `arguments` and launches. The kernel's other arguments keep their values.
#[inline]
pub(super) fn launch<'a>(
    call: Enqueue,
    kernel: ur_kernel_handle_t,
    arguments: impl IntoIterator<Item = (usize, Argument<'a>)>,
    range: &NdRange,
    options: LaunchOptions,
) -> Result<()> {
    let kernel = Kernel::get(kernel)?;
    let queue = &call.queue.inner;
    if options.has_clusters || options.scratch_bytes > 0 {
        return Err(Error::Unsupported(
            "a launch with clusters or unnamed local memory",
        ));
    }
    if options.is_cooperative {
        let kernel = kernel.detached();
        arguments
            .into_iter()
            .try_for_each(|(index, value)| kernel.set_argument(index, value))?;
        // SAFETY: as on any device, the application answers for what its kernels do.
        let command = unsafe { Command::cooperative_launch(&kernel, range, queue.device()) }?;
        return call.enqueue(UR_COMMAND_KERNEL_LAUNCH, command);
    }
    // SAFETY: as on any device, the application answers for what its kernels do.
    let event = unsafe { queue.launch(&kernel.inner(), arguments, range, &call.waits) }?;
    call.conclude(UR_COMMAND_KERNEL_LAUNCH, event)
}

/// Launches a kernel with its present arguments. The offset and the local size may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueKernelLaunch(
    hQueue: ur_queue_handle_t,
    hKernel: ur_kernel_handle_t,
    workDim: u32,
    pGlobalWorkOffset: *const usize,
    pGlobalWorkSize: *const usize,
    pLocalWorkSize: *const usize,
    numPropsInLaunchPropList: u32,
    launchPropList: *const ur_kernel_launch_property_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the arrays have the lengths given.
        let (range, properties) = unsafe {
            (
                range(workDim, pGlobalWorkOffset, pGlobalWorkSize, pLocalWorkSize)?,
                list(launchPropList, numPropsInLaunchPropList, "launchPropList")?,
            )
        };
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        launch(call, hKernel, [], &range, LaunchOptions::read(properties)?)
    })
}

/// The local size that a launch without one would get.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urKernelGetSuggestedLocalWorkSize(
    hKernel: ur_kernel_handle_t,
    hQueue: ur_queue_handle_t,
    numWorkDim: u32,
    pGlobalWorkOffset: *const usize,
    pGlobalWorkSize: *const usize,
    pSuggestedLocalWorkSize: *mut usize,
) -> ur_result_t {
    entry(|| {
        let (offset, output) = (
            required!(pGlobalWorkOffset),
            required!(pSuggestedLocalWorkSize),
        );
        // SAFETY: the arrays have `numWorkDim` entries.
        let range = unsafe { range(numWorkDim, offset, pGlobalWorkSize, std::ptr::null()) }?;
        let (kernel, queue) = (Kernel::get(hKernel)?, Queue::get(hQueue)?);
        let local = kernel
            .inner()
            .suggested_local_size(queue.inner.device(), &range)?;
        // SAFETY: as above.
        unsafe { write_array(output, numWorkDim as usize, local.map(|size| size as usize)) };
        Ok(())
    })
}

/// One work-group for each compute unit, or none if a group would not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urKernelSuggestMaxCooperativeGroupCount(
    hKernel: ur_kernel_handle_t,
    hDevice: ur_device_handle_t,
    workDim: u32,
    pLocalWorkSize: *const usize,
    dynamicSharedMemorySize: usize,
    pGroupCountRet: Option<&mut MaybeUninit<u32>>,
) -> ur_result_t {
    entry(|| {
        let (local, count) = (required!(pLocalWorkSize), required!(pGroupCountRet));
        let (kernel, device) = (Kernel::get(hKernel)?, Device::get(hDevice)?);
        // SAFETY: the array has `workDim` entries.
        let [local] = unsafe { read_sizes(workDim, [local]) }?;
        let items = local.into_iter().flatten().fold(1, u64::saturating_mul);
        let kernel = kernel.inner();
        let on_device = kernel.on(&device.inner);
        let local_bytes = on_device
            .info()
            .local_bytes
            .saturating_add(dynamicSharedMemorySize as u64);
        let fits = items <= on_device.info().max_group_size
            && local_bytes <= device.inner.description().local_bytes;
        count.write(u32::from(fits) * device.inner.properties().compute_units);
        Ok(())
    })
}
