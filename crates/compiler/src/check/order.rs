//! Whether an earlier access of a launch is sure to come before the present one.
//!
//! Groups run one after another, and a clock ticks at each barrier, collective and atomic write.
//! Atomics are judged generously, so that locks and "last group done" counters raise no false
//! alarm: a work-item that has used the result of any atomic read counts as having heard of all
//! that a group did before its last atomic write.

use std::collections::HashMap;

/// A work-item, numbered across the launch, at a time. The clock starts at 1.
#[derive(Clone, Copy, Default)]
pub struct Moment {
    pub item: u32,
    pub time: u32,
}

pub struct Order {
    time: u32,
    group_size: u32,
    sub_group_size: u32,
    first_item: u32,
    group_met: u32,
    sub_group_met: Vec<u32>,
    /// For each item of the group, the time of the last atomic write before its last atomic read.
    heard_of: Vec<u32>,
    last_write: u32,
    /// The time of each earlier group's last atomic write, if it had one.
    earlier_writes: HashMap<u32, u32>,
    group_started: u32,
}

impl Order {
    pub fn new(group_size: u32, sub_group_size: u32) -> Self {
        Self {
            time: 1,
            group_size,
            sub_group_size,
            first_item: 0,
            group_met: 0,
            sub_group_met: vec![0; group_size.div_ceil(sub_group_size) as usize],
            heard_of: vec![0; group_size as usize],
            last_write: 0,
            earlier_writes: HashMap::new(),
            group_started: 0,
        }
    }

    fn tick(&mut self) -> u32 {
        self.time = self.time.saturating_add(1);
        self.time
    }

    pub fn begin_group(&mut self, group: u64) {
        if self.last_write > self.group_started {
            self.earlier_writes
                .insert(self.first_item / self.group_size, self.last_write);
        }
        self.first_item = (group as u32).wrapping_mul(self.group_size);
        self.group_started = self.tick();
        self.heard_of.fill(0);
    }

    pub fn now(&self, lane: u32) -> Moment {
        Moment {
            item: self.first_item.wrapping_add(lane),
            time: self.time,
        }
    }

    /// The whole group has met, or else the sub-group of `lane`.
    pub fn meet(&mut self, whole_group: bool, lane: u32) {
        let (time, sub_group) = (self.tick(), (lane / self.sub_group_size) as usize);
        let (met, size) = match whole_group {
            true => (&mut self.group_met, self.group_size),
            false => (&mut self.sub_group_met[sub_group], self.sub_group_size),
        };
        *met = time;
        if let Some(team) = self
            .heard_of
            .chunks_mut(size as usize)
            .nth((lane / size) as usize)
        {
            team.fill(team.iter().copied().max().unwrap_or(0));
        }
    }

    pub fn atomic(&mut self, lane: u32, observes: bool, writes: bool) {
        if observes {
            self.heard_of[lane as usize] = self.last_write;
        }
        if writes {
            self.last_write = self.tick();
        }
    }

    #[inline]
    pub fn precedes(&self, earlier: Moment, lane: u32) -> bool {
        let earlier_lane = earlier.item.wrapping_sub(self.first_item);
        // Once the clock has run out, nothing more can be told.
        if earlier.time == 0 || earlier_lane == lane || self.time == u32::MAX {
            return true;
        }
        let heard_of = self.heard_of[lane as usize];
        if earlier.time < self.group_started {
            let written = || self.earlier_writes.get(&(earlier.item / self.group_size));
            return heard_of > earlier.time && written().is_some_and(|&time| time > earlier.time);
        }
        let sub_group = lane / self.sub_group_size;
        earlier.time < self.group_met.max(heard_of)
            || (earlier_lane / self.sub_group_size == sub_group
                && earlier.time < self.sub_group_met[sub_group as usize])
    }
}
