//! Loads: the quickest form that the address's shape allows, under a test if it needs one, and a
//! gather or a loop over the active lanes for the chunks that fail the test.

use super::prefetch::{self, Prefetcher};
use super::site::{Pattern, Site, masked_load};
use super::windows::Windows;
use super::{contiguity, shuffles};
use crate::Tactics;
use crate::emit::branches::Emit;
use crate::emit::masks::Lanes;
use crate::emit::values::{Values, guards};
use crate::emit::writer::{Reg, Ty, Writer};
use crate::emit::{lanewise, x86};
use crate::ir::{Op, Tile};
use crate::passes::ROW_BYTES;

/// Gives a register for each field.
pub fn load(v: &mut Values, site: &Site, prefetcher: &mut Prefetcher) -> Vec<Reg> {
    let (address, pattern) = (site.address, site.pattern);
    if v.shapes[site.value].is_uniform() {
        let start = v.first(address);
        prefetcher.follow_list(v, site, &start);
        return scalars(&mut v.out, site, &start, site.count);
    }
    if site.is_redirected(v) {
        return one_by_one(v, site);
    }
    let (tile, windows) = (site.tile(v), Windows::of(v, site));
    let is_irregular = (tile.is_some() || pattern == Pattern::Scattered) && windows.is_none();
    v.counts.gathers += u32::from(is_irregular);
    if !site.is_simple() {
        return one_by_one(v, site);
    }
    if is_irregular && !v.plan.uses(Tactics::STRAIGHT_GATHERS) {
        return briefly(v, site);
    }
    prefetcher.strides(v, site);
    if let Pattern::Dense(pitch) = pattern {
        prefetch::structs(v, site, pitch);
    }
    let copes = match &windows {
        Some(windows) => windows.copes,
        None => site.may_overreach(v) || (site.is_contiguous() && site.can_be_masked(v)),
    };
    let test = match pattern {
        Pattern::Scattered => {
            let Some((test, start)) = contiguity::test(v, site) else {
                return gather(v, site);
            };
            let whole = |v: &mut Values| vec![v.out.load(Ty::vector(site.ty, v.width), &start)];
            return v.diamond(Writer::branch, &test, whole, |v| gather(v, site));
        }
        Pattern::Same => guards::test(v, address, false),
        _ => site.fast_test(v, !copes),
    };
    if pattern == Pattern::Ascending && test.is_none() && v.out.is_full() {
        let start = v.first(address);
        v.place.loaded_from.insert(site.value, start);
    }
    let all_at_once = |v: &mut Values| {
        match (&windows, &tile) {
            (Some(windows), _) => return windows.load(v),
            (None, Some(tile)) => return by_rows(v, site, tile),
            (None, None) => {}
        }
        let (first, out) = (v.first(address), &mut v.out);
        match pattern {
            Pattern::Same => {
                let scalars = scalars(out, site, &first, site.count);
                scalars.iter().map(|one| out.broadcast(one)).collect()
            }
            Pattern::Dense(pitch) => dense(v, site, &first, pitch),
            _ => vec![contiguous(v, site)],
        }
    };
    v.choose(test, all_at_once, |v| {
        match site.hardly_falls_back(v, !copes) {
            true => one_by_one(v, site),
            false => briefly(v, site),
        }
    })
}

/// The shortest code that loads from any addresses. Even a slow instruction beats a loop.
fn briefly(v: &mut Values, site: &Site) -> Vec<Reg> {
    let machine = &v.plan.machine;
    // With AVX2, a vector of addresses that nothing else needs takes too many registers.
    let has_index =
        matches!(v.function[site.address].op, Op::Indexed(_)) || site.pattern == Pattern::Scattered;
    match site.fits_instruction() && v.width >= x86::FEWEST_GATHERED {
        true if machine.gathers_quickly => vec![by_instruction(v, site)],
        true if machine.has_avx2 && has_index => {
            let (places, lanes) = (site.indices(v), v.out.active_mask());
            vec![x86::gather(&mut v.out, site.ty, places, &lanes)]
        }
        _ => one_by_one(v, site),
    }
}

fn by_instruction(v: &mut Values, site: &Site) -> Reg {
    let (addresses, ty) = (site.addresses(v), Ty::vector(site.ty, v.width));
    let (lanes, out) = (v.out.active_lanes(), &mut v.out);
    out.intrinsic(ty, "masked.gather", &[&addresses, &lanes, &ty.zero()])
}

