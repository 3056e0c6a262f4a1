//! Events, their callbacks and their timestamps.

use std::ffi::c_void;

use opencl_sys::*;
use smallvec::SmallVec;
use ursa_runtime::{self as runtime, Stage, Status};

use super::error::{Error, Result, create, require, runtime_code, status};
use super::lists::required;
use super::{Context, Info, Queue};
use crate::boundary::{Object, Opaque, Ref};

pub struct Event {
    pub inner: runtime::Event,
    source: Source,
    /// Of a command buffer, whose last command is `inner`.
    first: Option<Box<runtime::Event>>,
}

enum Source {
    Command(Ref<Queue>, cl_command_type),
    User(Ref<Context>),
}

impl Event {
    pub fn of_command(inner: runtime::Event, queue: Ref<Queue>, kind: cl_command_type) -> Self {
        Self {
            inner,
            source: Source::Command(queue, kind),
            first: None,
        }
    }

    #[inline]
    pub fn starting_with(self, first: Option<runtime::Event>) -> Self {
        Self {
            first: first.map(Box::new),
            ..self
        }
    }

    pub fn without_queue(inner: runtime::Event, context: Ref<Context>) -> Self {
        Self {
            inner,
            source: Source::User(context),
            first: None,
        }
    }

    pub fn context(&self) -> &Ref<Context> {
        match &self.source {
            Source::Command(queue, _) => &queue.context,
            Source::User(context) => context,
        }
    }

    pub fn queue(&self) -> Option<&Ref<Queue>> {
        match &self.source {
            Source::Command(queue, _) => Some(queue),
            Source::User(_) => None,
        }
    }

    pub fn kind(&self) -> cl_command_type {
        match self.source {
            Source::Command(_, kind) => kind,
            Source::User(_) => CL_COMMAND_USER,
        }
    }

    /// A list of at least one event, and the context that they must share.
    ///
    /// # Safety
    /// `list` is null or holds `count` handles.
    pub(super) unsafe fn of_one_context(
        list: *const cl_event,
        count: cl_uint,
    ) -> Result<(Ref<Context>, SmallVec<[runtime::Event; 4]>)> {
        // SAFETY: the caller's promise.
        let handles = unsafe { required("event_list", list, count) }?;
        let context = Self::get(handles[0])?.context().clone();
        let inner = |&handle| {
            let event = Self::get(handle)?;
            context.check_same(event.context(), "an event")?;
            Ok(event.inner.clone())
        };
        let events = handles.iter().map(inner).collect::<Result<_>>()?;
        Ok((context, events))
    }
}

fn execution_status(status: Status) -> cl_int {
    match status {
        Status::Queued => CL_QUEUED,
        Status::Submitted => CL_SUBMITTED,
        Status::Running => CL_RUNNING,
        Status::Complete => CL_COMPLETE,
        Status::Failed(error) => runtime_code(&error),
    }
}

pub unsafe extern "C" fn clCreateUserEvent(context: cl_context, code: *mut cl_int) -> cl_event {
    let new = || {
        let context = Context::get(context)?;
        Ok(Event::without_queue(runtime::Event::user(), context).into_handle())
    };
    // SAFETY: the caller's promise.
    unsafe { create(code, new) }
}

pub extern "C" fn clRetainEvent(event: cl_event) -> cl_int {
    status(|| Ok(Event::retain(event)?))
}

pub extern "C" fn clReleaseEvent(event: cl_event) -> cl_int {
    status(|| {
        let event = Event::release(event)?;
        // A callback would keep it alive, and its waiters waiting, for ever.
        if event.queue().is_none() && event.reference_count() == 0 {
            event.inner.abandon();
        }
        Ok(())
    })
}

pub extern "C" fn clSetUserEventStatus(event: cl_event, outcome: cl_int) -> cl_int {
    status(|| {
        let event = Event::get(event)?;
        require(
            event.queue().is_none(),
            CL_INVALID_EVENT,
            "the event is not a user event",
        )?;
        require(
            outcome <= 0,
            CL_INVALID_VALUE,
            "the status must be CL_COMPLETE or negative",
        )?;
        Ok(event.inner.set_status(if outcome == CL_COMPLETE {
            Ok(())
        } else {
            Err(outcome)
        })?)
    })
}

pub unsafe extern "C" fn clWaitForEvents(count: cl_uint, events: *const cl_event) -> cl_int {
    status(|| {
        // SAFETY: the caller's promise.
        let (_, events) = unsafe { Event::of_one_context(events, count) }?;
        runtime::Event::wait_all(&events).map_err(|error| {
            Error::from(error).with_code(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        })
    })
}

pub unsafe extern "C" fn clSetEventCallback(
    event: cl_event,
    when: cl_int,
    callback: Option<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>,
    data: *mut c_void,
) -> cl_int {
    status(|| {
        let event = Event::get(event)?;
        let callback = callback.ok_or_else(|| Error::null("pfn_notify"))?;
        let stage = match when {
            CL_SUBMITTED => Stage::Submitted,
            CL_RUNNING => Stage::Running,
            CL_COMPLETE => Stage::Ended,
            _ => {
                return Err(Error::invalid_value(format!(
                    "the status {when} has no callbacks"
                )));
            }
        };
        let (kept, data) = (event.clone(), Opaque::new(data));
        event.inner.on(stage, move |status| {
            // SAFETY: the application gave this function for this purpose.
            unsafe { callback(kept.handle(), execution_status(status), data.get()) }
        });
        Ok(())
    })
}

pub unsafe extern "C" fn clGetEventInfo(
    event: cl_event,
    name: cl_event_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let event = Event::get(event)?;
        match name {
            CL_EVENT_COMMAND_QUEUE => {
                info.value(event.queue().map(Ref::handle).unwrap_or_default())
            }
            CL_EVENT_CONTEXT => info.value(event.context().handle()),
            CL_EVENT_COMMAND_TYPE => info.value(event.kind()),
            CL_EVENT_COMMAND_EXECUTION_STATUS => info.value(execution_status(event.inner.status())),
            CL_EVENT_REFERENCE_COUNT => info.value(event.reference_count()),
            _ => Err(Error::unknown_query(name)),
        }
    })
}

pub unsafe extern "C" fn clGetEventProfilingInfo(
    event: cl_event,
    name: cl_profiling_info,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> cl_int {
    // SAFETY: the caller's promise.
    let info = unsafe { Info::new(size, value, size_out) };
    status(|| {
        let event = Event::get(event)?;
        require(
            event.queue().is_some_and(|queue| queue.profiling),
            CL_PROFILING_INFO_NOT_AVAILABLE,
            "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE",
        )?;
        let ended = event.inner.timestamps()?.ended;
        let times = event
            .first
            .as_deref()
            .unwrap_or(&event.inner)
            .timestamps()?;
        info.value(match name {
            CL_PROFILING_COMMAND_QUEUED => times.queued,
            CL_PROFILING_COMMAND_SUBMIT => times.submitted,
            CL_PROFILING_COMMAND_START => times.started,
            CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => ended,
            _ => return Err(Error::unknown_query(name)),
        })
    })
}
