//! How one instruction stream serves lanes that branch apart (partial linearisation).
//!
//! The stream always runs the earliest node at which lanes may be waiting. A uniform branch stays
//! a branch; a divergent one leaves lanes waiting at the later target. Since the nodes are in
//! topological order, lanes meet again as early as they can.

use super::cfg::{Cfg, Node};

pub struct Schedule {
    /// Whether the lanes of each node can take different edges.
    pub divergent: Vec<bool>,
    /// The nodes at which other lanes may be waiting while each node runs, in order.
    waiting: Vec<Vec<Node>>,
    /// Whether lanes ever wait at each node.
    pub is_awaited: Vec<bool>,
}

impl Schedule {
    pub fn new(cfg: &Cfg, divergent: Vec<bool>) -> Schedule {
        let mut schedule = Schedule {
            divergent,
            waiting: vec![Vec::new(); cfg.len()],
            is_awaited: vec![false; cfg.len()],
        };
        // Lanes that leave a loop wait through its later iterations, so sweep until that is known.
        while cfg
            .nodes()
            .fold(false, |again, node| schedule.visit(cfg, node) | again)
        {}
        schedule
            .waiting
            .iter()
            .flatten()
            .for_each(|&node| schedule.is_awaited[node] = true);
        schedule
    }

    /// Passes the waiting lanes on to whatever runs next. True if an earlier node learnt of any.
    fn visit(&mut self, cfg: &Cfg, node: Node) -> bool {
        let successors = cfg.successors[node].as_slice();
        let together = if self.divergent[node] { 2 } else { 1 };
        let skipped: &[Node] = &[];
        let mut again = false;
        for targets in successors.chunks(together).chain([skipped]) {
            let Some(next) = self.next(node, targets) else {
                continue;
            };
            let own = self.waiting[node].as_slice();
            let mut rest = union(
                own.strip_prefix(&[next]).unwrap_or(own),
                &self.waiting[next],
            );
            for &target in targets.iter().filter(|&&target| target != next) {
                if let Err(place) = rest.binary_search(&target) {
                    rest.insert(place, target);
                }
            }
            again |= next <= node && rest.len() > self.waiting[next].len();
            self.waiting[next] = rest;
        }
        again
    }

    /// What runs after `node` has sent its lanes to `targets`; nothing, if the chunk is finished.
    pub fn next(&self, node: Node, targets: &[Node]) -> Option<Node> {
        self.waiting[node]
            .first()
            .into_iter()
            .chain(targets)
            .copied()
            .min()
    }

    /// The nodes at which other lanes may be waiting while `node` runs.
    pub fn waiting(&self, node: Node) -> impl Iterator<Item = Node> + '_ {
        self.waiting[node].iter().copied()
    }

    /// Whether lanes that go from `node` to `target` may find others there.
    pub fn merges(&self, node: Node, target: Node) -> bool {
        self.waiting[node].binary_search(&target).is_ok()
    }

    /// Whether lanes always come to `node` together, straight from the node before.
    pub fn is_direct(&self, cfg: &Cfg, node: Node) -> bool {
        !self.is_awaited[node]
            && cfg.predecessors[node]
                .iter()
                .all(|&from| !self.divergent[from])
    }

    /// For each node, the earliest node that is known to run with the same lanes. Only those
    /// owners need a mask of their own, and what the entry owns runs with all of its lanes.
    pub fn mask_owners(&self, cfg: &Cfg) -> Vec<Node> {
        let twins: Vec<_> = cfg.nodes().map(|node| twin(cfg, node)).collect();
        let mut loses_lanes = vec![false; cfg.len()];
        loop {
            let mut owners = Vec::with_capacity(cfg.len());
            for node in cfg.nodes() {
                let earlier = cfg.predecessors[node].iter().filter(|&&from| from < node);
                let mut inherited = earlier.map(|&from| owners[from]);
                let common = inherited
                    .next()
                    .filter(|&first| inherited.all(|o| o == first));
                let inherits = self.is_direct(cfg, node) && !loses_lanes[node];
                let shared = twins[node]
                    .map(|twin| owners[twin])
                    .or(common.filter(|_| inherits));
                owners.push(shared.unwrap_or(node));
            }
            // A loop is taken to keep its lanes, until its back edge shows that it does not.
            let is_wrong = |&header: &Node| {
                owners[header] != header && cfg.latches(header).any(|l| owners[l] != owners[header])
            };
            let wrong: Vec<_> = cfg.nodes().filter(is_wrong).collect();
            if wrong.is_empty() {
                return owners;
            }
            // An outer loop may only seem wrong for want of its inner loop's verdict.
            for (index, &header) in wrong.iter().enumerate() {
                loses_lanes[header] = !wrong
                    .get(index + 1)
                    .is_some_and(|&next| cfg.is_in(next, header));
            }
        }
    }
}

/// Of two sets that are in order. Mostly one is empty, or they are equal.
fn union(a: &[Node], b: &[Node]) -> Vec<Node> {
    if b.is_empty() || a == b {
        return a.to_vec();
    }
    let mut both = [a, b].concat();
    // This sort merges the runs that are in order already.
    both.sort();
    both.dedup();
    both
}

/// The dominator of `node` whose lanes all come to `node`, once each.
pub fn twin(cfg: &Cfg, node: Node) -> Option<Node> {
    let anchor = cfg
        .anchor(node)
        .filter(|&anchor| cfg.header[anchor] == cfg.header[node])?;
    let stays_between = |at: Node| {
        let targets = &cfg.successors[at];
        !targets.is_empty()
            && targets
                .iter()
                .all(|&target| anchor < target && target <= node)
    };
    (anchor..node).all(stays_between).then_some(anchor)
}