fn one_by_one(v: &mut Values, site: &Site) -> Vec<Reg> {
    let results = vec![site.ty; site.count as usize];
    lanewise::in_loop(v, &[site.address], &results, |v, lane| {
        scalars(&mut v.out, site, &lane[0], site.count)
    })
}

fn scalars(out: &mut Writer, site: &Site, start: &Reg, count: u32) -> Vec<Reg> {
    let (ty, (before, after)) = (site.ty, site.words());
    let field = |index: u32| {
        let address = out.offset_by(start, (index * ty.bytes()).into());
        out.op(ty, format_args!("load{before} {ty}, {address}{after}"))
    };
    (0..count).map(field).collect()
}

fn contiguous(v: &mut Values, site: &Site) -> Reg {
    let (start, ty) = (site.start(v), Ty::vector(site.ty, v.width));
    let is_whole = v.out.is_full() || site.may_overreach(v) || !site.can_be_masked(v);
    let loaded = if is_whole {
        v.out.load(ty, &start)
    } else {
        let lanes = v.out.active_lanes();
        let lanes = site.oriented(&mut v.out, lanes);
        masked_load(v, ty, &start, &lanes)
    };
    site.oriented(&mut v.out, loaded)
}

/// Reads no byte past the last lane's last field.
fn dense(v: &mut Values, site: &Site, start: &Reg, pitch: u32) -> Vec<Reg> {
    let (ty, width, unread) = (site.ty, v.width, pitch - site.count);
    if ty.bytes() * pitch == 16 && unread == 0 {
        return by_rows(v, site, &Tile::strided(16, width));
    }
    let out = &mut v.out;
    let (whole, half) = (Ty::vector(ty, width * pitch), width * pitch / 2);
    let [low, high] = match unread {
        0 => [out.load(whole, start), whole.named("poison")],
        _ => [0, half - unread]
            .map(|skipped| out.load_at(Ty::vector(ty, half), start, (skipped * ty.bytes()).into())),
    };
    let position = |element: u32| element + if element < half { 0 } else { unread };
    let field = |index: u32| {
        let picks = (0..width).map(|lane| position(lane * pitch + index));
        out.shuffle(&low, &high, picks)
    };
    (0..site.count).map(field).collect()
}

/// One lane's fields, in pieces: short vectors where they are to be transposed, else scalars.
fn row(out: &mut Lanes, site: &Site, address: &Reg) -> Vec<Reg> {
    let per_piece = (ROW_BYTES as u32 / site.ty.bytes()).max(1);
    let pieces = (0..site.count).step_by(per_piece as usize).map(|first| {
        let count = per_piece.min(site.count - first);
        let start = out.offset_by(address, (first * site.ty.bytes()).into());
        match shuffles::transposes(site.ty, count, out.width) {
            true => vec![out.load(Ty::vector(site.ty, count), &start)],
            false => scalars(out, site, &start, count),
        }
    });
    pieces.flatten().collect()
}

fn join_rows(out: &mut Writer, rows: &[Vec<Reg>]) -> Vec<Reg> {
    let fields = |index: usize| {
        let column: Vec<_> = rows.iter().map(|row| row[index].clone()).collect();
        match column[0].ty.lanes {
            Some(_) => shuffles::rows_to_fields(out, &column),
            None => vec![out.build_vector(&column)],
        }
    };
    (0..rows[0].len()).flat_map(fields).collect()
}

/// Loads the fields of one lane after another, in straight code.
fn by_rows(v: &mut Values, site: &Site, tile: &Tile) -> Vec<Reg> {
    let (places, out) = (site.places(v, tile), &mut v.out);
    let rows = Vec::from_iter(places.iter().map(|address| row(out, site, address)));
    join_rows(out, &rows)
}

fn gather(v: &mut Values, site: &Site) -> Vec<Reg> {
    if site.has_instruction(v) {
        return vec![by_instruction(v, site)];
    }
    if !v.out.is_full() && !site.may_share_index(v) {
        return briefly(v, site);
    }
    // The inactive lanes repeat an active one's load, which needs no branch.
    let safe_indices = |v: &mut Values, leaf| {
        let (vector, out) = (v.plain_vector(leaf), &mut v.out);
        if out.is_full() {
            return vector;
        }
        let lane = out.first_active_lane();
        let safe = out.extract(&vector, &lane);
        let safe = out.broadcast(&safe);
        out.where_active(&vector, &safe)
    };
    let one = |v: &mut Values, _, lane: &[Reg]| row(&mut v.out, site, &lane[0]);
    let rows = lanewise::straight(v, &[site.address], safe_indices, one);
    join_rows(&mut v.out, &rows)
}
