//! The progress of a command, as its submitter sees it.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::check::turns;
use crate::os::fork;
use crate::schedule::{self, Node, Scope, Stage, Status, Timestamps};
use crate::{Error, Result};

static OPEN_USER_EVENTS: AtomicUsize = AtomicUsize::new(0);

pub(crate) fn any_user_event_is_open() -> bool {
    OPEN_USER_EVENTS.load(Ordering::Relaxed) > 0
}

/// Counts a user event for as long as its node keeps this.
struct OpenUserEvent;

impl Drop for OpenUserEvent {
    fn drop(&mut self) {
        OPEN_USER_EVENTS.fetch_sub(1, Ordering::Relaxed);
    }
}

/// A small value; clones follow the same command.
#[derive(Clone)]
pub struct Event {
    source: Source,
    /// In checked mode, its command's number. Otherwise 0.
    pub(crate) turn: u64,
}

#[derive(Clone)]
enum Source {
    /// It ran inside its enqueue, and needs no node.
    RanAtOnce {
        started: u64,
        ended: u64,
    },
    Scheduled {
        node: Arc<Node>,
        generation: u32,
    },
}

impl Event {
    pub(crate) fn ran_at_once(started: u64, ended: u64) -> Self {
        Self {
            source: Source::RanAtOnce { started, ended },
            turn: 0,
        }
    }

    pub(crate) fn scheduled(node: Arc<Node>) -> Self {
        let generation = fork::generation();
        Self {
            source: Source::Scheduled { node, generation },
            turn: 0,
        }
    }

    /// An event that stays submitted until [`Event::set_status`]. If all its clones are dropped
    /// first, the commands that wait for it fail.
    pub fn user() -> Self {
        OPEN_USER_EVENTS.fetch_add(1, Ordering::Relaxed);
        let (node, open) = (Node::manual(), OpenUserEvent);
        node.on(Stage::Ended, Box::new(move |_| drop(open)));
        Self::scheduled(node)
    }

    /// Completes a user event, or fails it with a code of the caller's.
    pub fn set_status(&self, status: Result<(), i32>) -> Result<()> {
        let result = status.map_err(Error::UserEventFailed);
        let ended = self.node()?.is_some_and(|node| node.end_by_hand(result));
        let cause = "only a user event can be given a status, and only once";
        ended.then_some(()).ok_or(Error::InvalidOperation(cause))
    }

    /// Fails a user event that has no status yet, and that nobody will now give one.
    pub fn abandon(&self) {
        if let Ok(Some(node)) = self.node() {
            node.end_by_hand(Err(Error::UserEventAbandoned));
        }
    }

    /// `None` if the command needed none. Fails if the node was left behind in a parent process.
    fn node(&self) -> Result<Option<&Arc<Node>>> {
        match &self.source {
            Source::RanAtOnce { .. } => Ok(None),
            Source::Scheduled {
                node, generation, ..
            } => {
                let is_alive = *generation == fork::generation() || node.has_settled();
                is_alive.then_some(Some(node)).ok_or(Error::LostInFork)
            }
        }
    }

    pub fn status(&self) -> Status {
        let status = match self.node() {
            Ok(None) => Status::Complete,
            Ok(Some(node)) => node.status(),
            Err(lost) => Status::Failed(lost),
        };
        if matches!(status, Status::Complete | Status::Failed(_)) {
            turns::see(self.turn);
        }
        status
    }

    /// Whether it is complete, now or after a few microseconds' wait for a command that is short.
    pub(crate) fn completes_in_a_moment(&self) -> bool {
        let completes =
            |node: &Arc<Node>| node.ends_in_a_moment() && node.status() == Status::Complete;
        self.node().is_ok_and(|node| node.is_none_or(completes))
    }

    /// Works on the command, or sleeps, until it has ended and its callbacks have returned.
    pub fn wait(&self) -> Result<()> {
        if let Some(node) = self.node()? {
            schedule::wait(node, Scope::Node);
        }
        match self.status() {
            Status::Failed(error) => Err(error),
            _ => Ok(()),
        }
    }

    /// Waits for all, even after a failure, and returns the first.
    pub fn wait_all(events: &[Self]) -> Result<()> {
        events
            .iter()
            .map(Self::wait)
            .reduce(Result::and)
            .unwrap_or(Ok(()))
    }

    /// Calls `callback` once the command has reached `stage` or failed, on any thread; if it
    /// already has, before returning. It gets the status of that stage, or the failure.
    pub fn on(&self, stage: Stage, callback: impl FnOnce(Status) + Send + 'static) {
        let turn = self.turn;
        let callback = move |status| {
            turns::see(turn);
            callback(status);
        };
        match self.node() {
            Ok(Some(node)) => node.on(stage, Box::new(callback)),
            Ok(None) => callback(stage.into()),
            Err(lost) => callback(Status::Failed(lost)),
        }
    }

    /// The times of a complete command. Every command has them, whatever its queue's options.
    pub fn timestamps(&self) -> Result<Timestamps> {
        (self.status() == Status::Complete)
            .then(|| self.timestamps_so_far())
            .ok_or(Error::NotYetProfiled)
    }

    /// As [`Event::timestamps`], with 0 for the stages not yet reached.
    pub fn timestamps_so_far(&self) -> Timestamps {
        match &self.source {
            &Source::RanAtOnce { started, ended } => Timestamps {
                queued: started,
                submitted: started,
                started,
                ended,
            },
            Source::Scheduled { node, .. } => node.timestamps(),
        }
    }

    /// Makes `node`, which is not yet released, wait for this event.
    pub(crate) fn precede(&self, node: &Arc<Node>) {
        match self.node() {
            Ok(Some(earlier)) => node.depend_on(earlier),
            Ok(None) => {}
            Err(lost) => node.inherit_failure(&lost),
        }
    }

    /// Calls `action` once all the events have ended, well or not.
    pub(crate) fn after_all(events: &[Self], action: impl FnOnce() + Send + 'static) {
        let node = Node::new(None, None);
        events.iter().for_each(|event| event.precede(&node));
        node.on(Stage::Ended, Box::new(|_| action()));
        node.release();
    }
}
