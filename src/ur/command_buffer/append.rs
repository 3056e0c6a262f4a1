//! Recording commands in a command buffer.

use std::ffi::c_void;

use ursa_runtime::{Argument, Command, NdRange};

use super::{CommandBuffer, CommandHandle, Launch, Step, require_state};
use crate::boundary::{Object, Opaque, Ref, write_array};
use crate::ur::arguments::list;
use crate::ur::error::{Result, ensure, entry};
use crate::ur::event::{Event, waited_events};
use crate::ur::kernel::Kernel;
use crate::ur::launch::range;
use crate::ur::transfer::{Place, copy, copy_rect, fill, fill_buffer, hint, pattern};
use crate::ur::types::*;

/// Where an append's sync point, event and command handle go. Each may be null.
type Outputs = (
    *mut ur_exp_command_buffer_sync_point_t,
    *mut ur_event_handle_t,
    *mut ur_exp_command_buffer_command_handle_t,
);

/// The arguments that all appends share, checked.
pub(in crate::ur) struct Recording {
    buffer: Ref<CommandBuffer>,
    waits: Vec<Ref<Event>>,
    outputs: Outputs,
}

impl Recording {
    /// # Safety
    /// Each list is null or has its length, and each output is null or writable.
    pub unsafe fn new(
        buffer: ur_exp_command_buffer_handle_t,
        (point_count, points): (u32, *const ur_exp_command_buffer_sync_point_t),
        (event_count, events): (u32, *const ur_event_handle_t),
        outputs: Outputs,
    ) -> Result<Self> {
        let buffer = CommandBuffer::get(buffer)?;
        let cause = "a list of sync points is null when its length is 0, and only then";
        ensure(
            (point_count == 0) == points.is_null(),
            UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_WAIT_LIST_EXP,
            cause,
        )?;
        // SAFETY: the caller's promise.
        let (points, waits) = unsafe {
            (
                list(points, point_count, "pSyncPointWaitList")?,
                waited_events(event_count, events)?,
            )
        };
        let recorded = buffer.state.lock().steps.len();
        let are_known =
            buffer.is_in_order || points.iter().all(|&point| (point as usize) < recorded);
        let cause = "a sync point names no command of this command buffer";
        ensure(
            are_known,
            UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_EXP,
            cause,
        )?;
        Ok(Self {
            buffer,
            waits: waits.collect::<Result<_>>()?,
            outputs,
        })
    }

    fn append(self, kind: ur_command_t, command: Command) -> Result<()> {
        self.append_step(kind, command, None)
    }

    fn append_step(
        self,
        kind: ur_command_t,
        command: Command,
        launch: Option<Launch>,
    ) -> Result<()> {
        let Self {
            buffer,
            waits,
            outputs: (point_out, event_out, handle_out),
        } = self;
        let mut state = buffer.state.lock();
        require_state(
            !state.is_final,
            "a finalised command buffer takes no more commands",
        )?;
        let may_have_handle = buffer.is_updatable || handle_out.is_null();
        require_state(
            may_have_handle,
            "only an updatable command buffer gives command handles",
        )?;
        let (index, owner) = (state.steps.len(), Opaque::new(buffer.handle().cast()));
        let signal = (!event_out.is_null())
            .then(|| buffer.new_signal(kind))
            .transpose()?;
        let handle = (!handle_out.is_null()).then(|| {
            CommandHandle {
                buffer: owner,
                index,
            }
            .insert()
        });
        // SAFETY: `new` requires each output to be null or writable.
        unsafe {
            write_array(point_out, 1, [index as u32]);
            write_array(event_out, 1, signal.clone().map(Ref::publish));
            write_array(handle_out, 1, handle.as_ref().map(Ref::handle));
        }
        let launch = launch.filter(|_| handle.is_some());
        state.steps.push(Step {
            command,
            kind,
            waits,
            signal,
            launch,
            _handle: handle,
        });
        Ok(())
    }

