//! A queue's commands that are in the scheduler's hands.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::os::{Mutex, MutexGuard, fork};
use crate::schedule::{self, Node, Scope, Timeline};
use crate::{Device, Error, Event, Result};

/// The part of a queue that its context also sees, and that outlives it while commands run.
pub struct Backlog {
    /// What a profile calls the queue.
    pub number: u64,
    pub device: Arc<Device>,
    pub out_of_order: bool,
    state: Mutex<State>,
}

pub struct State {
    pub timeline: Timeline,
    generation: u32,
    /// A fork left commands behind, and `finish` has not said so yet.
    lost_commands: bool,
}

impl State {
    fn new(device: &Device, out_of_order: bool) -> Self {
        let timeline = Timeline::new(device.pool(), !out_of_order);
        Self {
            timeline,
            generation: fork::generation(),
            lost_commands: false,
        }
    }
}

impl Backlog {
    pub fn new(device: &Arc<Device>, out_of_order: bool) -> Arc<Self> {
        static NEXT_NUMBER: AtomicU64 = AtomicU64::new(1);
        let number = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        let state = Mutex::new(State::new(device, out_of_order));
        Arc::new(Self {
            number,
            device: device.clone(),
            out_of_order,
            state,
        })
    }

    /// In a forked child the queue starts afresh, on the child's own pool.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock();
        if state.generation != fork::generation() {
            let old = std::mem::replace(&mut *state, State::new(&self.device, self.out_of_order));
            state.lost_commands = old.lost_commands || !old.timeline.is_idle();
            std::mem::forget(old);
        }
        state
    }

    pub fn finish(&self) -> Result<()> {
        if let Some(horizon) = self.horizon_node() {
            schedule::wait(&horizon, Scope::Timeline);
            let stragglers = self.lock().timeline.unsettled_before(&horizon);
            stragglers
                .iter()
                .for_each(|node| schedule::wait(node, Scope::Node));
        }
        let mut state = self.lock();
        let lost = std::mem::take(&mut state.lost_commands).then_some(Error::LostInFork);
        lost.or(state.timeline.take_fault()).map_or(Ok(()), Err)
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
        let most = if self.out_of_order { MOST_EVENTS } else { 1 };
        let state = self.lock();
        let nodes = state.timeline.in_flight_since(time).take(most).cloned();
        let events: Vec<_> = nodes.map(Event::scheduled).collect();
        drop(state);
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
