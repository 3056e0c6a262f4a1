//! The loops around the regions: over groups or rows, from region to region, and over chunks.

use std::ops::Range;

use super::masks::Mask;
use super::writer::{Label, Reg, Ty, Variable, long};
use super::{Emitter, PARAMETERS, Purpose, parameter};
use crate::analysis::storage::{Home, Saved};
use crate::ir::{Block, Cast, Type};
use crate::{Loops, RUN};
use ursa_ir::Field;

/// Stands for "return" among the indices of regions. No barrier leads to the entry's.
const RETURNED: usize = 0;
const LONGEST_VISIBLE_LOOP: usize = 128;

fn region_number(index: usize) -> Reg {
    Ty::from(Type::I32).int(index as i64)
}

impl Emitter<'_> {
    /// The body of the work-group function, with all regions in it.
    pub(super) fn loops(&mut self) {
        let items = self.prologue();
        self.open_tally();
        self.outer_loop(|this, finished| {
            this.regions(0..this.plan.regions.len(), &items, finished)
        });
    }

    /// The body of a work-group function that calls its regions, `per_part` to a function.
    pub(super) fn loop_over_parts(&mut self, per_part: usize) {
        self.outer_loop(|this, finished| {
            let next = this.out.variable_with(&region_number(0));
            let (header, called) = (this.out.start_loop(), this.out.label());
            let region = this.out.get(&next);
            let part = this.out.with_int("udiv", &region, per_part as i64);
            let labels: Vec<_> = this
                .plan
                .regions
                .chunks(per_part)
                .map(|_| this.out.label())
                .collect();
            this.out.switch(&part, 0, &labels);
            for (index, label) in labels.into_iter().enumerate() {
                this.out.start(label);
                let arguments = format!(
                    "{PARAMETERS}, {}, {}, {region}",
                    this.place.shared, this.place.outer
                );
                let after = this.out.op(
                    Type::I32,
                    format_args!("call i32 @{RUN}.{index}({arguments})"),
                );
                this.out.set(&next, &after);
                this.out.jump(called);
            }
            this.out.start(called);
            let region = this.out.get(&next);
            let has_returned = this.out.compare("eq", &region, &region_number(RETURNED));
            this.out.branch(&has_returned, finished, header);
        });
    }

    /// The body of a function that runs one group from `%region` on, for as long as it stays among
    /// `regions`, and returns the region that is next.
    pub(super) fn part(&mut self, regions: Range<usize>) {
        self.place.outer = Ty::from(Type::I64).named("%outer");
        self.place.shared = parameter("%shared");
        let (items, left) = (self.prologue(), self.out.label());
        self.regions(regions, &items, left);
        self.out.start(left);
        let variable = self.next_region();
        let next = self.out.get(&variable);
        self.out.line(format_args!("ret {next}"));
    }

    /// The body of a function that runs `%item` of a kernel without barriers.
    pub(super) fn one_item(&mut self) {
        [self.place.outer, self.place.item] =
            ["%outer", "%item"].map(|name| Ty::from(Type::I64).named(name));
        self.launch_values();
        self.place.blocks = vec![true; self.function.blocks.len()];
        self.place.state = self.chunk_state();
        let done = self.out.label();
        self.chunk(0, done);
        self.out.start(done);
        self.out.line(format_args!("ret void"));
    }

    /// Gives the bounds of the inner loop.
    fn prologue(&mut self) -> [Reg; 2] {
        self.launch_values();
        match (self.variant.loops, self.variant.items()) {
            (_, Some(items)) => [long(0), long(items.into())],
            (Loops::Groups(_), None) => [long(0), self.field(Field::ItemEnd)],
            (Loops::Flat { .. }, None) => [Field::ItemFirst, Field::ItemEnd].map(|f| self.field(f)),
        }
    }

    /// `body` ends by going to the label that it is given.
    fn outer_loop(&mut self, body: impl FnOnce(&mut Self, Label)) {
        self.place.shared = self.out.bytes(self.plan.storage.shared.bytes);
        let [first, end] = [Field::OuterFirst, Field::OuterEnd].map(|field| self.field(field));
        let (counter, finished) = (self.out.variable_with(&first), self.out.label());
        self.hide_loop(self.plan.kernel.cfg.len(), finished);
        let header = self.out.start_loop();
        self.place.outer = self.out.get(&counter);
        body(self, finished);
        self.out.start(finished);
        let has_more = self.advance(&counter, 1, &end);
        self.out.jump_if(&has_more, header);
        self.close_tally();
        if self.counts.streaming_stores > 0 {
            self.fence_streaming_stores();
        }
        self.out.line(format_args!("ret void"));
    }

    /// Gives the loop that follows a second entry, never taken, if it has many blocks. LLVM then
    /// sees no loop, and does not hoist every constant out of it only to spill them all.
    fn hide_loop(&mut self, blocks: usize, inside: Label) {
        if blocks > LONGEST_VISIBLE_LOOP {
            let dimensions = self.field(Field::WorkDim);
            let never = self.out.compare_int("eq", &dimensions, 0);
            self.out.jump_if(&never, inside);
        }
    }

    /// Runs regions until the group returns or comes to one that is not among them.
    fn regions(&mut self, regions: Range<usize>, items: &[Reg; 2], left: Label) {
        let labels: Vec<_> = regions.clone().map(|_| self.out.label()).collect();
        match labels.len() == self.plan.regions.len() {
            true => self.out.jump(labels[0]),
            false => self.out.switch(
                &Ty::from(Type::I32).named("%region"),
                regions.start,
                &labels,
            ),
        }
        let label = |region: usize| match region {
            _ if region == RETURNED || !regions.contains(&region) => left,
            _ => labels[region - regions.start],
        };
        for (index, &start) in regions.clone().zip(&labels) {
            self.out.start(start);
            self.scoped(|this| this.region(index, items));
            self.dispatch(index, label);
        }
    }

    /// Computes whatever is the same for the whole launch.
    fn launch_values(&mut self) {
        for value in self.function.values.indices() {
            if self.plan.storage.homes[value] == Home::Launch && self.uses[value] > 0 {
                self.first(value);
            }
        }
    }

    /// Steps a counter, and says whether it is still below `end`.
    pub(super) fn advance(&mut self, counter: &Variable, step: u32, end: &Reg) -> Reg {
        let now = self.out.get(counter);
        let next = self.out.with_int("add nuw", &now, step.into());
        self.out.set(counter, &next);
        self.out.compare("ult", &next, end)
    }

    fn next_region(&mut self) -> Variable {
        self.variable(Purpose::NextRegion, Type::I32)
    }

    /// Goes on to the region behind the barrier at which the chunks have stopped.
    fn dispatch(&mut self, index: usize, label: impl Fn(usize) -> Label) {
        let exits = self.plan.regions[index].exits(self.function);
        let mut targets: Vec<_> = exits
            .iter()
            .map(|exit| exit.map_or(RETURNED, |b| self.plan.region_at(b)))
            .collect();
        let last = targets.pop().unwrap_or(RETURNED);
        let variable = self.next_region();
        let next = self.out.get(&variable);
        for target in targets {
            let is_next = self.out.compare("eq", &next, &region_number(target));
            self.out.jump_if(&is_next, label(target));
        }
        self.out.jump(label(last));
    }

    fn region(&mut self, index: usize, [first, end]: &[Reg; 2]) {
        let (region, gates) = (&self.plan.regions[index], &self.plan.gates[index]);
        self.place.blocks = vec![false; self.function.blocks.len()];
        region
            .cfg
            .blocks
            .iter()
            .for_each(|block| self.place.blocks[block.index()] = true);
        if let Some(combine) = region.combine {
            self.combine(combine, end);
        }
        let next_region = self.next_region();
        self.out.set(&next_region, &region_number(RETURNED));
        // What the region changes needs a working copy. The group's is read before any chunk runs.
        let storage = &self.plan.storage;
        let live = storage.liveness.live_in[region.entry()].iter().copied();
        let changed: Vec<_> = live
            .filter(|&value| self.is_defined_in_region(value))
            .collect();
        let mut shared = |value| {
            let saved = storage.saved[&value];
            matches!(saved, Saved::Once(_)).then(|| self.restore(value, saved))
        };
        let changed: Vec<_> = changed
            .into_iter()
            .map(|value| (value, shared(value)))
            .collect();

        let passes = (!self.plan.yields[index].is_empty()).then(|| self.begin_passes());
        let counter = self.out.variable_with(first);
        let [done, after] = [(); 2].map(|()| self.out.label());
        self.hide_loop(region.cfg.len(), done);
        let header = self.out.start_loop();
        self.place.item = self.out.get(&counter);
        self.place.state = self.chunk_state();
        let busy = self.variable(Purpose::Busy, Type::BOOL);
        self.out.set(&busy, &busy.ty.int(gates.is_empty().into()));
        passes.iter().for_each(|passes| self.start_chunk(passes));
        self.place.mask = self.entry_mask(index, end, done);
        for (value, shared) in changed {
            let initial = shared.unwrap_or_else(|| self.restore(value, storage.saved[&value]));
            let variable = self.variable_of(value);
            self.out.set(&variable, &initial);
        }
        self.chunk(index, done);
        passes
            .iter()
            .for_each(|passes| self.resume_chunk(passes, done));

        self.out.start(done);
        self.prefetch_streams();
        let (has_more, was_busy) = (self.advance(&counter, self.width, end), self.out.get(&busy));
        let goes_on = self.out.binary("and", &has_more, &was_busy);
        self.out.branch(&goes_on, header, after);
        self.out.start(after);
        passes
            .into_iter()
            .for_each(|passes| self.end_passes(passes));
    }

    fn chunk_state(&mut self) -> Reg {
        let state = self.plan.state;
        let first = self
            .out
            .offset_by(&parameter("%state"), state.chunks_start() as i64);
        if !state.is_per_chunk {
            return first;
        }
        let chunk = self
            .out
            .with_int("lshr exact", &self.place.item, self.width.ilog2().into());
        self.out.element(&first, &chunk, state.chunk_bytes as i64)
    }

    /// Where a chunk records the region that it waits for, and which of its lanes wait.
    fn survivors(&mut self) -> Option<[Variable; 2]> {
        let offset = self.plan.survivors? as i64;
        let [region, lanes] =
            [0, 4].map(|field| self.out.offset_by(&self.place.state, offset + field));
        let lanes = Variable {
            ty: self.lanes_of(Type::Int(8)),
            address: lanes,
        };
        Some([
            Variable {
                ty: Type::I32.into(),
                address: region,
            },
            lanes,
        ])
    }

    /// The lanes that start the region. A chunk that has none leaves for `done`.
    fn entry_mask(&mut self, index: usize, end: &Reg, done: Label) -> Mask {
        if let Some([awaited, lanes]) = self.survivors() {
            if index > 0 {
                let region = self.out.get(&awaited);
                let takes_part = self.out.compare("eq", &region, &region_number(index));
                self.out.jump_unless(&takes_part, done);
            }
            self.out.set(&awaited, &region_number(RETURNED));
            if index > 0 && self.width > 1 {
                let lanes = self.out.get(&lanes);
                return Mask::Partial(self.out.resize(Cast::SExt, &lanes, self.mask_element));
            }
        }
        if !self.variant.has_tail(self.width) {
            return Mask::Full;
        }
        let left = self.out.binary("sub", end, &self.place.item);
        let count = self
            .out
            .intrinsic(Type::I64, "umin", &[&left, &long(self.width.into())]);
        Mask::Partial(self.compare_lane_index("slt", &count))
    }

    /// Stops the chunk at the barrier before the block `next`.
    pub(super) fn arrive(&mut self, next: Block) {
        let storage = &self.plan.storage;
        for &value in &storage.liveness.live_in[next] {
            if self.is_defined_in_region(value) {
                self.save(value, storage.saved[&value]);
            }
        }
        let (variable, region) = (self.next_region(), region_number(self.plan.region_at(next)));
        self.out.set(&variable, &region);
        if let Some([awaited, lanes]) = self.survivors() {
            self.out.set(&awaited, &region);
            let mask = self.mask_register(&self.place.mask);
            let mask = self.out.resize(Cast::SExt, &mask, lanes.ty.element);
            self.out.set(&lanes, &mask);
        }
    }
}
