//! Events.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use smallvec::SmallVec;
use ursa_os::Mutex;
use ursa_runtime::{self as runtime, Stage, Status, Timestamps};

use super::arguments::{Answer, list, release, retain};
use super::context::Context;
use super::error::{Error, Result, ensure, entry, reject};
use super::queue::Queue;
use super::twin::Twin;
use super::types::*;
use crate::boundary::{Object, Opaque, Ref};
use crate::cl;

pub(super) type WaitList = SmallVec<[runtime::Event; 4]>;

pub(super) struct Event {
    pub progress: Progress,
    pub origin: Origin,
    pub command: ur_command_t,
    pub twin: Twin<cl::Event>,
}

pub(super) enum Progress {
    Single(runtime::Event),
    /// A command buffer's first and last commands.
    Sequence(runtime::Event, runtime::Event),
    /// A command in a command buffer, in its latest submission.
    Repeating(Mutex<runtime::Event>),
}

pub(super) enum Origin {
    Queue(Ref<Queue>),
    /// The event has no queue. It has timestamps if `profiled`.
    Context {
        context: Ref<Context>,
        profiled: bool,
    },
}

impl Event {
    #[inline]
    pub fn new(progress: Progress, origin: Origin, command: ur_command_t) -> Self {
        Self {
            progress,
            origin,
            command,
            twin: Twin::default(),
        }
    }

    /// What ends when this event does.
    pub fn inner(&self) -> runtime::Event {
        match &self.progress {
            Progress::Single(event) | Progress::Sequence(_, event) => event.clone(),
            Progress::Repeating(event) => event.lock().clone(),
        }
    }

    pub fn context(&self) -> &Ref<Context> {
        match &self.origin {
            Origin::Queue(queue) => &queue.context,
            Origin::Context { context, .. } => context,
        }
    }

    fn is_profiled(&self) -> bool {
        match &self.origin {
            _ if self.command == UR_COMMAND_TIMESTAMP_RECORDING_EXP => true,
            Origin::Queue(queue) => UR_QUEUE_FLAG_PROFILING_ENABLE.is_in(queue.flags),
            Origin::Context { profiled, .. } => *profiled,
        }
    }

    fn timestamps(&self) -> Timestamps {
        let times = self.inner().timestamps_so_far();
        match &self.progress {
            Progress::Sequence(first, _) => Timestamps {
                ended: times.ended,
                ..first.timestamps_so_far()
            },
            _ => times,
        }
    }
}

/// The events in the caller's wait list.
///
/// # Safety
/// A non-null `handles` points to `count` handles.
#[inline]
pub(super) unsafe fn waited_events(
    count: u32,
    handles: *const ur_event_handle_t,
) -> Result<impl Iterator<Item = Result<Ref<Event>>>> {
    const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST;
    let cause = "a wait list is null when its length is 0, and only then";
    ensure((count == 0) == handles.is_null(), INVALID, cause)?;
    // SAFETY: the caller's promise.
    let handles = unsafe { list(handles, count, "phEventWaitList") }?;
    let get = |&handle| Event::get(handle).map_err(|error| reject(INVALID, error.to_string()));
    Ok(handles.iter().map(get))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEventGetInfo(
    hEvent: ur_event_handle_t,
    propName: MaybeUninit<ur_event_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let event = Event::get(hEvent)?;
        match CEnum::decode(propName)? {
            UR_EVENT_INFO_COMMAND_QUEUE => answer.value(match &event.origin {
                Origin::Queue(queue) => queue.handle(),
                Origin::Context { .. } => null_mut(),
            }),
            UR_EVENT_INFO_CONTEXT => answer.value(event.context().handle()),
            UR_EVENT_INFO_COMMAND_TYPE => answer.value(event.command),
            UR_EVENT_INFO_COMMAND_EXECUTION_STATUS => answer.value(match event.inner().status() {
                // libsycl has no name for a queued command, and every command is with the device.
                Status::Queued | Status::Submitted => UR_EVENT_STATUS_SUBMITTED,
                Status::Running => UR_EVENT_STATUS_RUNNING,
                Status::Complete => UR_EVENT_STATUS_COMPLETE,
                Status::Failed(_) => UR_EVENT_STATUS_ERROR,
            }),
            UR_EVENT_INFO_REFERENCE_COUNT => answer.value(event.reference_count()),
        }
    })
}

