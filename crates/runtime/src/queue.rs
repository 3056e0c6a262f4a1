//! Queues. A command that is free to start and known to be short runs inside its enqueue; any
//! other goes to the scheduler.

use std::ops::Range;
use std::sync::Arc;

use crate::backlog::{Backlog, State};
use crate::check::turns::{self, Gate, Place};
use crate::command::Action;
use crate::kernel::Request;
use crate::os::{self, MutexGuard, thread};
use crate::schedule::{Order, Timeline, Timestamps, Work, Workload};
use crate::task::Task;
use crate::{
    Allocation, Argument, Command, Context, Device, Event, Kernel, NdRange, Result, check, event,
    profile,
};

/// What it costs to share a task among threads and to learn that it is done.
const HAND_OFF_NANOS: u64 = 7_000;
/// How long a task that only one thread could run may keep its caller.
const SHORT_SERIAL_NANOS: u64 = 20_000;
/// A task that was thought short and has run this long hands its remaining units to the pool.
const SURPRISE_NANOS: u64 = 30_000;
/// How many times such a task looks at the clock.
const SURPRISE_CHECKS: u64 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QueueOptions {
    pub out_of_order: bool,
}

/// Commands start without a flush, and run on after their queue is dropped.
pub struct Queue {
    context: Arc<Context>,
    backlog: Arc<Backlog>,
}

impl Queue {
    pub fn new(
        context: &Arc<Context>,
        device: &Arc<Device>,
        options: QueueOptions,
    ) -> Result<Arc<Self>> {
        context.check_device(device)?;
        let backlog = Backlog::new(device, options.out_of_order);
        context.adopt(backlog.clone());
        Ok(Arc::new(Self {
            context: context.clone(),
            backlog,
        }))
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.backlog.device
    }

    pub fn options(&self) -> QueueOptions {
        QueueOptions {
            out_of_order: self.backlog.out_of_order,
        }
    }

    /// If an event in `waits` fails, or a command of the queue that this one is still behind, the
    /// command does not run and its event fails.
    pub fn enqueue(&self, command: Command, waits: &[Event]) -> Result<Event> {
        let Command { action, mut order } = command;
        order.after_all_earlier &= waits.is_empty();
        let mut state = self.backlog.lock();
        let turn = check::is_enabled().then(|| self.take_turn(action.task(), order, waits));
        let mut event = match self.attempt(&mut state.timeline, action.task(), order, waits)? {
            Attempt::Done(event) => {
                drop(state);
                event
            }
            Attempt::Left(progress) => self.defer(state, action, progress, order, waits),
        };
        event.turn = turn.unwrap_or(0);
        Ok(event)
    }

    /// Frees USM in the queue's order: its memory is reused once the returned event has ended.
    pub fn free(&self, address: *mut u8, waits: &[Event]) -> Result<Event> {
        let allocation = Allocation::remove(self.context.id, address)?;
        self.enqueue(Command::holding(allocation), waits)
    }

    /// Sets any `arguments` and launches, with no other thread's arguments coming between.
    ///
    /// # Safety
    /// A kernel is native code. Until the launch ends, all the memory that it reaches must be
    /// valid, and nothing else may use that memory in a way that races with it.
    pub unsafe fn launch<'a>(
        &self,
        kernel: &Kernel,
        arguments: impl IntoIterator<Item = (usize, Argument<'a>)>,
        range: &NdRange,
        waits: &[Event],
    ) -> Result<Event> {
        let device_kernel = kernel.for_device(self.device())?;
        let launch = kernel.launch(
            &device_kernel,
            arguments,
            Request::new(range, self.device()),
        )?;
        let order = Order::default();
        let mut state = self.backlog.lock();
        let turn = check::is_enabled().then(|| self.take_turn(Some(&launch), order, waits));
        let mut event = match self.attempt(&mut state.timeline, Some(&launch), order, waits)? {
            Attempt::Done(event) => event,
            Attempt::Left(progress) => {
                let action = Action::Other(Arc::new(launch.snapshot()));
                self.defer(state, action, progress, order, waits)
            }
        };
        event.turn = turn.unwrap_or(0);
        Ok(event)
    }

    /// Tells the checker what orders the command, and gives its number. Call with the queue locked.
    #[cold]
    fn take_turn(&self, task: Option<&dyn Task>, order: Order, waits: &[Event]) -> u64 {
        let place = Place {
            queue: self.backlog.number,
            after_all_earlier: order.after_all_earlier && self.backlog.out_of_order,
            before_all_later: order.before_all_later || !self.backlog.out_of_order,
        };
        // The host may hold it back until it has seen any other command end. This is asked first, as
        // whoever lets it go has by then seen them.
        let is_gated = event::any_user_event_is_open() || Gate::any();
        let turn = turns::take(place, waits.iter().map(|it| it.turn));
        task.inspect(|task| task.set_turn((!is_gated).then_some(turn)));
        turn.number
    }

