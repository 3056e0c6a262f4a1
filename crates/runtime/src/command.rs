//! What a queue can be asked to do.

use std::ops::Range;
use std::sync::Arc;

use crate::check::turns::{self, Gate};
use crate::kernel::{Cooperative, Request};
use crate::memory::Owner;
use crate::memory::transfer::Transfer;
use crate::os::Mutex;
use crate::schedule::{self, Order, Workload};
use crate::task::Task;
use crate::{Device, Error, Image, Kernel, NdRange, Result, Span};

/// A checked command, which keeps its memory objects alive. It may be enqueued any number of times.
#[derive(Clone)]
pub struct Command {
    pub(crate) action: Action,
    pub(crate) order: Order,
}

#[derive(Clone)]
pub(crate) enum Action {
    Nothing,
    Transfer(Transfer),
    Other(Arc<dyn Task + Send + Sync>),
}

impl Action {
    pub fn task(&self) -> Option<&dyn Task> {
        match self {
            Self::Nothing => None,
            Self::Transfer(transfer) => Some(transfer),
            Self::Other(task) => Some(task.as_ref()),
        }
    }
}

impl Command {
    fn new(action: Action) -> Self {
        Self {
            action,
            order: Order::default(),
        }
    }

    fn of(task: impl Task + Send + Sync + 'static) -> Self {
        Self::new(Action::Other(Arc::new(task)))
    }

    /// Does nothing but follow its wait list and the queue's order. Maps, unmaps, migrations,
    /// prefetches, advice and timestamps are all this.
    pub fn nothing() -> Self {
        Self::new(Action::Nothing)
    }

    /// Ends after its wait list or, if that is empty, after every earlier command of the queue.
    pub fn marker() -> Self {
        Self {
            action: Action::Nothing,
            order: Order {
                after_all_earlier: true,
                before_all_later: false,
            },
        }
    }

    /// A marker that every later command of the queue waits for.
    pub fn barrier() -> Self {
        Self {
            action: Action::Nothing,
            order: Order {
                after_all_earlier: true,
                before_all_later: true,
            },
        }
    }

    /// Copies between spans of one extent. Packed spans may overlap, as with `memmove`; an API
    /// that forbids that asks [`Span::overlaps`] first.
    pub fn copy(destination: Span, source: Span) -> Result<Self> {
        Ok(Self::new(Action::Transfer(Transfer::copy(
            destination,
            source,
        )?)))
    }

    /// Repeats a pattern of any length that divides the span's bytes, running on from row to row.
    pub fn fill(destination: Span, pattern: &[u8]) -> Result<Self> {
        Ok(Self::new(Action::Transfer(Transfer::fill(
            destination,
            pattern,
        )?)))
    }

    /// Fills a region with four floats or, for an integer format, four integers.
    pub fn fill_image(
        image: &Image,
        origin: [usize; 3],
        region: [usize; 3],
        color: [u32; 4],
    ) -> Result<Self> {
        Self::fill(image.span(origin, region)?, &image.format().encode(color))
    }

    /// A launch with the kernel's present arguments. To launch just once, [`crate::Queue::launch`]
    /// is cheaper.
    ///
    /// # Safety
    /// As for [`crate::Queue::launch`], each time that the command runs.
    pub unsafe fn launch(kernel: &Kernel, range: &NdRange, device: &Arc<Device>) -> Result<Self> {
        kernel.snapshot(Request::new(range, device)).map(Self::of)
    }

    /// A launch whose work-groups all run at once, and so may wait for one another.
    ///
    /// # Safety
    /// As for [`Command::launch`].
    pub unsafe fn cooperative_launch(
        kernel: &Kernel,
        range: &NdRange,
        device: &Arc<Device>,
    ) -> Result<Self> {
        let mut request = Request::new(range, device);
        request.cooperative = true;
        Cooperative::new(kernel.snapshot(request)?, device).map(Self::of)
    }

    /// Calls the host's function, on any thread, the first time that the command runs.
    pub fn host_task(function: impl FnOnce() + Send + 'static) -> Self {
        let gate = Gate::new();
        let function = move || {
            // It may tell the program of any command that has ended.
            turns::see_all();
            function();
            drop(gate);
        };
        Self::of(HostTask(Mutex::new(Some(Box::new(function)))))
    }

    /// Like [`Command::nothing`], but keeps `owner` alive until it has ended.
    pub fn holding(owner: Arc<impl Send + Sync + 'static>) -> Self {
        Self::of(Holding { _owner: owner })
    }
}

struct HostTask(Mutex<Option<Box<dyn FnOnce() + Send>>>);

impl Task for HostTask {
    fn name(&self) -> &str {
        "[host task]"
    }

    fn workload(&self) -> Workload {
        const STACK_BYTES: usize = 1 << 20;
        Workload {
            units: 0..1,
            may_wait: true,
            stack_bytes: STACK_BYTES,
            ..Workload::default()
        }
    }

    fn run(&self, _: Range<u64>) -> Result<()> {
        let function = self.0.lock().take();
        function
            .map_or(Some(()), schedule::as_callback)
            .ok_or(Error::Panicked)
    }
}

struct Holding {
    _owner: Owner,
}

impl Task for Holding {
    fn name(&self) -> &str {
        "[release]"
    }

    fn workload(&self) -> Workload {
        Workload::default()
    }

    fn run(&self, _: Range<u64>) -> Result<()> {
        Ok(())
    }
}
