//! What every `clEnqueue*` call shares, and the commands that only order other commands.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use smallvec::SmallVec;
use ursa_runtime::{self as runtime, Command};

use super::error::{Error, Result, require, status, status_of, store};
use super::lists::optional;
use super::{Event, Queue};
use crate::boundary::{Function, Object, Ref};

/// One call's queue, wait list and place for its event. The closures that it takes are written in
/// the entry point, and so tell its name.
pub struct Enqueue {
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
        kind: cl_command_type,
        queue: cl_command_queue,
        (wait_count, wait_list, event): (cl_uint, *const cl_event, *mut cl_event),
    ) -> Self {
        Self {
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
        self.command_of(Function::around(&prepare), prepare)
    }

    /// The same for an entry point that serves several calls.
    #[inline]
    pub fn command_of(
        self,
        function: Function,
        prepare: impl FnOnce(&Ref<Queue>) -> Result<Command>,
    ) -> cl_int {
        self.run(function, |queue, waits| {
            Ok(queue.inner.enqueue(prepare(queue)?, waits)?)
        })
    }

    /// Lets `submit` enqueue in a way of its own.
    #[inline]
    pub fn submit(
        self,
        submit: impl FnOnce(&Ref<Queue>, &[runtime::Event]) -> Result<runtime::Event>,
    ) -> cl_int {
        self.run(Function::around(&submit), submit)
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
        let (function, mut mapped) = (Function::around(&map), None);
        let outcome = self.run(function, |queue, waits| {
            let (buffer, _) = mapped.insert(map(queue)?);
            let command = Command::holding(buffer.clone());
            Ok(queue.inner.enqueue(command, waits)?)
        });
        // SAFETY: the caller's promise.
        unsafe { store(code, outcome) };
        if let Some((buffer, address)) = mapped.take_if(|_| outcome != CL_SUCCESS) {
            // It fails only if another thread has unmapped the address.
            let _ = buffer.unmap(address);
        }
        mapped.map_or(std::ptr::null_mut(), |(_, address)| address.cast())
    }

    #[inline]
    fn run(
        &self,
        function: Function,
        submit: impl FnOnce(&Ref<Queue>, &[runtime::Event]) -> Result<runtime::Event>,
    ) -> cl_int {
        status_of(function, || {
            self.on(Queue::get(self.queue)?, function, |queue, waits| {
                Ok((submit(queue, waits)?, None))
            })
        })
    }

    /// The body of a call whose queue has been found. `submit` gives the event of its last command
    /// and, if it enqueues several, that of its first.
    #[inline]
    pub fn on(
        &self,
        queue: Ref<Queue>,
        function: Function,
        submit: impl FnOnce(
            &Ref<Queue>,
            &[runtime::Event],
        ) -> Result<(runtime::Event, Option<runtime::Event>)>,
    ) -> Result {
        let attempt = || {
            let (last, first) = submit(&queue, &self.waits(&queue)?)?;
            if self.blocking {
                last.wait()?;
            }
            Ok((last, first))
        };
        let (last, first) = attempt().inspect_err(|error| queue.context.report(function, error))?;
        if !self.event.is_null() {
            let event = Event::of_command(last, queue, self.kind).starting_with(first);
            // SAFETY: the promise made to `new`.
            unsafe { store(self.event, event.into_handle()) };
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
    unsafe { Enqueue::new(CL_COMMAND_MARKER, queue, events) }.command(|_| Ok(Command::marker()))
}

pub unsafe extern "C" fn clEnqueueBarrierWithWaitList(
    queue: cl_command_queue,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe { Enqueue::new(CL_COMMAND_BARRIER, queue, events) }.command(|_| Ok(Command::barrier()))
}

pub unsafe extern "C" fn clEnqueueMarker(queue: cl_command_queue, event: *mut cl_event) -> cl_int {
    let events = (0, std::ptr::null(), event);
    // SAFETY: the caller's promise.
    unsafe { Enqueue::new(CL_COMMAND_MARKER, queue, events) }.command(|_| {
        require(!event.is_null(), CL_INVALID_VALUE, "event is null")?;
        Ok(Command::marker())
    })
}

pub extern "C" fn clEnqueueBarrier(queue: cl_command_queue) -> cl_int {
    // SAFETY: there is no list and no event.
    unsafe { Enqueue::new(CL_COMMAND_BARRIER, queue, Default::default()) }
        .command(|_| Ok(Command::barrier()))
}

pub unsafe extern "C" fn clEnqueueWaitForEvents(
    queue: cl_command_queue,
    count: cl_uint,
    events: *const cl_event,
) -> cl_int {
    status(|| {
        let queue = Queue::get(queue)?;
        // SAFETY: the caller's promise.
        let (context, waits) = unsafe { Event::of_one_context(events, count) }?;
        queue.context.check_same(&context, "an event")?;
        queue.inner.enqueue(Command::barrier(), &waits)?;
        Ok(())
    })
}
