//! A crew's run queue: the jobs in which it has seats, who fills them, and which members are idle.
//!
//! A crew works on a job as one member of the crew above. It takes seats there for all its threads at
//! once, and leaves when the last of them has.
//!
//! Of its idle threads it tells the crew above only one, its *delegate*. Woken from above, that thread
//! brings down seats, and wakes the members that can fill them. So a pool starts as a tree.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::job::Job;
use super::tree::{Crew, FAN_OUT, Member};
use crate::sync::Arc;

/// The slots whose threads to wake, once the locks are released.
pub type Wakes = SmallVec<[u16; 16]>;

/// Keeps a job alive, by a count of references that only one crew changes.
#[derive(Clone)]
pub enum Seat {
    AtRoot(Arc<Job>),
    /// With the crew's own seat in the one above.
    Below(Arc<Seat>),
}

impl Seat {
    pub fn job(&self) -> &Job {
        match self {
            Self::AtRoot(job) => job,
            Self::Below(above) => above.job(),
        }
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::AtRoot(one), Self::AtRoot(other)) => Arc::ptr_eq(one, other),
            (Self::Below(one), Self::Below(other)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }
}

/// A member's place in a job's team.
pub struct Assignment {
    pub seat: Seat,
    /// How many threads it may bring.
    seats: usize,
    /// No thread has been in the job before.
    pub is_first: bool,
}

/// What a member brings back from a job.
pub struct Stint {
    pub seat: Seat,
    /// How long its threads worked, added up.
    pub nanos: u64,
}

struct Entry {
    seat: Seat,
    /// What the crew above has given. At the root, the job knows.
    seats: Option<usize>,
    seats_taken: usize,
    /// Members that have not left.
    team: usize,
    busy_nanos: u64,
    started: bool,
}

impl Entry {
    fn seats_left(&self) -> usize {
        match self.seats {
            Some(seats) => seats - self.seats_taken,
            None => self.seat.job().seats_left(self.seats_taken),
        }
    }

    fn vacancies(&self) -> usize {
        match self.seats_left() {
            left @ 1.. if self.seat.job().has_unclaimed() => left,
            _ => 0,
        }
    }
}

pub struct RunQueue {
    /// Oldest first.
    jobs: VecDeque<Entry>,
    /// For each member with idle threads, the slot of the one to wake.
    idle: [Option<u16>; FAN_OUT],
    /// The members that have been woken, and have not come yet.
    coming: [bool; FAN_OUT],
    /// What the crew above was last told.
    delegate: Option<u16>,
    /// The delegate whenever it is idle, so that narrow jobs keep to the same threads.
    first_slot: Option<u16>,
}

impl RunQueue {
    /// Threads that have not been started count as idle.
    pub fn new(crew: &Crew) -> Self {
        let first_of = |member| {
            crew.members
                .get(member)
                .and_then(|it: &Member| it.regulars().next())
        };
        let idle = std::array::from_fn(|member| first_of(member).map(|slot| slot as u16));
        let first_slot = idle.into_iter().flatten().next();
        Self {
            jobs: VecDeque::new(),
            idle,
            coming: [false; FAN_OUT],
            delegate: first_slot,
            first_slot,
        }
    }

    /// Adds a job to the root's queue.
    pub fn add(&mut self, job: Job) {
        self.push(Seat::AtRoot(Arc::new(job)), None, false);
    }

    /// Shares out what the crew got from the one above, beginning with `member`.
    pub fn adopt(&mut self, got: Assignment, member: &Member) -> Assignment {
        let seat = Seat::Below(Arc::new(got.seat));
        self.push(seat, Some(got.seats), !got.is_first);
        self.assign(self.jobs.len() - 1, Some(member))
    }

    fn push(&mut self, seat: Seat, seats: Option<usize>, started: bool) {
        self.jobs.push_back(Entry {
            seat,
            seats,
            seats_taken: 0,
            team: 0,
            busy_nanos: 0,
            started,
        });
    }

    pub fn jobs(&self) -> impl ExactSizeIterator<Item = &Job> {
        self.jobs.iter().map(|entry| entry.seat.job())
    }

