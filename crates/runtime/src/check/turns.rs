//! Which commands are sure to come before which, so that races between launches can be told.
//!
//! That hangs only on what the program has asked for and has seen, not on how the commands happened
//! to run. Once any thread has learnt that a command has ended, it is before all that are enqueued
//! later.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ursa_exec::check::Turn;

use super::{Stack, is_enabled, pages};
use crate::os::fork::Shared;

static RECENT: Shared<Recent> = Shared::new(Recent {
    commands: VecDeque::new(),
    count: 0,
    seen: 0,
});
static GATES: AtomicUsize = AtomicUsize::new(0);

struct Recent {
    /// The latest first, so that an index is a bit of the next command's sets.
    commands: VecDeque<Command>,
    count: u64,
    seen: u128,
}

struct Command {
    queue: u64,
    /// Whether all later commands of its queue follow it.
    is_barrier: bool,
    before: u128,
    stack: Option<Stack>,
}

/// How a command is enqueued.
pub struct Place {
    pub queue: u64,
    pub after_all_earlier: bool,
    pub before_all_later: bool,
}

impl Recent {
    fn index(&self, number: u64) -> Option<usize> {
        let index = (self.count - number) as usize;
        (index < self.commands.len()).then_some(index)
    }

    /// A command, and all that come before it.
    fn through(&self, index: usize) -> u128 {
        (self.commands[index].before << 1 | 1) << index
    }

    fn through_all(&self, counts: impl Fn(&Command) -> bool) -> u128 {
        let indices = (0..self.commands.len()).filter(|&it| counts(&self.commands[it]));
        indices.fold(0, |set, index| set | self.through(index))
    }
}

/// Numbers a command. `waits` has the numbers of those that it waits for.
pub fn take(place: Place, waits: impl Iterator<Item = u64>) -> Turn {
    let mut recent = RECENT.lock();
    let is_ours = |it: &Command| it.queue == place.queue;
    let barrier = (recent.commands.iter()).position(|it| is_ours(it) && it.is_barrier);
    let awaited = waits
        .filter_map(|number| recent.index(number))
        .chain(barrier);
    let mut before = awaited.fold(recent.seen, |set, index| set | recent.through(index));
    if place.after_all_earlier {
        before |= recent.through_all(is_ours);
    }
    recent.commands.truncate(Turn::WINDOW as usize - 1);
    recent.commands.push_front(Command {
        queue: place.queue,
        is_barrier: place.before_all_later,
        before,
        stack: None,
    });
    let (number, seen) = (recent.count + 1, recent.seen);
    (recent.count, recent.seen) = (number, seen << 1);
    Turn {
        number,
        before,
        seen,
    }
}

/// The host has learnt that the command of this number has ended. 0 stands for none.
#[inline]
pub fn see(number: u64) {
    if number != 0 {
        let mut recent = RECENT.lock();
        recent.seen |= recent.index(number).map_or(0, |it| recent.through(it));
        pages::seal();
    }
}

/// The same for all the commands of a queue.
#[inline]
pub fn see_queue(queue: u64) {
    if is_enabled() {
        let mut recent = RECENT.lock();
        recent.seen |= recent.through_all(|it| it.queue == queue);
        pages::seal();
    }
}

/// The same for all commands so far.
pub fn see_all() {
    if is_enabled() {
        RECENT.lock().seen = u128::MAX;
        pages::seal();
    }
}

pub fn note_stack(number: u64, stack: Stack) {
    let mut recent = RECENT.lock();
    if let Some(index) = recent.index(number) {
        recent.commands[index].stack = Some(stack);
    }
}

/// Where a recent launch was enqueued.
pub fn stack(number: u64) -> Option<Stack> {
    let recent = RECENT.lock();
    recent.commands[recent.index(number)?].stack.clone()
}

/// Stands for host code that commands may be waiting for. As that can wait for anything, they might be
/// ordered with any other.
pub struct Gate(());

impl Gate {
    pub fn new() -> Option<Self> {
        is_enabled().then(|| {
            GATES.fetch_add(1, Relaxed);
            Self(())
        })
    }

    pub fn any() -> bool {
        GATES.load(Relaxed) > 0
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        GATES.fetch_sub(1, Relaxed);
    }
}
