//! A regular worker's visit to the run queues of its crews, from its own upwards.
//!
//! It goes only as high as it must: to leave a job of which it was a crew's last thread, to ask for
//! work on behalf of a crew that has none, or to name a new delegate. It keeps the lower locks, so
//! that the crew's other threads wait for its answer and do not follow it.

use smallvec::SmallVec;

use super::{Occupant, Pool};
use crate::schedule::job::Job;
use crate::schedule::root_queue::RootQueue;
use crate::schedule::run_queue::{Assignment, RunQueue, Seat, Stint, Wakes};
use crate::schedule::tree::{Place, ROOT};
use crate::sync::{Arc, MutexGuard};

/// Must be ended by [`Climb::end`].
pub struct Climb<'a> {
    pool: &'a Pool,
    slot: usize,
    /// The crews below the root that it has reached, its own first.
    lower: SmallVec<[Level<'a, RunQueue>; 4]>,
    root: Option<Level<'a, RootQueue>>,
}

/// A crew's queue, and the member through which the worker came.
type Level<'a, Queue> = (MutexGuard<'a, Queue>, Place);

impl<'a> Climb<'a> {
    pub fn new(pool: &'a Pool, slot: usize) -> Self {
        let mut climb = Self {
            pool,
            slot,
            lower: SmallVec::new(),
            root: None,
        };
        climb.enter(pool.tree.place(slot));
        climb
    }

    fn enter(&mut self, place: Place) {
        if place.crew == ROOT {
            let (root, _) = self.root.insert((self.pool.lock_root(), place));
            return root.queue.receive(place.member);
        }
        let mut queue = self.pool.lower_queues[place.crew - 1].0.lock();
        queue.receive(place.member);
        self.lower.push((queue, place));
    }

    /// Goes on from the highest of the lower crews.
    fn step_up(&mut self) {
        let (_, place) = self.lower[self.lower.len() - 1];
        if let Some(above) = self.pool.tree.crews[place.crew].above {
            self.enter(above);
        }
    }

    /// Goes all the way.
    pub fn root(&mut self) -> &mut RootQueue {
        loop {
            match self.root {
                Some((ref mut root, _)) => return root,
                None => self.step_up(),
            }
        }
    }

    /// The first step of a climb, for a worker that has been in a job. As [`RootQueue::leave`].
    pub fn leave(&mut self, mut stint: Stint) -> Option<(Job, u64)> {
        while self.root.is_none() {
            let (queue, _) = self.lower.last_mut()?;
            let Stint { seat, nanos } = queue.leave(stint)?;
            let Seat::Below(above) = seat else {
                return None;
            };
            let seat = Arc::into_inner(above)?;
            stint = Stint { seat, nanos };
            self.step_up();
        }
        self.root().leave(stint)
    }

    /// Finds a seat, and says whether it was the root that had one.
    pub fn seek(&mut self) -> Option<(Assignment, bool)> {
        let tree = &*self.pool.tree;
        let mut level = 0;
        let mut assignment = loop {
            let is_highest = self.root.is_none() && level + 1 == self.lower.len();
            let Some((queue, place)) = self.lower.get_mut(level) else {
                let (root, place) = self.root.as_mut()?;
                break root.join_any(Some(tree.member(*place)))?;
            };
            match queue.oldest_open() {
                Some(index) => break queue.assign(index, Some(tree.member(*place))),
                None if is_highest && queue.has_delegate() => return None,
                None if is_highest => self.step_up(),
                None => {}
            }
            level += 1;
        };
        for (queue, place) in self.lower[..level].iter_mut().rev() {
            assignment = queue.adopt(assignment, tree.member(*place));
        }
        Some((assignment, level == self.lower.len()))
    }

    /// Says whether the worker is now idle, and lets go of the locks. Returns the threads that the
    /// crews on its way need, those that will wake the most others first.
    #[must_use]
    pub fn end(mut self, is_idle: bool) -> Wakes {
        let (pool, mut nearer) = (self.pool, Wakes::new());
        let (mut level, mut delegate) = (0, is_idle.then_some(self.slot as u16));
        while let Some((queue, place)) = self.lower.get_mut(level) {
            queue.set_idle(place.member, delegate);
            queue.call(&pool.tree.crews[place.crew], 0, &mut nearer);
            let has_changed = queue.choose_delegate();
            (level, delegate) = (level + 1, queue.delegate());
            if has_changed && level == self.lower.len() && self.root.is_none() {
                self.step_up();
            }
        }
        let mut wakes = self.root.map_or_else(Wakes::new, |(mut root, place)| {
            root.queue.set_idle(place.member, delegate);
            root.threads_to_wake(pool.host_slot_holds(Occupant::Nobody))
        });
        wakes.extend(nearer.into_iter().rev());
        wakes
    }
}