    /// Runs the command here and now, as far as that is quick and allowed.
    fn attempt(
        &self,
        timeline: &mut Timeline,
        task: Option<&dyn Task>,
        order: Order,
        waits: &[Event],
    ) -> Result<Attempt> {
        let workload = task.map(Task::workload).unwrap_or_default();
        let task = task.filter(|_| !workload.units.is_empty());
        let suits = task.is_none()
            || timeline.pool.admits_callers && is_short(&workload, timeline.pool.slots);
        if !(suits
            && timeline.is_clear_for(order)
            && waits.iter().all(Event::completes_in_a_moment))
        {
            return Ok(Attempt::Left(Progress::default()));
        }
        let Some(task) = task else {
            let now = os::now();
            return Ok(Attempt::Done(Event::ran_at_once(now, now)));
        };
        let units = workload.units.end;
        let step = if task.may_surprise() {
            workload.grains().div_ceil(SURPRISE_CHECKS) << workload.grain_bits
        } else {
            units
        };
        let started = os::now();
        let mut done = Progress::default();
        while done.units < units {
            if done.nanos > SURPRISE_NANOS {
                return Ok(Attempt::Left(done));
            }
            let end = units.min(done.units + step);
            task.run(done.units..end)?;
            done = Progress {
                units: end,
                nanos: os::now() - started,
            };
        }
        task.measured(done.nanos);
        profile::record_command(
            self.backlog.number,
            task.name(),
            started,
            started + done.nanos,
        );
        Ok(Attempt::Done(Event::ran_at_once(
            started,
            started + done.nanos,
        )))
    }

    fn defer(
        &self,
        mut state: MutexGuard<State>,
        action: Action,
        progress: Progress,
        order: Order,
        waits: &[Event],
    ) -> Event {
        let queue = self.backlog.number;
        let has_work = action.task().is_some();
        let work = has_work.then(|| {
            Box::new(Deferred {
                action,
                progress,
                queue,
            }) as Box<dyn Work>
        });
        let node = state.timeline.append(work, order);
        drop(state);
        waits.iter().for_each(|event| event.precede(&node));
        node.release();
        Event::scheduled(node)
    }

    /// Waits for every command so far, and for their callbacks. Fails if one of them failed by
    /// itself, rather than through an event that it waited for.
    pub fn finish(&self) -> Result<()> {
        let outcome = self.backlog.finish();
        turns::see_queue(self.backlog.number);
        outcome
    }

    /// Whether every command has ended.
    pub fn is_empty(&self) -> bool {
        let is_idle = self.backlog.is_idle();
        if is_idle {
            turns::see_queue(self.backlog.number);
        }
        is_idle
    }
}

fn is_short(workload: &Workload, slots: usize) -> bool {
    let limit = match workload.grains().min(slots as u64) {
        0 | 1 => SHORT_SERIAL_NANOS,
        // Up to here, sharing saves less than it costs.
        threads => HAND_OFF_NANOS * threads / (threads - 1),
    };
    workload.is_predictable
        && workload.nanos.is_some_and(|nanos| nanos <= limit)
        && !workload.may_wait
        && thread::stack_fits(workload.stack_bytes)
}

enum Attempt {
    Done(Event),
    Left(Progress),
}

/// How much of a task ran inside its enqueue.
#[derive(Clone, Copy, Default)]
struct Progress {
    units: u64,
    nanos: u64,
}

/// A command in the scheduler's hands.
struct Deferred {
    action: Action,
    progress: Progress,
    queue: u64,
}

impl Work for Deferred {
    fn workload(&self) -> Workload {
        let whole = self.action.task().map(Task::workload).unwrap_or_default();
        match self.progress.units {
            0 => whole,
            done => Workload {
                units: done..whole.units.end,
                nanos: None,
                is_predictable: false,
                ..whole
            },
        }
    }

    fn run(&self, units: Range<u64>) -> Result<()> {
        self.action.task().map_or(Ok(()), |task| task.run(units))
    }

    fn finished(&self, busy_nanos: u64, times: Timestamps) {
        if let Some(task) = self.action.task() {
            task.measured(self.progress.nanos + busy_nanos);
            let started = times.started - self.progress.nanos;
            profile::record_command(self.queue, task.name(), started, times.ended);
        }
    }
}
