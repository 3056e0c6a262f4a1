//! A prepared kernel, with what its meaning demands of every strategy.

use std::rc::Rc;

use crate::analysis::cfg::{Cfg, Node};
use crate::analysis::shape::{Scope, Shapes};
use crate::analysis::waiting::Waits;
use crate::analysis::{progress, warps};
use crate::ir::{Function, Op};
use crate::own_vectors::AsWritten;
use crate::passes::{self, Lowered};
use crate::{Declined, Form, MAX_WIDTH, MOST_INTERLEAVED, Result, Variant, WidthReason, sieve};

pub struct Kernel {
    pub function: Function,
    pub waits: Waits,
    /// Whether items might come to a barrier in different iterations of a loop around it.
    pub drifts: bool,
    /// The only width at which it is right, if there is such a one.
    pub fixed_width: Option<(u32, WidthReason)>,
    /// Whether fewer items in step might change what it computes, though only through a race.
    pub may_count_on_neighbours: bool,
    /// If it could be run as it is written.
    pub as_written: Option<AsWritten>,
    /// Ranking and planning mostly ask for the same width.
    last_lowered: Option<Rc<Lowered>>,
}

impl Kernel {
    pub fn new(mut function: Function, variant: &Variant) -> Result<Kernel> {
        let cfg = Cfg::of(&function)?;
        let waits = Waits::of(&function, &cfg);
        let is_warp_synchronous = warps::is_warp_synchronous(&function, &cfg);
        let may_count_on_neighbours = warps::may_count_on_neighbours(&function, &cfg);
        passes::separate_loads(&mut function, &cfg, &waits);
        let mut kernel = Kernel {
            drifts: function.has_barriers() && drifts_at_barriers(&function, &cfg),
            function,
            waits,
            fixed_width: None,
            may_count_on_neighbours,
            as_written: None,
            last_lowered: None,
        };
        kernel.fixed_width = kernel.demanded_width(variant, is_warp_synchronous)?;
        Ok(kernel)
    }

    pub fn lowered(&mut self, width: u32) -> Result<Rc<Lowered>> {
        let lowered = match self.last_lowered.take() {
            Some(last) if last.width == width => last,
            _ => Rc::new(passes::lower(self.function.clone(), width)?),
        };
        Ok(self.last_lowered.insert(lowered).clone())
    }

    /// Whether the kernel is right in this form and at this width.
    pub fn allows(&self, form: Form, width: u32) -> bool {
        match (form, self.fixed_width) {
            _ if !width.is_power_of_two() || width > MAX_WIDTH => false,
            (_, Some((fixed, _))) => (form, width) == (Form::Lanes, fixed),
            (Form::Lanes, _) => true,
            (Form::OwnVectors, _) => width == 1 && self.as_written.is_some(),
            (Form::Interleaved, _) => {
                (2..=MOST_INTERLEAVED).contains(&width) && self.as_written.is_some()
            }
            (Form::Sieve, _) => sieve::cut(&self.function, width).is_some(),
        }
    }

    fn demanded_width(
        &mut self,
        variant: &Variant,
        is_warp_synchronous: bool,
    ) -> Result<Option<(u32, WidthReason)>> {
        let ops = || self.function.placed().map(|value| &self.function[value].op);
        let has_collectives = ops().any(|op| matches!(op, Op::SubGroup(_) | Op::Ballot));
        let has_sub_groups = has_collectives || ops().any(|op| matches!(op, Op::SubGroupBarrier));
        let is_warp = is_warp_synchronous && !has_collectives;
        let items = variant.items().unwrap_or(warps::WARP);
        let warp = items.next_power_of_two().min(warps::WARP);
        let in_step = match (has_sub_groups, is_warp) {
            (true, true) => Some((warp.max(variant.sub_group_size), WidthReason::Warps)),
            (true, false) => Some((variant.sub_group_size, WidthReason::SubGroups)),
            (false, true) if !self.waits.spins_on_local => Some((warp, WidthReason::Warps)),
            (false, _) => None,
        };
        match in_step {
            _ if self.drifts && has_sub_groups => Err(Declined::DriftingBarrier),
            _ if self.drifts => Ok(Some((1, WidthReason::DriftingBarrier))),
            _ if self.waits.spins.is_empty() => Ok(in_step),
            Some((width, _)) if self.spins_in_step(width, is_warp)? => Ok(in_step),
            _ if has_sub_groups => Err(Declined::Locks),
            _ => Ok(Some((1, WidthReason::Locks))),
        }
    }

    /// Whether no lane can spin for one that is masked off.
    fn spins_in_step(&mut self, width: u32, is_warp: bool) -> Result<bool> {
        let (lowered, spins) = (self.lowered(width)?, &self.waits.spins);
        let (function, cfg, shapes) = (&lowered.function, &lowered.cfg, &lowered.shapes);
        // In a warp no lane runs ahead, so a program written for one cannot need that.
        Ok(progress::lanes_leave_together(function, cfg, shapes, spins)
            && (is_warp || !progress::bystanders_may_signal(function, cfg, shapes, spins)))
    }
}

/// Whether some items can be at a barrier while others go round a loop to get to it. Nested loops
/// that an optimiser has merged into one look like that.
///
/// Items that would come to another barrier first do not count. No valid kernel has those, so the
/// branch that left them behind only seems divergent.
fn drifts_at_barriers(function: &Function, cfg: &Cfg) -> bool {
    let group = Shapes::of(function, cfg, Scope::Group { drifts: false });
    let schedule = group.schedule(function, cfg);
    let is_barrier = |&node: &Node| cfg.ends_in_barrier(function, node);
    cfg.nodes().filter(is_barrier).any(|node| {
        let Some(outermost) = cfg.loops(node).last() else {
            return false;
        };
        let behind = schedule
            .waiting(node)
            .filter(|&it| cfg.is_in(it, outermost));
        let behind = Vec::from_iter(behind);
        !behind.is_empty() && cfg.until_barrier(function, behind).contains(&node)
    })
}
