//! Queues. A command that is free to start and known to be short runs inside its enqueue; any
//! other goes to the scheduler.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::command::{Action, Task};
use crate::kernel::Request;
use crate::os::{self, fork, thread};
use crate::schedule::{self, Node, Order, Scope, Shape, Timeline, Timestamps, Work};
use crate::sync::{Mutex, MutexGuard};
use crate::{Argument, Command, Context, Device, Event, Kernel, NdRange, Result, profile};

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
    schedule: Arc<Schedule>,
}

impl Queue {
    pub fn new(
        context: &Arc<Context>,
        device: &Arc<Device>,
        options: QueueOptions,
    ) -> Result<Arc<Self>> {
        context.check_device(device)?;
        let schedule = Schedule::new(device, options);
        context.adopt(schedule.clone());
        Ok(Arc::new(Self {
            context: context.clone(),
            schedule,
        }))
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.schedule.device
    }

    pub fn options(&self) -> QueueOptions {
        self.schedule.options
    }

    /// If an event in `waits` fails, or a command of the queue that this one is still behind, the
    /// command does not run and its event fails.
    pub fn enqueue(&self, command: Command, waits: &[Event]) -> Result<Event> {
        let Command { action, mut order } = command;
        order.after_all_earlier &= waits.is_empty();
        let mut lane = self.schedule.lock();
        Ok(
            match self.attempt(&mut lane.timeline, action.task(), order, waits)? {
                Attempt::Done(event) => {
                    drop(lane);
                    event
                }
                Attempt::Left(progress) => self.defer(lane, action, progress, order, waits),
            },
        )
    }

    /// Launches a kernel with its present arguments.
    pub fn launch(&self, kernel: &Kernel, range: &NdRange, waits: &[Event]) -> Result<Event> {
        self.launch_with(kernel, [], range, waits)
    }

    /// Sets arguments and launches, with no other thread's arguments coming between.
    pub fn launch_with<'a>(
        &self,
        kernel: &Kernel,
        arguments: impl IntoIterator<Item = (usize, Argument<'a>)>,
        range: &NdRange,
        waits: &[Event],
    ) -> Result<Event> {
        let code = kernel.code(self.device())?;
        let launch = kernel.launch(&code, arguments, Request::new(range, self.device()))?;
        let order = Order::default();
        let mut lane = self.schedule.lock();
        Ok(
            match self.attempt(&mut lane.timeline, Some(&launch), order, waits)? {
                Attempt::Done(event) => event,
                Attempt::Left(progress) => {
                    let action = Action::Other(Arc::new(launch.snapshot()));
                    self.defer(lane, action, progress, order, waits)
                }
            },
        )
    }

