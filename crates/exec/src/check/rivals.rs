//! The records of recent launches, kept for later ones that nothing orders with them.

use std::sync::Arc;

use ursa_os::fork::Shared;

use super::history::History;
use super::roll::Roll;

const MOST_TRACES: usize = 32;
const MOST_BYTES: usize = 1 << 30;
/// How many launches an access is held against.
const MOST_RIVALS: usize = 4;

/// Oldest first.
static TRACES: Shared<Vec<Trace>> = Shared::new(Vec::new());

/// A command's place among those of the process, which are numbered as they are enqueued. In each
/// set, bit `n` stands for the command `n + 1` before this one. Older commands are in both sets.
#[derive(Clone, Copy, Debug, Default)]
pub struct Turn {
    pub number: u64,
    /// The commands that are sure to end before it starts.
    pub before: u128,
    /// Those of them whose end the host had seen, and which so come before all later commands too.
    pub seen: u128,
}

impl Turn {
    pub const WINDOW: u64 = u128::BITS as u64;

    fn has(&self, set: u128, earlier: u64) -> bool {
        let age = self.number.checked_sub(earlier + 1);
        age.is_some_and(|age| age >= Self::WINDOW || set >> age & 1 != 0)
    }

    fn follows(&self, other: &Self) -> bool {
        self.has(self.before, other.number)
    }
}

/// What one launch did to one object.
#[derive(Clone)]
pub struct Trace {
    /// The object's serial number.
    pub object: u64,
    pub turn: Turn,
    pub launch: Arc<Roll>,
    pub history: Arc<History>,
}

/// The traces that a launch may race with. One that writes the object will leave its own, in place of
/// those that it follows.
pub fn of(object: u64, turn: &Turn, writes: bool) -> Vec<Trace> {
    let mut traces = TRACES.lock();
    let is_spent = |trace: &mut Trace| {
        turn.has(turn.seen, trace.turn.number)
            || writes && trace.object == object && turn.follows(&trace.turn)
    };
    let spent = Vec::from_iter(traces.extract_if(.., is_spent));
    let is_rival = |trace: &&Trace| {
        let other = &trace.turn;
        trace.object == object
            && other.number != turn.number
            && !(turn.follows(other) || other.follows(turn))
    };
    let rivals = traces.iter().rev().filter(is_rival).take(MOST_RIVALS);
    let rivals = rivals.cloned().collect();
    drop(traces);
    drop(spent);
    rivals
}

pub fn keep(trace: Trace) {
    let mut traces = TRACES.lock();
    traces.push(trace);
    let mut bytes: usize = traces.iter().map(|trace| trace.history.bytes()).sum();
    while traces.len() > MOST_TRACES || bytes > MOST_BYTES {
        bytes -= traces.remove(0).history.bytes();
    }
}

pub fn forget_all() {
    let _dropped_outside_the_lock = std::mem::take(&mut *TRACES.lock());
}
