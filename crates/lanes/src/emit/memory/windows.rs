//! Accesses whose lanes lie close together but not in order, as whole registers and shuffles.
//!
//! A load may read the elements between those of its lanes. A store leaves them as they are.

use std::rc::Rc;

use super::site::{Site, masked_load};
use crate::MARGIN;
use crate::emit::values::Values;
use crate::emit::writer::{Reg, Ty, Writer};
use crate::ir::{Cast, Op, Tile, Type, Window};

pub struct Windows<'a> {
    site: &'a Site,
    tile: Rc<Tile>,
    windows: Vec<Window>,
    /// Whether inactive lanes may take part, since they cannot leave the scratch memory's margins.
    may_overreach: bool,
    /// Whether it works under any mask, or only when all lanes are active.
    pub copes: bool,
}

/// How one window is moved.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Whole,
    Masked,
    /// Stored with what was there before.
    Blended,
}

/// A lane, and one of its fields.
type Cell = (u32, usize);

impl<'a> Windows<'a> {
    /// If the access suits them, and the machine can move them.
    pub fn of(v: &Values, site: &'a Site) -> Option<Self> {
        let (tile, register) = (site.tile(v)?, v.plan.machine.vector_bits / 8);
        if !site.is_simple() || site.ty.bytes() > 8 {
            return None;
        }
        let windows = tile.windows(site.ty.bytes(), site.count, register)?;
        let reach = windows[windows.len() - 1].start - windows[0].start + i64::from(register);
        let mut this = Windows {
            may_overreach: site.is_scratch && tile.rows == 1 && reach <= MARGIN as i64,
            site,
            tile,
            windows,
            copes: false,
        };
        let works = |is_full| (this.windows.iter()).all(|it| this.way(v, it, is_full).is_some());
        let (works_at_all, copes) = (works(true), works(false));
        this.copes = copes;
        works_at_all.then_some(this)
    }

    /// Each cell that lies in the window, with its position there.
    fn cells(&self, window: &Window) -> Vec<(Cell, u32)> {
        let (size, mut cells) = (self.site.ty.bytes(), Vec::new());
        for (lane, &(row, offset)) in (0..).zip(&self.tile.places) {
            for field in 0..self.site.count {
                let position = window.position((row, offset + i64::from(field * size)), size);
                cells.extend(position.map(|at| ((lane, field as usize), at)));
            }
        }
        cells
    }

    /// For each element of the window, the last cell that lies there.
    fn owners(&self, window: &Window) -> Vec<Option<Cell>> {
        let mut owners = vec![None; window.length as usize];
        for (cell, position) in self.cells(window) {
            owners[position as usize] = Some(cell);
        }
        owners
    }

    fn way(&self, v: &Values, window: &Window, is_full: bool) -> Option<Way> {
        let (site, machine) = (self.site, &v.plan.machine);
        let stores = matches!(v.function[site.value].op, Op::Store(_));
        let owned = self.owners(window).iter().flatten().count();
        // The mask of an element that lanes share is not that of any one of them.
        let has_mask = is_full || owned == self.cells(window).len();
        let is_mapped = (is_full || self.may_overreach) && (site.is_scratch || !window.overhangs);
        match stores {
            false if is_mapped => Some(Way::Whole),
            true if is_full && owned == window.length as usize => Some(Way::Whole),
            _ if !has_mask => None,
            true if site.is_scratch && is_mapped && !machine.has_mask_registers => {
                Some(Way::Blended)
            }
            true if !machine.masks_stores_quickly => None,
            _ => site.can_be_masked(v).then_some(Way::Masked),
        }
    }

    /// Each window with its address and its way. Unless it copes, all lanes must be active.
    fn placed(&self, v: &mut Values) -> Vec<(Window, Reg, Way)> {
        let (starts, is_full) = (self.site.rows(v), self.is_full(v));
        let place = |window: &Window| {
            let way = self.way(v, window, is_full).expect("it was planned");
            (
                *window,
                v.out.offset_by(&starts[window.row], window.start),
                way,
            )
        };
        self.windows.iter().map(place).collect()
    }

    fn is_full(&self, v: &Values) -> bool {
        v.out.is_full() || !self.copes
    }

    /// Which elements belong to active lanes.
    fn mask(&self, v: &mut Values, window: &Window) -> Reg {
        let active = match self.is_full(v) {
            true => v.out.mask_type.int(-1),
            false => v.out.active_mask(),
        };
        // LLVM would move single bits one at a time.
        let active = v
            .out
            .resize(Cast::SExt, &active, Type::Int(self.site.ty.bits()));
        let (owners, width) = (self.owners(window).into_iter(), v.width);
        let picks = owners.map(|owner| owner.map_or(width, |(lane, _)| lane));
        let mask = v.out.shuffle(&active, &active.ty.zero(), picks);
        v.out.narrow_mask(&mask)
    }

    /// Gives a register for each field.
    pub fn load(&self, v: &mut Values) -> Vec<Reg> {
        let (element, width) = (self.site.ty, v.width);
        let mut fields = vec![Ty::vector(element, width).named("poison"); self.site.count as usize];
        for (window, start, way) in self.placed(v) {
            let ty = Ty::vector(element, window.length);
            let loaded = match way {
                Way::Masked => {
                    let mask = self.mask(v, &window);
                    masked_load(v, ty, &start, &mask)
                }
                _ => v.out.load(ty, &start),
            };
            let mut picks = vec![vec![None; width as usize]; fields.len()];
            for ((lane, field), position) in self.cells(&window) {
                picks[field][lane as usize] = Some(position);
            }
            for (field, picks) in fields.iter_mut().zip(picks) {
                *field = merged(&mut v.out, field, &loaded, &picks);
            }
        }
        fields
    }

    /// `whole` stores a window that has no gap.
    pub fn store(&self, v: &mut Values, fields: &[Reg], whole: impl Fn(&mut Values, &Reg, &Reg)) {
        for (window, start, way) in self.placed(v) {
            let (owners, ty) = (
                self.owners(&window),
                Ty::vector(self.site.ty, window.length),
            );
            let mut vector = ty.named("poison");
            for (index, field) in fields.iter().enumerate() {
                let lane = |owner: &Option<Cell>| Some(owner.filter(|cell| cell.1 == index)?.0);
                let picks: Vec<_> = owners.iter().map(lane).collect();
                vector = merged(&mut v.out, &vector, field, &picks);
            }
            if way == Way::Whole {
                whole(v, &vector, &start);
                continue;
            }
            let (mask, out) = (self.mask(v, &window), &mut v.out);
            if way == Way::Masked {
                out.effect("masked.store", &[&vector, &start, &mask]);
            } else {
                let old = out.load(ty, &start);
                let new = out.select(&mask, &vector, &old);
                out.store(&new, &start);
            }
        }
    }
}

/// `into`, but for the elements that `picks` takes from `source`.
fn merged(out: &mut Writer, into: &Reg, source: &Reg, picks: &[Option<u32>]) -> Reg {
    let (unused, length) = (source.ty.count(), into.ty.count());
    let moved = out.permute(source, picks.iter().map(|pick| pick.unwrap_or(unused)));
    let choice = |(at, pick): (u32, &Option<u32>)| pick.map_or(at, |_| length + at);
    out.shuffle(into, &moved, (0..).zip(picks).map(choice))
}
