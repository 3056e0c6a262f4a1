//! What every `clEnqueue*` call shares, and the commands that only order other commands.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use smallvec::SmallVec;
use ursa_runtime::{self as runtime, Command};

use super::error::{Error, Result, create, require, status, store};
use super::lists::optional;
use super::{Event, Queue};
use crate::boundary::{Object, Ref};

/// One call's queue, wait list and place for its event.
pub struct Enqueue {
    function: &'static str,
    kind: cl_command_type,
    queue: cl_command_queue,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
    blocking: bool,
}

impl Enqueue {
    /// # Safety
    /// While the result lives, `wait_list` is null or holds `wait_count` handles, and `event` is
    /// null or writable.
    #[inline]
    pub unsafe fn new(
        function: &'static str,
        kind: cl_command_type,
        queue: cl_command_queue,
        (wait_count, wait_list, event): (cl_uint, *const cl_event, *mut cl_event),
    ) -> Self {
        Self {
            function,
            kind,
            queue,
            wait_count,
            wait_list,
            event,
            blocking: false,
        }
    }

    pub fn blocking(self, blocking: cl_bool) -> Self {
        Self {
            blocking: blocking != CL_FALSE,
            ..self
        }
    }

    /// Enqueues the command that `prepare` makes.
    #[inline]
    pub fn command(self, prepare: impl FnOnce(&Ref<Queue>) -> Result<Command>) -> cl_int {
        self.submit(|queue, waits| Ok(queue.inner.enqueue(prepare(queue)?, waits)?))
    }

    /// Lets `submit` enqueue in a way of its own.
    #[inline]
    pub fn submit(
        self,
        submit: impl FnOnce(&Ref<Queue>, &[runtime::Event]) -> Result<runtime::Event>,
    ) -> cl_int {
        status(self.function, || self.run(submit))
    }

    /// Enqueues a mapping, which copies nothing. `map` records it, and gives the buffer that it is of.
    ///
    /// # Safety
    /// `code` is null or writable.
    pub unsafe fn mapping(
        self,
        code: *mut cl_int,
        map: impl FnOnce(&Queue) -> Result<(Arc<runtime::Buffer>, *mut u8)>,
    ) -> *mut c_void {
        let body = || {
            let mut mapped = None;
            let result = self.run(|queue, waits| {
                let (buffer, _) = mapped.insert(map(queue)?);
                Ok(queue
                    .inner
                    .enqueue(Command::holding(buffer.clone()), waits)?)
            });
            if let (Err(_), Some((buffer, address))) = (&result, &mapped) {
                buffer.unmap(*address)?;
            }
            result.map(|()| {
                mapped
                    .map(|(_, address)| address.cast())
                    .unwrap_or_default()
            })
        };
        // SAFETY: the caller's promise.
        unsafe { create(self.function, code, body) }
    }

    #[inline]
    fn run(
        &self,
        submit: impl FnOnce(&Ref<Queue>, &[runtime::Event]) -> Result<runtime::Event>,
    ) -> Result {
        let queue = Queue::get(self.queue)?;
        let attempt = || {
            let event = submit(&queue, &self.waits(&queue)?)?;
            if self.blocking {
                event.wait()?;
            }
            Ok(event)
        };
        let event = attempt().inspect_err(|error| queue.context.report(self.function, error))?;
        if !self.event.is_null() {
            // SAFETY: the promise made to `new`.
            unsafe {
                store(
                    self.event,
                    Event::of_command(event, queue, self.kind).into_handle(),
                )
            };
        }
        Ok(())
    }

    #[inline]
    fn waits(&self, queue: &Queue) -> Result<SmallVec<[runtime::Event; 4]>> {
        let bad_list = |error: Error| error.with_code(CL_INVALID_EVENT_WAIT_LIST);
        // SAFETY: the promise made to `new`.
        let handles = unsafe { optional("event_wait_list", self.wait_list, self.wait_count) };
        let mut waits = SmallVec::new();
        for &handle in handles.map_err(bad_list)? {
            let event = Event::get(handle).map_err(|error| bad_list(error.into()))?;
            queue
                .context
                .check_same(event.context(), "an event of the wait list")?;
            waits.push(event.inner.clone());
        }
        Ok(waits)
    }
}

pub unsafe extern "C" fn clEnqueueMarkerWithWaitList(
    queue: cl_command_queue,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(
            "clEnqueueMarkerWithWaitList",
            CL_COMMAND_MARKER,
            queue,
            events,
        )
    }
    .command(|_| Ok(Command::marker()))
}

pub unsafe extern "C" fn clEnqueueBarrierWithWaitList(
    queue: cl_command_queue,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(
            "clEnqueueBarrierWithWaitList",
            CL_COMMAND_BARRIER,
            queue,
            events,
        )
    }
    .command(|_| Ok(Command::barrier()))
}

pub unsafe extern "C" fn clEnqueueMarker(queue: cl_command_queue, event: *mut cl_event) -> cl_int {
    let events = (0, std::ptr::null(), event);
    // SAFETY: the caller's promise.
    unsafe { Enqueue::new("clEnqueueMarker", CL_COMMAND_MARKER, queue, events) }.command(|_| {
        require(!event.is_null(), CL_INVALID_VALUE, "event is null")?;
        Ok(Command::marker())
    })
}

pub extern "C" fn clEnqueueBarrier(queue: cl_command_queue) -> cl_int {
    // SAFETY: there is no list and no event.
    unsafe {
        Enqueue::new(
            "clEnqueueBarrier",
            CL_COMMAND_BARRIER,
            queue,
            Default::default(),
        )
    }
    .command(|_| Ok(Command::barrier()))
}

pub unsafe extern "C" fn clEnqueueWaitForEvents(
    queue: cl_command_queue,
    count: cl_uint,
    events: *const cl_event,
) -> cl_int {
    status("clEnqueueWaitForEvents", || {
        let queue = Queue::get(queue)?;
        // SAFETY: the caller's promise.
        let (context, waits) = unsafe { Event::of_one_context(events, count) }?;
        queue.context.check_same(&context, "an event")?;
        queue.inner.enqueue(Command::barrier(), &waits)?;
        Ok(())
    })
}
