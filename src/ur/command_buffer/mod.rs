//! Command buffers, whose commands may also wait for events, signal them, and be updated.

pub(super) mod append;
pub(super) mod recording;
pub(super) mod update;

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null;

use ursa_os::Mutex;
use ursa_runtime::{self as runtime, Recorded, Submission};

use super::arguments::{Answer, release, retain};
use super::context::Context;
use super::device::Device;
use super::enqueue::Enqueue;
use super::error::{Result, ensure, entry};
use super::event::{Event, Origin, Progress, WaitList};
use super::kernel::Kernel;
use super::types::*;
use crate::boundary::{Object, Opaque, Ref};

pub(super) struct CommandBuffer {
    context: Ref<Context>,
    device: Ref<Device>,
    is_updatable: bool,
    is_in_order: bool,
    is_profiled: bool,
    inner: Mutex<runtime::CommandBuffer<Step>>,
}

struct Step {
    command: Recorded,
    kind: ur_command_t,
    waits: Vec<Ref<Event>>,
    signal: Option<Ref<Event>>,
    /// The kernels that a launch may run, the present one first.
    choices: Vec<Ref<Kernel>>,
    _handle: Option<Ref<CommandHandle>>,
}

/// Names a step. It has no reference count, and lives as long as its command buffer.
pub(super) struct CommandHandle {
    buffer: Opaque,
    point: u32,
}

impl CommandBuffer {
    /// An event that is complete until a submission takes it over.
    fn new_signal(&self, command: ur_command_t) -> Result<Ref<Event>> {
        let complete = runtime::Event::user();
        complete.set_status(Ok(()))?;
        let origin = Origin::Context {
            context: self.context.clone(),
            profiled: self.is_profiled,
        };
        Ok(Event::new(Progress::Repeating(Mutex::new(complete)), origin, command).insert())
    }
}

impl runtime::Step for Step {
    fn enqueue(
        &self,
        queue: &runtime::Queue,
        previous: runtime::Event,
    ) -> runtime::Result<runtime::Event> {
        let waits: WaitList = self
            .waits
            .iter()
            .map(|event| event.inner())
            .chain([previous])
            .collect();
        let event = self.command.enqueue_after(queue, &waits)?;
        if let Some(Progress::Repeating(signal)) = self.signal.as_ref().map(|it| &it.progress) {
            *signal.lock() = event.clone();
        }
        Ok(event)
    }
}

fn require_state(rule: bool, otherwise: &'static str) -> Result<()> {
    ensure(rule, UR_RESULT_ERROR_INVALID_OPERATION, otherwise)
}

#[unsafe(no_mangle)]
pub extern "C" fn urCommandBufferCreateExp(
    hContext: ur_context_handle_t,
    hDevice: ur_device_handle_t,
    pCommandBufferDesc: Option<&ur_exp_command_buffer_desc_t>,
    phCommandBuffer: Option<&mut MaybeUninit<ur_exp_command_buffer_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let (description, handle) = (required!(pCommandBufferDesc), required!(phCommandBuffer));
        let context = Context::get(hContext)?;
        let buffer = CommandBuffer {
            device: context.device(hDevice)?,
            context,
            is_updatable: description.isUpdatable != 0,
            is_in_order: description.isInOrder != 0,
            is_profiled: description.enableProfiling != 0,
            inner: Mutex::default(),
        };
        handle.write(buffer.into_handle());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urCommandBufferRetainExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
) -> ur_result_t {
    entry(|| retain::<CommandBuffer>(hCommandBuffer))
}

#[unsafe(no_mangle)]
pub extern "C" fn urCommandBufferReleaseExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
) -> ur_result_t {
    entry(|| release::<CommandBuffer>(hCommandBuffer))
}

#[unsafe(no_mangle)]
pub extern "C" fn urCommandBufferFinalizeExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
) -> ur_result_t {
    entry(|| {
        Ok(CommandBuffer::get(hCommandBuffer)?
            .inner
            .lock()
            .finalise()?)
    })
}

/// Submissions of one command buffer run one after another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueCommandBufferExp(
    hQueue: ur_queue_handle_t,
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        let buffer = CommandBuffer::get(hCommandBuffer)?;
        let Submission { first, last } =
            buffer.inner.lock().submit(&call.queue.inner, &call.waits)?;
        call.give_event(
            UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP,
            Progress::Sequence(first, last),
        );
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferGetInfoExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    propName: MaybeUninit<ur_exp_command_buffer_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let buffer = CommandBuffer::get(hCommandBuffer)?;
        match CEnum::decode(propName)? {
            UR_EXP_COMMAND_BUFFER_INFO_REFERENCE_COUNT => answer.value(buffer.reference_count()),
            UR_EXP_COMMAND_BUFFER_INFO_DESCRIPTOR => answer.value(ur_exp_command_buffer_desc_t {
                stype: MaybeUninit::new(UR_STRUCTURE_TYPE_EXP_COMMAND_BUFFER_DESC),
                pNext: null(),
                isUpdatable: buffer.is_updatable.into(),
                isInOrder: buffer.is_in_order.into(),
                enableProfiling: buffer.is_profiled.into(),
            }),
        }
    })
}