    /// Records the first of `choices`, with its present arguments overridden by `arguments`.
    pub fn append_launch<'a>(
        self,
        choices: Vec<Ref<Kernel>>,
        arguments: impl IntoIterator<Item = (usize, Argument<'a>)>,
        range: NdRange,
    ) -> Result<()> {
        let kernel = choices[0].inner().clone();
        arguments
            .into_iter()
            .try_for_each(|(index, value)| kernel.set_argument(index, value))?;
        let command = Command::launch(&kernel, &range, &self.buffer.device.inner)?;
        self.append_step(
            UR_COMMAND_KERNEL_LAUNCH,
            command,
            Some(Launch {
                choices,
                kernel,
                range,
            }),
        )
    }
}

/// A kernel, then those that an update may put in its place.
///
/// # Safety
/// `alternatives` is null or has `count` handles.
pub(in crate::ur) unsafe fn kernel_choices(
    kernel: ur_kernel_handle_t,
    count: u32,
    alternatives: *const ur_kernel_handle_t,
) -> Result<Vec<Ref<Kernel>>> {
    const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_VALUE;
    let cause = "the list of alternatives is null when its length is 0, and only then";
    ensure((count == 0) == alternatives.is_null(), INVALID, cause)?;
    // SAFETY: the caller's promise.
    let alternatives = unsafe { list(alternatives, count, "phKernelAlternatives") }?;
    ensure(
        !alternatives.contains(&kernel),
        INVALID,
        "a kernel is not an alternative to itself",
    )?;
    [kernel]
        .iter()
        .chain(alternatives)
        .map(|&handle| Ok(Kernel::get(handle)?))
        .collect()
}

