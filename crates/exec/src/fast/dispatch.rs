//! Runs units of a launch: turns each run of them into calls of the work-group function.

use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::Ordering;
use std::time::Instant;

use ursa_ir::{Field, Frame};
use ursa_lanes::{Loops, MARGIN};

use super::code::WorkGroupFunction;
use super::key::tile_length;
use super::variants::Entry;
use crate::range::Geometry;
use ursa_ir::{Error, Result, limits};

/// What a launch needs in order to run, besides its geometry.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    entry: NonNull<Entry>,
    function: WorkGroupFunction,
    width: u64,
    local_bytes: u64,
    /// Where the state may start in the scratch memory, before it is aligned.
    state_offset: u64,
    pub(super) scratch_bytes: u64,
}

// SAFETY: the entry is only ever shared, and is `Sync`.
unsafe impl Send for Dispatch {}
// SAFETY: as above.
unsafe impl Sync for Dispatch {}

impl Dispatch {
    /// `None` if the entry has no code.
    pub(super) fn new(
        entry: &Entry,
        geometry: &Geometry,
        local_bytes: u64,
    ) -> Result<Option<Dispatch>> {
        let code = &entry.code;
        let (Some(function), Some(width)) = (code.function, code.report.width) else {
            return Ok(None);
        };
        let state_bytes = code
            .state
            .bytes(geometry.group_size().div_ceil(width.into()));
        if state_bytes > limits::PRIVATE_BYTES {
            let limit = limits::PRIVATE_BYTES;
            return Err(Error::OutOfResources(format!(
                "the work-items that run at once need {state_bytes} bytes of private memory, \
                 and the limit is {limit}"
            )));
        }
        let state_offset = MARGIN + local_bytes + MARGIN;
        Ok(Some(Dispatch {
            entry: NonNull::from(entry),
            function,
            width: width.into(),
            local_bytes,
            state_offset,
            scratch_bytes: state_offset + code.state.align + state_bytes + MARGIN,
        }))
    }

    pub(super) fn runs(&self, entry: &Entry) -> bool {
        self.entry == NonNull::from(entry)
    }

    /// The extents of the grid of units, fastest first. A unit is a group, or a tile of them.
    pub(super) fn grid(&self, loops: Loops, geometry: &Geometry) -> [u64; 3] {
        match loops {
            Loops::Groups(_) => geometry.groups,
            Loops::Flat { order, .. } => {
                let columns = geometry.global[order[0]].div_ceil(self.tile(order, geometry)[0]);
                [
                    columns,
                    geometry.groups[order[1]],
                    geometry.groups[order[2]],
                ]
            }
        }
    }

    /// The items of a flat unit along each loop. It is whole groups, as those stay on one thread.
    fn tile(&self, order: [usize; 3], geometry: &Geometry) -> [u64; 3] {
        let [along, rows, planes] = order.map(|dim| geometry.local[dim]);
        [tile_length(along, self.width), rows, planes]
    }

    /// # Safety
    /// As for [`Launch::run`](crate::Launch::run).
    pub unsafe fn run(
        &self,
        geometry: &Geometry,
        args: *const u8,
        scratch: *mut u8,
        units: Range<u64>,
    ) {
        // SAFETY: the caller keeps the kernel alive, and that never drops or moves its entries.
        let entry = unsafe { self.entry.as_ref() };
        let timing = entry.timing_weight().map(|weight| (weight, Instant::now()));
        let local = scratch.wrapping_add(MARGIN as usize);
        let state = scratch.wrapping_add(self.state_offset as usize);
        let state = state.wrapping_add(state.align_offset(entry.code.state.align as usize));
        let mut frame = self.frame(geometry);
        self.for_each_piece(entry.key.loops, geometry, units, &mut frame, |frame| {
            // SAFETY: the frame describes a piece of the launch that the code was chosen for, and
            // the scratch memory is as large as `new` asked.
            unsafe { (self.function)(args, frame, local, state) }
        });
        if let Some((weight, start)) = timing {
            entry.nanoseconds.fetch_add(
                weight * start.elapsed().as_nanos() as u64,
                Ordering::Relaxed,
            );
        }
    }

    fn frame(&self, geometry: &Geometry) -> Frame {
        let mut frame = Frame::default();
        frame.set(Field::WorkDim, geometry.dims.into());
        frame.set(Field::ItemEnd, geometry.group_size());
        frame.set(Field::LocalBytes, self.local_bytes);
        frame.set(Field::ScratchBytes, self.scratch_bytes - 2 * MARGIN);
        for dim in 0..3 {
            frame.set(Field::LocalSize(dim), geometry.local[dim]);
            frame.set(Field::NumGroups(dim), geometry.groups[dim]);
            frame.set(Field::GlobalSize(dim), geometry.global[dim]);
            frame.set(Field::GlobalOffset(dim), geometry.offset[dim]);
        }
        frame
    }

    fn for_each_piece(
        &self,
        loops: Loops,
        geometry: &Geometry,
        mut units: Range<u64>,
        frame: &mut Frame,
        run: impl Fn(&Frame),
    ) {
        let [columns, rows, _] = self.grid(loops, geometry);
        while !units.is_empty() {
            let (left, line) = (units.end - units.start, units.start / columns);
            let (x, y, z) = (units.start % columns, line % rows, line / rows);
            let (across, mut down) = (left.min(columns - x), 1);
            match loops {
                Loops::Groups(_) => {
                    frame.set(Field::OuterFirst, x);
                    frame.set(Field::OuterEnd, x + across);
                    frame.set(Field::Fixed(1), y);
                    frame.set(Field::Fixed(2), z);
                    run(frame);
                }
                Loops::Flat { order, .. } => {
                    if across == columns {
                        down = (left / columns).min(rows - y);
                    }
                    let [length, height, depth] = self.tile(order, geometry);
                    frame.set(Field::ItemFirst, x * length);
                    frame.set(
                        Field::ItemEnd,
                        geometry.global[order[0]].min((x + across) * length),
                    );
                    frame.set(Field::OuterFirst, y * height);
                    frame.set(Field::OuterEnd, (y + down) * height);
                    for plane in z * depth..(z + 1) * depth {
                        frame.set(Field::Fixed(order[2]), plane);
                        run(frame);
                    }
                }
            }
            units.start += across * down;
        }
    }
}
