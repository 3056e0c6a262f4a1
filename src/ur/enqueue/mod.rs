//! What every enqueue does, and the commands that only wait.

pub(super) mod memory;
pub(super) mod usm;

use std::ptr::NonNull;

use ursa_runtime::{self as runtime, Command};

use super::arguments::check_flags;
use super::error::{Result, entry};
use super::event::{Event, Origin, Progress, WaitList, waited_events};
use super::queue::Queue;
use super::types::*;
use crate::boundary::{Object, Ref};

/// The arguments that all enqueues share, checked.
pub(super) struct Enqueue {
    pub queue: Ref<Queue>,
    pub waits: WaitList,
    /// Not a reference, since it may point into the caller's wait list.
    event_out: Option<NonNull<ur_event_handle_t>>,
    is_blocking: bool,
}

impl Enqueue {
    /// # Safety
    /// A non-null `waits` points to `count` handles, and a non-null `event_out` is writable for as
    /// long as the result lives.
    #[inline]
    pub unsafe fn new(
        queue: ur_queue_handle_t,
        count: u32,
        waits: *const ur_event_handle_t,
        event_out: *mut ur_event_handle_t,
    ) -> Result<Self> {
        let queue = Queue::get(queue)?;
        // SAFETY: the caller's promise.
        let waits = unsafe { waited_events(count, waits) }?;
        let waits = waits
            .map(|event| Ok(event?.inner()))
            .collect::<Result<_>>()?;
        Ok(Self {
            queue,
            waits,
            event_out: NonNull::new(event_out),
            is_blocking: false,
        })
    }

    pub fn blocking(self, is_blocking: bool) -> Self {
        Self {
            is_blocking,
            ..self
        }
    }

    pub fn enqueue(self, kind: ur_command_t, command: Command) -> Result<()> {
        let event = self.queue.inner.enqueue(command, &self.waits)?;
        self.conclude(kind, event)
    }

    /// For a command that is already in the queue: waits for it and gives its event, if asked to.
    #[inline]
    pub fn conclude(self, kind: ur_command_t, event: runtime::Event) -> Result<()> {
        if self.is_blocking {
            event.wait()?;
        }
        self.give_event(kind, Progress::Single(event));
        Ok(())
    }

    #[inline]
    pub fn give_event(self, command: ur_command_t, progress: Progress) {
        if let Some(output) = self.event_out {
            let handle = Event::new(progress, Origin::Queue(self.queue), command).into_handle();
            // SAFETY: `new` requires it to be writable.
            unsafe { output.write(handle) };
        }
    }
}

/// With an empty wait list, waits for every earlier command of the queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueEventsWait(
    hQueue: ur_queue_handle_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        call.enqueue(UR_COMMAND_EVENTS_WAIT, Command::marker())
    })
}

/// As `urEnqueueEventsWait`, and every later command of the queue waits for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueEventsWaitWithBarrier(
    hQueue: ur_queue_handle_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        call.enqueue(UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, Command::barrier())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueEventsWaitWithBarrierExt(
    hQueue: ur_queue_handle_t,
    pProperties: Option<&ur_exp_enqueue_ext_properties_t>,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        check_flags(
            pProperties.map_or(0, |it| it.flags),
            UR_EXP_ENQUEUE_EXT_FLAGS_MASK,
        )?;
        call.enqueue(UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, Command::barrier())
    })
}

/// The event has profiling times on any queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEnqueueTimestampRecordingExp(
    hQueue: ur_queue_handle_t,
    blocking: bool,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        required!(phEvent);
        // SAFETY: the wait list has the length given.
        let call = unsafe { Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent) }?;
        call.blocking(blocking)
            .enqueue(UR_COMMAND_TIMESTAMP_RECORDING_EXP, Command::marker())
    })
}
