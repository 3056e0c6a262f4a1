//! Stores, in the same forms as loads. Where lanes collide, the last one wins.

use super::site::{Pattern, Site};
use super::windows::Windows;
use super::{contiguity, shuffles};
use crate::Tactics;
use crate::emit::branches::Emit;
use crate::emit::lanewise;
use crate::emit::values::Values;
use crate::emit::writer::{NON_TEMPORAL, Reg, Writer, long};
use crate::ir::{Cast, Type, Value};

pub fn store(v: &mut Values, site: &Site) {
    let fields = &v.function[site.value].args[1..];
    if v.shapes[site.address].is_uniform() {
        let start = v.first(site.address);
        let last: Vec<_> = fields.iter().map(|&field| last_active(v, field)).collect();
        return scalars(&mut v.out, site, &start, &last);
    }
    if site.is_redirected(v) {
        return one_by_one(v, site);
    }
    let windows = Windows::of(v, site);
    let is_regular =
        site.is_contiguous() || site.pattern == Pattern::Dense(site.count) || windows.is_some();
    v.counts.scatters += u32::from(!is_regular);
    let is_straight = v.plan.uses(Tactics::STRAIGHT_GATHERS) && site.pattern != Pattern::Same;
    if !site.is_simple() || !(is_regular || is_straight) {
        return one_by_one(v, site);
    }
    let vectors: Vec<_> = fields.iter().map(|&field| v.vector(field)).collect();
    let is_one_register = v.width * site.ty.bits() <= v.plan.machine.vector_bits;
    let masks = site.can_be_masked(v) && (v.plan.machine.masks_stores_quickly || is_one_register);
    let copes = match &windows {
        Some(windows) => windows.copes,
        None => site.is_contiguous() && (site.may_overreach(v) || masks),
    };
    let all_at_once = |v: &mut Values| match &windows {
        Some(windows) => windows.store(v, &vectors, |v, part, at| whole(v, site, part, at)),
        None if site.is_contiguous() => contiguous(v, site, vectors[0].clone(), copes),
        None if is_regular => dense(v, site, &vectors),
        None => rows(v, site, &vectors),
    };
    let anywhere =
        |v: &mut Values| match site.has_instruction(v) && !site.hardly_falls_back(v, !copes) {
            true => scatter(v, site, &vectors[0]),
            false => one_by_one(v, site),
        };
    let by_shape = |v: &mut Values| {
        let test = site.fast_test(v, !copes);
        v.choose(test, all_at_once, anywhere)
    };
    let Some((test, start)) = contiguity::test(v, site) else {
        return by_shape(v);
    };
    let whole = |v: &mut Values| v.out.store(&vectors[0], &start);
    v.diamond(Writer::branch, &test, whole, by_shape);
}

fn one_by_one(v: &mut Values, site: &Site) {
    lanewise::in_loop(v, &v.function[site.value].args, &[], |v, lane| {
        scalars(&mut v.out, site, &lane[0], &lane[1..]);
        Vec::new()
    });
}

fn scatter(v: &mut Values, site: &Site, vector: &Reg) {
    let (addresses, lanes) = (site.addresses(v), v.out.active_lanes());
    v.out
        .effect("masked.scatter", &[vector, &addresses, &lanes]);
}

fn last_active(v: &mut Values, value: Value) -> Reg {
    if v.shapes[value].is_uniform() {
        return v.first(value);
    }
    let (vector, lane) = (v.plain_vector(value), v.out.last_active_lane());
    v.out.extract(&vector, &lane)
}

fn scalars(out: &mut Writer, site: &Site, start: &Reg, scalars: &[Reg]) {
    let (before, after) = site.words();
    for (index, scalar) in (0..).zip(scalars) {
        let address = out.offset_by(start, index * i64::from(site.ty.bytes()));
        out.line(format_args!("store{before} {scalar}, {address}{after}"));
    }
}

fn contiguous(v: &mut Values, site: &Site, vector: Reg, is_masked: bool) {
    let (start, vector) = (site.start(v), site.oriented(&mut v.out, vector));
    let whole = |v: &mut Values| whole(v, site, &vector, &start);
    if v.out.is_full() || !is_masked {
        return whole(v);
    }
    let lanes = v.out.active_lanes();
    let lanes = site.oriented(&mut v.out, lanes);
    if site.may_overreach(v) {
        let old = v.out.load(vector.ty, &start);
        let merged = v.out.select(&lanes, &vector, &old);
        return v.out.store(&merged, &start);
    }
    // A plain store is quicker, and can stream.
    let all = v.out.all_active();
    let masked = |v: &mut Values| v.out.effect("masked.store", &[&vector, &start, &lanes]);
    v.choose(all, whole, masked);
}

/// Bypasses the cache if the plan allows that, and whole lines are written.
fn whole(v: &mut Values, site: &Site, vector: &Reg, start: &Reg) {
    let plain = |v: &mut Values| v.out.store(vector, start);
    let fills_lines = vector.ty.bytes().is_multiple_of(64);
    if !fills_lines || v.place.is_in_loop || !v.plan.streamed.contains(&site.value) {
        return plain(v);
    }
    v.counts.streaming_stores += 1;
    let bits = v.out.cast(Cast::PtrToInt, start, Type::I64);
    let misalignment = v.out.with_int("and", &bits, 63);
    let is_aligned = v.out.compare_int("eq", &misalignment, 0);
    let streaming = format_args!("store {vector}, {start}, align 64, !nontemporal {NON_TEMPORAL}");
    v.choose(Some(is_aligned), |v| v.out.line(streaming), plain);
}

/// Stores fields that fill one range with no gap.
fn dense(v: &mut Values, site: &Site, fields: &[Reg]) {
    let fills_block = site.ty.bytes() * site.count == 16;
    let (start, all) = if fills_block && shuffles::transposes(site.ty, site.count, v.width) {
        let rows = shuffles::fields_to_rows(&mut v.out, fields);
        (v.first(site.address), v.out.concatenate(&rows))
    } else {
        (
            v.first(site.address),
            shuffles::interleave(&mut v.out, fields),
        )
    };
    whole(v, site, &all, &start);
}

/// Stores the fields of one lane after another, in straight code.
fn rows(v: &mut Values, site: &Site, fields: &[Reg]) {
    let transposes = shuffles::transposes(site.ty, site.count, v.width);
    let rows = transposes.then(|| shuffles::fields_to_rows(&mut v.out, fields));
    let store_row = |v: &mut Values, lane: usize, start: &[Reg]| {
        let extract = |field| v.out.extract(field, &long(lane as i64));
        let row = match &rows {
            Some(rows) => vec![rows[lane].clone()],
            None => fields.iter().map(extract).collect(),
        };
        scalars(&mut v.out, site, &start[0], &row);
    };
    let Some(tile) = site.tile(v) else {
        lanewise::forget_loads_under(v, site.address);
        lanewise::straight(v, &[site.address], Values::plain_vector, store_row);
        return;
    };
    for (lane, start) in site.places(v, &tile).into_iter().enumerate() {
        store_row(v, lane, &[start]);
    }
}