    /// Runs the command here and now, as far as that is quick and allowed.
    fn attempt(
        &self,
        timeline: &mut Timeline,
        task: Option<&dyn Task>,
        order: Order,
        waits: &[Event],
    ) -> Result<Attempt> {
        let shape = task.map(Task::shape).unwrap_or_default();
        let task = task.filter(|_| !shape.units.is_empty());
        let suits =
            task.is_none() || timeline.pool.admits_callers && is_short(&shape, timeline.pool.seats);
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
        let units = shape.units.end;
        let step = if task.may_surprise() {
            units.div_ceil(SURPRISE_CHECKS)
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
            self.schedule.number,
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
        mut lane: MutexGuard<Lane>,
        action: Action,
        progress: Progress,
        order: Order,
        waits: &[Event],
    ) -> Event {
        let queue = self.schedule.number;
        let has_work = action.task().is_some();
        let work = has_work.then(|| {
            Box::new(Deferred {
                action,
                progress,
                queue,
            }) as Box<dyn Work>
        });
        let node = lane.timeline.append(work, order);
        drop(lane);
        waits.iter().for_each(|event| event.precede(&node));
        node.release();
        Event::scheduled(node)
    }

    /// Waits for every command so far, and for their callbacks. Fails if one of them failed by
    /// itself, rather than through an event that it waited for.
    pub fn finish(&self) -> Result<()> {
        if let Some(horizon) = self.schedule.horizon_node() {
            schedule::wait(&horizon, Scope::Timeline);
            let stragglers = self.schedule.lock().timeline.unsettled_before(&horizon);
            stragglers
                .iter()
                .for_each(|node| schedule::wait(node, Scope::Node));
        }
        let mut lane = self.schedule.lock();
        let lost = std::mem::take(&mut lane.lost_commands).then_some(crate::Error::LostInFork);
        lost.or(lane.timeline.take_fault()).map_or(Ok(()), Err)
    }

    /// Whether every command has ended.
    pub fn is_empty(&self) -> bool {
        self.schedule.is_idle()
    }
}

fn is_short(shape: &Shape, seats: usize) -> bool {
    let limit = match shape.units.end.min(seats as u64) {
        0 | 1 => SHORT_SERIAL_NANOS,
        // Up to here, sharing saves less than it costs.
        threads => HAND_OFF_NANOS * threads / (threads - 1),
    };
    shape.is_predictable
        && shape.nanos.is_some_and(|nanos| nanos <= limit)
        && !shape.may_wait
        && thread::stack_fits(shape.stack_bytes)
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
    fn shape(&self) -> Shape {
        let whole = self.action.task().map(Task::shape).unwrap_or_default();
        match self.progress.units {
            0 => whole,
            done => Shape {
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

/// The part of a queue that its context also sees, and that outlives it while commands run.
pub(crate) struct Schedule {
    /// What a profile calls the queue.
    number: u64,
    device: Arc<Device>,
    options: QueueOptions,
    lane: Mutex<Lane>,
}

struct Lane {
    timeline: Timeline,
    generation: u32,
    /// A fork left commands behind, and `finish` has not said so yet.
    lost_commands: bool,
}

impl Lane {
    fn new(device: &Device, options: QueueOptions) -> Self {
        let timeline = Timeline::new(device.pool(), !options.out_of_order);
        Self {
            timeline,
            generation: fork::generation(),
            lost_commands: false,
        }
    }
}

impl Schedule {
    fn new(device: &Arc<Device>, options: QueueOptions) -> Arc<Self> {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
        let number = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        let lane = Mutex::new(Lane::new(device, options));
        Arc::new(Self {
            number,
            device: device.clone(),
            options,
            lane,
        })
    }

    /// In a forked child the queue starts afresh, on the child's own pool.
    fn lock(&self) -> MutexGuard<'_, Lane> {
        let mut lane = self.lane.lock();
        if lane.generation != fork::generation() {
            let old = std::mem::replace(&mut *lane, Lane::new(&self.device, self.options));
            lane.lost_commands = old.lost_commands || !old.timeline.is_idle();
            std::mem::forget(old);
        }
        lane
    }

    pub fn is_idle(&self) -> bool {
        let timeline = &mut self.lock().timeline;
        timeline.forget_settled();
        timeline.is_idle()
    }

    pub fn is_in_use(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) > 1 || !self.is_idle()
    }

    /// An event that ends after every command so far.
    pub fn horizon(&self) -> Option<Event> {
        self.horizon_node().map(Event::scheduled)
    }

    /// Events that end after every command enqueued since `time`, and if possible no older one.
    pub fn horizon_since(&self, time: u64) -> Vec<Event> {
        const MOST_EVENTS: usize = 64;
        let most = if self.options.out_of_order {
            MOST_EVENTS
        } else {
            1
        };
        let lane = self.lock();
        let nodes = lane.timeline.in_flight_since(time).take(most).cloned();
        let events: Vec<_> = nodes.map(Event::scheduled).collect();
        drop(lane);
        match events.len() {
            MOST_EVENTS => self.horizon().into_iter().collect(),
            _ => events,
        }
    }

    fn horizon_node(&self) -> Option<Arc<Node>> {
        let (node, is_new) = self.lock().timeline.horizon()?;
        if is_new {
            node.release();
        }
        Some(node)
    }
}
