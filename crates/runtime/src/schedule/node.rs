//! One command's place in the dependency graph, and its progress.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Origin, Work};
use crate::os::{self, futex, thread};
use crate::sync::{AtomicU32, AtomicUsize, Mutex, Ordering, thread_local};
use crate::{Error, Result};

/// The steps that a command goes through, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Waiting for other commands.
    Queued,
    /// Waiting for a thread, or, as a user event, for the host.
    Submitted,
    Running,
    /// Complete or failed.
    Ended,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Queued,
    Submitted,
    Running,
    Complete,
    Failed(Error),
}

impl From<Stage> for Status {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Queued => Self::Queued,
            Stage::Submitted => Self::Submitted,
            Stage::Running => Self::Running,
            Stage::Ended => Self::Complete,
        }
    }
}

/// When a command reached each stage, on the device's clock; 0 until it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timestamps {
    pub queued: u64,
    pub submitted: u64,
    pub started: u64,
    pub ended: u64,
}

type Callback = Box<dyn FnOnce(Status) + Send>;

/// Beside the stage in `Node::state`: it has ended and its callbacks have returned.
const SETTLED: u32 = 1 << 2;
const HAS_SLEEPER: u32 = 1 << 3;
/// It is ready, and should take less than `BRIEF_NANOS`.
const BRIEF: u32 = 1 << 4;
const BRIEF_NANOS: u64 = 8_000;

pub struct Node {
    pub(super) origin: Option<Origin>,
    state: AtomicU32,
    /// Predecessors that have not ended, and one more until `release`.
    blockers: AtomicUsize,
    details: Mutex<Details>,
}

#[derive(Default)]
struct Details {
    work: Option<Box<dyn Work>>,
    successors: SmallVec<[Arc<Node>; 2]>,
    callbacks: Vec<(Stage, Callback)>,
    error: Option<Error>,
    times: Timestamps,
}

impl Node {
    /// A node that stays queued until `release`.
    pub fn new(origin: Option<Origin>, work: Option<Box<dyn Work>>) -> Arc<Self> {
        let times = Timestamps {
            queued: os::now(),
            ..Timestamps::default()
        };
        Arc::new(Self {
            origin,
            state: AtomicU32::new(Stage::Queued as u32),
            blockers: AtomicUsize::new(1),
            details: Mutex::new(Details {
                work,
                times,
                ..Details::default()
            }),
        })
    }

    /// A node that only `end_by_hand` ends.
    pub fn manual() -> Arc<Self> {
        let node = Self::new(None, None);
        node.advance(Stage::Submitted, &mut Worklist::default());
        node
    }

    /// Makes this node, which is not yet released, wait for `earlier` and share its failure.
    pub fn depend_on(self: &Arc<Self>, earlier: &Node) {
        let mut details = earlier.details.lock();
        if !earlier.has_ended() {
            self.blockers.fetch_add(1, Ordering::Relaxed);
            details.successors.push(self.clone());
        } else if let Some(error) = details.error.clone() {
            drop(details);
            self.inherit_failure(&error);
        }
    }

    /// Makes this node fail, without running, once its other predecessors have ended.
    pub fn inherit_failure(&self, cause: &Error) {
        self.details
            .lock()
            .error
            .get_or_insert_with(|| cause.for_dependant());
    }

    /// Lets the node run as soon as its predecessors have ended.
    pub fn release(self: &Arc<Self>) {
        let mut worklist = Worklist::default();
        worklist.unblock(self.clone());
        worklist.propagate().run_callbacks();
    }

    /// Ends a manual node, unless it has been ended before.
    pub fn end_by_hand(self: &Arc<Self>, result: Result<()>) -> bool {
        let first = self.origin.is_none() && self.blockers.swap(0, Ordering::AcqRel) == 1;
        if first {
            self.end(result).run_callbacks();
        }
        first
    }

    /// Calls `callback` once the node has reached `stage`: here and now, if it already has.
    pub fn on(&self, stage: Stage, callback: Callback) {
        let mut details = self.details.lock();
        if self.stage() < stage {
            details.callbacks.push((stage, callback));
        } else {
            let status = status_at(stage, &details.error);
            drop(details);
            callback(status);
        }
    }

    pub fn status(&self) -> Status {
        match self.stage() {
            Stage::Ended => status_at(Stage::Ended, &self.details.lock().error),
            stage => stage.into(),
        }
    }

    pub fn timestamps(&self) -> Timestamps {
        self.details.lock().times
    }

    pub fn has_ended(&self) -> bool {
        self.stage() == Stage::Ended
    }

    /// As `has_ended`, but gives a node that is about to end a moment to do so. Otherwise a chain
    /// of short commands, once in the pool, would stay there: each would find the last in flight.
    pub fn ends_in_a_moment(&self) -> bool {
        let is_brief = || self.state.fetch_and(!BRIEF, Ordering::Relaxed) & BRIEF != 0;
        self.has_ended() || is_brief() && thread::spin_until(BRIEF_NANOS, || self.has_ended())
    }

    pub fn has_settled(&self) -> bool {
        self.state.load(Ordering::Acquire) & SETTLED != 0
    }

    fn stage(&self) -> Stage {
        const STAGES: [Stage; 4] = [
            Stage::Queued,
            Stage::Submitted,
            Stage::Running,
            Stage::Ended,
        ];
        STAGES[self.state.load(Ordering::Acquire) as usize % STAGES.len()]
    }