/// A time is known once the command has reached that stage, on a queue made for profiling.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEventGetProfilingInfo(
    hEvent: ur_event_handle_t,
    propName: MaybeUninit<ur_profiling_info_t>,
    propSize: usize,
    pPropValue: *mut c_void,
    pPropSizeRet: *mut usize,
) -> ur_result_t {
    entry(|| {
        const UNAVAILABLE: ur_result_t = UR_RESULT_ERROR_PROFILING_INFO_NOT_AVAILABLE;
        let event = Event::get(hEvent)?;
        let query = CEnum::decode(propName)?;
        ensure(
            propSize > 0 || pPropValue.is_null(),
            UR_RESULT_ERROR_INVALID_VALUE,
            "propSize is 0",
        )?;
        ensure(
            event.is_profiled(),
            UNAVAILABLE,
            "its queue was not made for profiling",
        )?;
        // SAFETY: the buffer has `propSize` bytes.
        let answer = unsafe { Answer::checked(propSize, pPropValue, pPropSizeRet) }?;
        let times = event.timestamps();
        let time = match query {
            UR_PROFILING_INFO_COMMAND_QUEUED | UR_PROFILING_INFO_COMMAND_SUBMIT => times.queued,
            UR_PROFILING_INFO_COMMAND_START => times.started,
            UR_PROFILING_INFO_COMMAND_END | UR_PROFILING_INFO_COMMAND_COMPLETE => times.ended,
        };
        ensure(time != 0, UNAVAILABLE, "the command has not got that far")?;
        answer.value(time)
    })
}

/// Returns once the commands have ended and their callbacks have run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urEventWait(
    numEvents: u32,
    phEventWaitList: *const ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the array has `numEvents` handles.
        let handles = unsafe { list(required!(phEventWaitList), numEvents, "phEventWaitList") }?;
        ensure(
            numEvents > 0,
            UR_RESULT_ERROR_INVALID_VALUE,
            "numEvents is 0",
        )?;
        let events = handles
            .iter()
            .map(|&handle| Ok(Event::get(handle)?.inner()));
        Ok(runtime::Event::wait_all(
            &events.collect::<Result<WaitList>>()?,
        )?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn urEventRetain(hEvent: ur_event_handle_t) -> ur_result_t {
    entry(|| retain::<Event>(hEvent))
}

#[unsafe(no_mangle)]
pub extern "C" fn urEventRelease(hEvent: ur_event_handle_t) -> ur_result_t {
    entry(|| release::<Event>(hEvent))
}

/// The callback runs on any thread, and at once if the command is already that far.
#[unsafe(no_mangle)]
pub extern "C" fn urEventSetCallback(
    hEvent: ur_event_handle_t,
    execStatus: MaybeUninit<ur_execution_info_t>,
    pfnNotify: ur_event_callback_t,
    pUserData: *mut c_void,
) -> ur_result_t {
    entry(|| {
        let (callback, data) = (required!(pfnNotify), Opaque::new(pUserData));
        let event = Event::get(hEvent)?;
        let status = CEnum::decode(execStatus)?;
        let stage = match status {
            UR_EXECUTION_INFO_COMPLETE => Stage::Ended,
            UR_EXECUTION_INFO_RUNNING => Stage::Running,
            UR_EXECUTION_INFO_SUBMITTED => Stage::Queued,
            UR_EXECUTION_INFO_QUEUED => return Err(Error::inapplicable(status)),
        };
        event
            .inner()
            .on(stage, move |_| callback(event.handle(), status, data.get()));
        Ok(())
    })
}
