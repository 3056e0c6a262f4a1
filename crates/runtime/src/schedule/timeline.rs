//! The order that a queue imposes on its commands.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Node, Origin, Pool, Status, Work};
use crate::Error;

/// How a command is ordered against the others of an out-of-order queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Order {
    pub after_all_earlier: bool,
    pub before_all_later: bool,
}

pub struct Timeline {
    pub pool: Arc<Pool>,
    id: u64,
    in_order: bool,
    /// The nodes not yet seen to have settled, oldest first.
    open: VecDeque<Arc<Node>>,
    /// What every new node follows.
    gate: Option<Arc<Node>>,
    /// The sequence number of the newest node that follows all earlier ones.
    last_join: u64,
    /// The length at which `open` is next searched through.
    sweep_at: usize,
    fault: Option<Error>,
}

const FIRST_SWEEP: usize = 32;

impl Timeline {
    pub fn new(pool: Arc<Pool>, in_order: bool) -> Self {
        Self {
            id: pool.next_sequence(),
            pool,
            in_order,
            open: VecDeque::new(),
            gate: None,
            last_join: 0,
            sweep_at: FIRST_SWEEP,
            fault: None,
        }
    }

    /// Whether a command could run at once. It must then end before the timeline is used again.
    pub fn is_clear_for(&mut self, order: Order) -> bool {
        self.forget_settled();
        self.gate.take_if(|gate| gate.ends_in_a_moment());
        self.gate.is_none() && (!order.after_all_earlier || self.is_idle())
    }

    /// Whether every command has ended.
    pub fn is_idle(&self) -> bool {
        self.open.iter().rev().all(|node| node.has_ended())
    }

    /// Adds a node. The caller adds its own edges, lets go of the timeline, and releases the node.
    pub fn append(&mut self, work: Option<Box<dyn Work>>, order: Order) -> Arc<Node> {
        self.forget_settled();
        self.pool.resume();
        let sequence = self.pool.next_sequence();
        let (pool, in_order) = (self.pool.clone(), self.in_order);
        let node = Node::new(
            Some(Origin {
                pool,
                timeline: self.id,
                in_order,
                sequence,
            }),
            work,
        );
        // A failure that is already over does not spoil the queue for later commands.
        let follow = |earlier: &Arc<Node>| {
            if !earlier.has_ended() {
                node.depend_on(earlier);
            }
        };
        self.gate.iter().for_each(follow);
        if order.after_all_earlier && !in_order {
            self.since_last_join().for_each(follow);
        }
        if order.after_all_earlier || in_order {
            self.last_join = sequence;
        }
        if order.before_all_later || in_order {
            self.gate = Some(node.clone());
        }
        self.open.push_back(node.clone());
        node
    }

    /// A node that ends only after every command so far, unless all have settled. If the flag is
    /// set the node is new, and the caller releases it.
    pub fn horizon(&mut self) -> Option<(Arc<Node>, bool)> {
        self.forget_settled();
        let newest = self.open.back()?;
        if self.since_last_join().nth(1).is_none() {
            return Some((newest.clone(), false));
        }
        Some((
            self.append(
                None,
                Order {
                    after_all_earlier: true,
                    before_all_later: false,
                },
            ),
            true,
        ))
    }

    /// The nodes that were added at or after `time` and have not ended, newest first.
    pub fn in_flight_since(&self, time: u64) -> impl Iterator<Item = &Arc<Node>> {
        let open = self.open.iter().rev().filter(|node| !node.has_ended());
        open.take_while(move |node| node.timestamps().queued >= time)
    }

    /// The nodes up to `horizon` that have ended, but whose callbacks may still be running.
    pub fn unsettled_before(&mut self, horizon: &Node) -> Vec<Arc<Node>> {
        self.forget_settled();
        let earlier = self
            .open
            .iter()
            .take_while(|node| sequence(node) < sequence(horizon));
        earlier
            .filter(|node| !node.has_settled())
            .cloned()
            .collect()
    }

    /// The first failure since the last call that was a command's own, and not passed on to it.
    pub fn take_fault(&mut self) -> Option<Error> {
        self.forget_settled();
        self.fault.take()
    }

    fn since_last_join(&self) -> impl Iterator<Item = &Arc<Node>> {
        self.open
            .iter()
            .rev()
            .take_while(|node| sequence(node) >= self.last_join)
    }

    pub fn forget_settled(&mut self) {
        let fault = &mut self.fault;
        let mut is_over = |node: &Arc<Node>| {
            let settled = node.has_settled();
            if settled
                && let Status::Failed(error) = node.status()
                && !error.is_inherited()
            {
                fault.get_or_insert(error);
            }
            settled
        };
        while self.open.pop_front_if(|node| is_over(node)).is_some() {}
        if self.open.len() >= self.sweep_at {
            self.open.retain(|node| !is_over(node));
            self.sweep_at = FIRST_SWEEP.max(2 * self.open.len());
        }
    }
}

fn sequence(node: &Node) -> u64 {
    node.origin.as_ref().map_or(0, |origin| origin.sequence)
}