    pub(super) fn sleep_until_settled(&self) {
        loop {
            let state = self.state.fetch_or(HAS_SLEEPER, Ordering::Acquire) | HAS_SLEEPER;
            if state & SETTLED != 0 {
                return;
            }
            futex::wait(&self.state, state);
        }
    }

    fn settle(&self) {
        if self.state.fetch_or(SETTLED, Ordering::Release) & HAS_SLEEPER != 0 {
            futex::wake_all(&self.state);
        }
    }

    pub(super) fn start(self: &Arc<Self>) -> Worklist {
        let mut worklist = Worklist::default();
        self.advance(Stage::Running, &mut worklist);
        worklist
    }

    /// Ends the node and starts its successors. The caller runs the callbacks.
    pub(super) fn end(self: &Arc<Self>, result: Result<()>) -> Worklist {
        if let Err(error) = result {
            self.details.lock().error = Some(error);
        }
        let mut worklist = Worklist::default();
        self.advance(Stage::Ended, &mut worklist);
        worklist.propagate()
    }

    /// One thread at a time advances a node, and only forwards.
    fn advance(self: &Arc<Self>, stage: Stage, worklist: &mut Worklist) {
        let mut details = self.details.lock();
        let Details {
            times,
            callbacks,
            error,
            successors,
            ..
        } = &mut *details;
        let now = os::now();
        let stamps = [&mut times.submitted, &mut times.started, &mut times.ended];
        for stamp in stamps
            .into_iter()
            .take(stage as usize)
            .filter(|stamp| **stamp == 0)
        {
            *stamp = now;
        }
        self.state
            .fetch_add(stage as u32 - self.stage() as u32, Ordering::Release);
        if stage == Stage::Submitted {
            // Its callbacks wait for the thread that starts the node, so they keep their order.
            return;
        }
        callbacks.sort_by_key(|&(at, _)| at);
        let due = callbacks.partition_point(|&(at, _)| at <= stage);
        let calls = callbacks
            .drain(..due)
            .map(|(at, call)| (call, status_at(at, error)));
        worklist.calls.extend(calls);
        if stage == Stage::Ended {
            let (successors, error) = (std::mem::take(successors), error.clone());
            drop(details);
            worklist.unblock_all(successors, error.as_ref());
            match due {
                0 => self.settle(),
                _ => worklist.unsettled.push(self.clone()),
            }
        }
    }
}

impl Drop for Node {
    /// Only a manual node can be dropped with successors: nothing can end it any more.
    fn drop(&mut self) {
        let successors = std::mem::take(&mut self.details.get_mut().successors);
        if !successors.is_empty() {
            let mut worklist = Worklist::default();
            worklist.unblock_all(successors, Some(&Error::UserEventAbandoned));
            worklist.propagate().run_callbacks();
        }
    }
}

fn status_at(stage: Stage, error: &Option<Error>) -> Status {
    error.clone().map_or(stage.into(), Status::Failed)
}

thread_local!(static IN_CALLBACK: Cell<bool> = const { Cell::new(false) });

/// Whether the calling thread is inside a callback, and so may be what another node waits for.
pub fn in_callback() -> bool {
    IN_CALLBACK.with(Cell::get)
}

/// Runs the host's code on behalf of a node.
pub fn as_callback<T>(call: impl FnOnce() -> T) -> Option<T> {
    let outer = IN_CALLBACK.with(|flag| flag.replace(true));
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(call));
    IN_CALLBACK.with(|flag| flag.set(outer));
    result.ok()
}

/// What remains to do after nodes have advanced. A list, so that a long chain needs no stack;
/// and callbacks come last, so that a slow one holds up no command.
#[derive(Default)]
#[must_use]
pub struct Worklist {
    next_ready: Option<Arc<Node>>,
    more_ready: VecDeque<Arc<Node>>,
    calls: Vec<(Callback, Status)>,
    unsettled: Vec<Arc<Node>>,
}

impl Worklist {
    fn unblock_all(&mut self, nodes: impl IntoIterator<Item = Arc<Node>>, cause: Option<&Error>) {
        for node in nodes {
            if let Some(cause) = cause {
                node.inherit_failure(cause);
            }
            self.unblock(node);
        }
    }

    fn unblock(&mut self, node: Arc<Node>) {
        if node.blockers.fetch_sub(1, Ordering::AcqRel) == 1 {
            match self.next_ready {
                None => self.next_ready = Some(node),
                Some(_) => self.more_ready.push_back(node),
            }
        }
    }

    fn propagate(mut self) -> Self {
        while let Some(node) = self
            .next_ready
            .take()
            .or_else(|| self.more_ready.pop_front())
        {
            let mut details = node.details.lock();
            let (work, failed) = (details.work.take(), details.error.is_some());
            drop(details);
            let work = work.filter(|_| !failed).map(|work| (work.workload(), work));
            match (
                work.filter(|(workload, _)| !workload.units.is_empty()),
                &node.origin,
            ) {
                (Some((workload, work)), Some(origin)) => {
                    if workload.nanos.is_some_and(|nanos| nanos < BRIEF_NANOS) {
                        node.state.fetch_or(BRIEF, Ordering::Relaxed);
                    }
                    node.advance(Stage::Submitted, &mut self);
                    origin.submit(node.clone(), work, workload);
                }
                _ => node.advance(Stage::Ended, &mut self),
            }
        }
        self
    }

    pub fn has_callbacks(&self) -> bool {
        !self.calls.is_empty()
    }

    pub fn run_callbacks(self) {
        for (call, status) in self.calls {
            as_callback(|| call(status));
        }
        for node in self.unsettled {
            node.settle();
        }
    }
}