    /// The jobs that have room, with their indices, oldest first.
    pub fn open(&self) -> impl Iterator<Item = (usize, &Job)> {
        let entries = self.jobs.iter().enumerate();
        let open = entries.filter(|(_, entry)| entry.vacancies() > 0);
        open.map(|(index, entry)| (index, entry.seat.job()))
    }

    pub fn oldest_open(&self) -> Option<usize> {
        self.open().next().map(|(index, _)| index)
    }

    /// A job of the root's, if nobody has joined it yet.
    pub fn unstarted(&mut self, index: usize) -> Option<&mut Job> {
        let Entry { seat, started, .. } = &mut self.jobs[index];
        match seat {
            Seat::AtRoot(job) if !*started => Arc::get_mut(job),
            _ => None,
        }
    }

    /// Gives seats in an open job to a member, or one to a thread that came by itself.
    pub fn assign(&mut self, index: usize, member: Option<&Member>) -> Assignment {
        let entry = &mut self.jobs[index];
        let wanted = member.map_or(1, |member| entry.seat.job().seats_for(member));
        let seats = wanted.min(entry.seats_left());
        entry.seats_taken += seats;
        entry.team += 1;
        Assignment {
            seat: entry.seat.clone(),
            seats,
            is_first: !std::mem::replace(&mut entry.started, true),
        }
    }

    /// The last member to leave a job that is done gets the crew's stint. Only a thread that came by
    /// itself may leave before that.
    pub fn leave(&mut self, Stint { seat, nanos }: Stint) -> Option<Stint> {
        let index = self.jobs.iter().position(|entry| entry.seat.is(&seat))?;
        drop(seat);
        let entry = &mut self.jobs[index];
        entry.team -= 1;
        entry.seats_taken -= 1;
        entry.busy_nanos += nanos;
        if entry.team > 0 || entry.seat.job().has_unclaimed() {
            return None;
        }
        self.jobs.remove(index).map(|entry| Stint {
            seat: entry.seat,
            nanos: entry.busy_nanos,
        })
    }

    pub fn has_team(&self) -> bool {
        self.jobs.iter().any(|entry| entry.team > 0)
    }

    /// A thread of `member` has come. It calls `set_idle` before it lets go of the lock.
    pub fn receive(&mut self, member: usize) {
        (self.idle[member], self.coming[member]) = (None, false);
    }

    pub fn set_idle(&mut self, member: usize, delegate: Option<u16>) {
        self.idle[member] = delegate;
    }

    pub fn coming(&self) -> usize {
        self.coming.iter().filter(|&&is_coming| is_coming).count()
    }

    /// Chooses the idle members that the open jobs need, besides `others` that will come unasked.
    /// Says whether more are needed than there are.
    pub fn call(&mut self, crew: &Crew, others: usize, wakes: &mut Wakes) -> bool {
        let (mut vacancies, mut oldest) = (0, None);
        for entry in &self.jobs {
            vacancies += entry.vacancies();
            if vacancies > 0 {
                oldest.get_or_insert(entry.seat.job());
            }
            if vacancies > others + FAN_OUT {
                break;
            }
        }
        for _ in self.coming() + others..vacancies {
            let idle = || (0..crew.members.len()).filter(|&member| self.idle[member].is_some());
            let is_owner = |&at: &usize| oldest.is_some_and(|it| it.is_dealt_to(&crew.members[at]));
            let Some(member) = idle().find(is_owner).or_else(|| idle().next()) else {
                return true;
            };
            wakes.extend(self.idle[member].take());
            self.coming[member] = true;
        }
        false
    }

    pub fn delegate(&self) -> Option<u16> {
        self.delegate
    }

    /// Whether the crew above knows of an idle thread here, and so will call if it has work.
    pub fn has_delegate(&self) -> bool {
        self.delegate.is_some() && self.idle.contains(&self.delegate)
    }

    /// Says whether the choice has changed. If so, the crew above must be told.
    pub fn choose_delegate(&mut self) -> bool {
        let (before, lowest) = (self.delegate, self.idle.into_iter().flatten().next());
        if !self.has_delegate() || lowest == self.first_slot {
            self.delegate = lowest;
        }
        self.delegate != before
    }
}