/// Records the kernel's present arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendKernelLaunchExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hKernel: ur_kernel_handle_t,
    workDim: u32,
    pGlobalWorkOffset: *const usize,
    pGlobalWorkSize: *const usize,
    pLocalWorkSize: *const usize,
    numKernelAlternatives: u32,
    phKernelAlternatives: *mut ur_kernel_handle_t,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the arrays have the lengths given.
        let (range, choices) = unsafe {
            (
                range(workDim, pGlobalWorkOffset, pGlobalWorkSize, pLocalWorkSize)?,
                kernel_choices(hKernel, numKernelAlternatives, phKernelAlternatives)?,
            )
        };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append_launch(choices, [], range)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendUSMMemcpyExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    pDst: *mut c_void,
    pSrc: *const c_void,
    size: usize,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let (target, source) =
            unsafe { (Place::host(required!(pDst)), Place::host(required!(pSrc))) };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(UR_COMMAND_USM_MEMCPY, copy(target, source, size)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendUSMFillExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    pMemory: *mut c_void,
    pPattern: *const c_void,
    patternSize: usize,
    size: usize,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let target = unsafe { Place::host(required!(pMemory)) };
        // SAFETY: the pattern has `patternSize` bytes.
        let pattern = unsafe { pattern(pPattern, patternSize) }?;
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(UR_COMMAND_USM_FILL, fill(target, [size, 1, 1], pattern)?)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferCopyExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hSrcMem: ur_mem_handle_t,
    hDstMem: ur_mem_handle_t,
    srcOffset: usize,
    dstOffset: usize,
    size: usize,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        let command = copy(
            Place::buffer(hDstMem, dstOffset),
            Place::buffer(hSrcMem, srcOffset),
            size,
        )?;
        recording.append(UR_COMMAND_MEM_BUFFER_COPY, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferWriteExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hBuffer: ur_mem_handle_t,
    offset: usize,
    size: usize,
    pSrc: *const c_void,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pSrc)) };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(
            UR_COMMAND_MEM_BUFFER_WRITE,
            copy(Place::buffer(hBuffer, offset), host, size)?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferReadExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hBuffer: ur_mem_handle_t,
    offset: usize,
    size: usize,
    pDst: *mut c_void,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pDst)) };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(
            UR_COMMAND_MEM_BUFFER_READ,
            copy(host, Place::buffer(hBuffer, offset), size)?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferCopyRectExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hSrcMem: ur_mem_handle_t,
    hDstMem: ur_mem_handle_t,
    srcOrigin: ur_rect_offset_t,
    dstOrigin: ur_rect_offset_t,
    region: ur_rect_region_t,
    srcRowPitch: usize,
    srcSlicePitch: usize,
    dstRowPitch: usize,
    dstSlicePitch: usize,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        let source = Place::buffer(hSrcMem, 0).rect(srcOrigin, srcRowPitch, srcSlicePitch);
        let target = Place::buffer(hDstMem, 0).rect(dstOrigin, dstRowPitch, dstSlicePitch);
        recording.append(
            UR_COMMAND_MEM_BUFFER_COPY_RECT,
            copy_rect(target, source, region.extent())?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferWriteRectExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hBuffer: ur_mem_handle_t,
    bufferOffset: ur_rect_offset_t,
    hostOffset: ur_rect_offset_t,
    region: ur_rect_region_t,
    bufferRowPitch: usize,
    bufferSlicePitch: usize,
    hostRowPitch: usize,
    hostSlicePitch: usize,
    pSrc: *mut c_void,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pSrc)) };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        let host = host.rect(hostOffset, hostRowPitch, hostSlicePitch);
        let buffer = Place::buffer(hBuffer, 0).rect(bufferOffset, bufferRowPitch, bufferSlicePitch);
        recording.append(
            UR_COMMAND_MEM_BUFFER_WRITE_RECT,
            copy_rect(buffer, host, region.extent())?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferReadRectExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hBuffer: ur_mem_handle_t,
    bufferOffset: ur_rect_offset_t,
    hostOffset: ur_rect_offset_t,
    region: ur_rect_region_t,
    bufferRowPitch: usize,
    bufferSlicePitch: usize,
    hostRowPitch: usize,
    hostSlicePitch: usize,
    pDst: *mut c_void,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the host's memory lasts until the command has ended.
        let host = unsafe { Place::host(required!(pDst)) };
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        let host = host.rect(hostOffset, hostRowPitch, hostSlicePitch);
        let buffer = Place::buffer(hBuffer, 0).rect(bufferOffset, bufferRowPitch, bufferSlicePitch);
        recording.append(
            UR_COMMAND_MEM_BUFFER_READ_RECT,
            copy_rect(host, buffer, region.extent())?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendMemBufferFillExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    hBuffer: ur_mem_handle_t,
    pPattern: *const c_void,
    patternSize: usize,
    offset: usize,
    size: usize,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the pattern has `patternSize` bytes.
        let pattern = unsafe { pattern(pPattern, patternSize) }?;
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(
            UR_COMMAND_MEM_BUFFER_FILL,
            fill_buffer(hBuffer, offset, size, pattern)?,
        )
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendUSMPrefetchExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    pMemory: *const c_void,
    size: usize,
    flags: ur_usm_migration_flags_t,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        let command = hint(pMemory, size, flags, UR_USM_MIGRATION_FLAGS_MASK)?;
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(UR_COMMAND_USM_PREFETCH, command)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferAppendUSMAdviseExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    pMemory: *const c_void,
    size: usize,
    advice: ur_usm_advice_flags_t,
    numSyncPointsInWaitList: u32,
    pSyncPointWaitList: *const ur_exp_command_buffer_sync_point_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    pSyncPoint: *mut ur_exp_command_buffer_sync_point_t,
    phEvent: *mut ur_event_handle_t,
    phCommand: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    entry(|| {
        let command = hint(pMemory, size, advice, UR_USM_ADVICE_FLAGS_MASK)?;
        // SAFETY: the lists have the lengths given.
        let recording = unsafe {
            Recording::new(
                hCommandBuffer,
                (numSyncPointsInWaitList, pSyncPointWaitList),
                (numEventsInWaitList, phEventWaitList),
                (pSyncPoint, phEvent, phCommand),
            )
        }?;
        recording.append(UR_COMMAND_USM_ADVISE, command)
    })
}
