//! Turns the address of a gather or scatter into a tile, if its lanes lie at constant distances from
//! a few addresses. Those are computed as scalars, and the emitter moves whole pieces of each row.
//!
//! A narrow index keeps its distances when it is extended only if it does not wrap within a row.
//! Unless that is known, the tile gets a scalar test of it, and the old address to fall back on.
//! Where it is known, an address that was linear under a guard also sheds the guard.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::address::{Sum, Term};
use crate::analysis::cfg::Cfg;
use crate::analysis::offsets::{Lanes, Offsets, classes, unsigned};
use crate::analysis::shape::Shapes;
use crate::ir::{
    Binary, Builder, Cast, Function, NoWrap, Op, Predicate, Rewrite, Source, Tile, Type, Value,
};

/// With fewer lanes in a row, on average, its address costs more than it saves.
const SHORTEST_ROW: usize = 4;
/// Lanes that are further apart are no tile. So no sum of distances overflows.
const FARTHEST: i64 = 1 << 24;
/// How far back a row's address is computed again, rather than taken out of a vector.
const DEEPEST: u32 = 16;

pub fn find(function: &mut Function, cfg: &Cfg, shapes: &Shapes) {
    let is_gather = |function: &Function, value: Value| {
        let is_plain = match function[value].op {
            Op::Load(access) | Op::LoadFields(access, ..) | Op::Store(access) => access.is_plain(),
            _ => false,
        };
        is_plain
            && function.accessed_type(value).is_regular()
            && shapes[function[value].args[0]].exact().is_none()
    };
    // A test of bounds has to see the very address that the access will use.
    let is_checked = (function.placed()).any(|value| matches!(function[value].op, Op::Inside(_)));
    if is_checked || !function.placed().any(|value| is_gather(function, value)) {
        return;
    }
    let mut tiler = Tiler {
        offsets: Offsets::of(function, cfg, shapes),
        shapes,
        scalars: FxHashMap::default(),
    };
    function.rewrite(|builder, access| {
        if is_gather(builder.function, access)
            && let Some(tiled) = tiler.tiled(builder, builder.function[access].args[0])
        {
            builder.function.values[access].args[0] = tiled;
        }
        Rewrite::Keep
    });
}

struct Tiler<'a> {
    offsets: Offsets,
    shapes: &'a Shapes,
    /// By block, value and lane.
    scalars: FxHashMap<(usize, Value, usize), Value>,
}

/// A term of an address.
struct Part {
    term: Term,
    lanes: Lanes,
    /// Of each lane from the first of its row.
    distances: Vec<i64>,
}

impl Part {
    fn new(function: &Function, term: Term, lanes: Lanes, leaders: &[usize]) -> Option<Part> {
        let (ty, offset) = (function[term.value].ty, |lane: usize| lanes.places[lane].1);
        let distance = |(lane, &leader)| {
            let (own, first) = (offset(lane), offset(leader));
            let distance = match term.extend {
                Some(Cast::ZExt) if lanes.is_constant() => unsigned(own, ty) - unsigned(first, ty),
                _ if lanes.is_constant() => own.wrapping_sub(first),
                _ => ty.wrap(own.wrapping_sub(first)),
            };
            let bytes = distance.checked_mul(term.scale)?;
            (-FARTHEST..FARTHEST).contains(&bytes).then_some(distance)
        };
        let distances = leaders.iter().enumerate().map(distance);
        Some(Part {
            distances: distances.collect::<Option<_>>()?,
            term,
            lanes,
        })
    }

    fn may_wrap(&self) -> bool {
        self.term.extend.is_some()
            && self.distances.iter().any(|&distance| distance != 0)
            && !(self.lanes.is_constant() || self.lanes.is_aligned())
    }
}

impl Tiler<'_> {
    fn tiled(&mut self, builder: &mut Builder, address: Value) -> Option<Value> {
        let function = &*builder.function;
        let sum = Sum::of(function, address, &|_| true);
        let root = Term {
            value: sum.root,
            extend: None,
            scale: 1,
        };
        let terms = || [root].into_iter().chain(sum.terms.iter().copied());
        let lanes = terms().map(|term| self.offsets.get(function, self.shapes, term.value));
        let lanes: Vec<_> = lanes.collect::<Option<_>>()?;
        let width = lanes[0].places.len();
        let key = |lane: usize| Vec::from_iter(lanes.iter().map(|term| term.places[lane].0));
        let leaders = classes((0..width).map(key));
        let rows = Vec::from_iter((0..width).filter(|&lane| leaders[lane] == lane));
        let stride = self.shapes[address].stride();
        if rows.len() * SHORTEST_ROW > width || (stride.is_some() && rows.len() > 1) {
            return None;
        }
        let part = |(term, lanes)| Part::new(function, term, lanes, &leaders);
        let parts: Vec<_> = terms().zip(lanes).map(part).collect::<Option<_>>()?;
        let place = |lane: usize| {
            let bytes = parts.iter().map(|it| it.distances[lane] * it.term.scale);
            (
                rows.partition_point(|&row| row < leaders[lane]),
                bytes.sum(),
            )
        };
        let tile = Tile {
            places: (0..width).map(place).collect(),
            rows: rows.len(),
        };

        let wrapping = || parts.iter().filter(|part| part.may_wrap());
        if wrapping().any(|part| function[part.term.value].ty.bits() < 32) {
            return None;
        }
        // Local memory is so small that the low 32 bits of an offset tell the rest.
        let is_small =
            matches!(function[sum.root].op, Op::Source(Source::Local)) && wrapping().count() > 0;
        // A guarded address is replaced only by one that needs no guard.
        let is_exact = is_small || wrapping().count() == 0;
        let is_line =
            |stride| is_exact && tile.places == Tile::strided(stride, width as u32).places;
        if !stride.is_none_or(is_line) {
            return None;
        }
        let (mut args, mut tests) = (Vec::new(), Vec::new());
        for &leader in &rows {
            let mut bytes = builder.function.int(Type::I64, 0);
            for Part { term, .. } in &parts[1..] {
                let scalar = self.in_lane(builder, term.value, leader, DEEPEST);
                let wide = builder.cast(term.extend.unwrap_or(Cast::SExt), scalar, Type::I64);
                let scaled = builder.with_constant(Binary::Mul, wide, term.scale);
                bytes = builder.binary(Binary::Add, bytes, scaled);
            }
            bytes = builder.with_constant(Binary::Add, bytes, sum.constant);
            if is_small {
                let low = builder.cast(Cast::Trunc, bytes, Type::I32);
                bytes = builder.cast(Cast::SExt, low, Type::I64);
            }
            let root = self.in_lane(builder, sum.root, leader, DEEPEST);
            args.push(builder.offset(root, bytes));
            for part in wrapping().filter(|_| !is_small) {
                let row = (0..width).filter(|&lane| leaders[lane] == leader);
                let ends = row.map(|lane| part.distances[lane]);
                let ends = ends.fold([0, 0], |[low, high], it| [it.min(low), it.max(high)]);
                let first = self.in_lane(builder, part.term.value, leader, DEEPEST);
                tests.extend(no_wrap(builder, first, ends, part.term.extend));
            }
        }
        if let Some(stride) = stride {
            let lane = builder.function.source(Source::Lane, Type::I64);
            return Some(builder.element(args[0], lane, stride));
        }
        let holds = (tests.into_iter()).reduce(|a, b| builder.binary(Binary::And, a, b));
        args.extend(holds.into_iter().flat_map(|holds| [holds, address]));
        Some(builder.push(Op::Tiled(Rc::new(tile)), Type::Ptr, &args))
    }

    /// What one lane of `value` holds, as a uniform value.
    fn in_lane(&mut self, builder: &mut Builder, value: Value, lane: usize, depth: u32) -> Value {
        let (inst, shape) = (builder.function[value].clone(), self.shapes[value]);
        let key = (builder.block.index(), value, lane);
        if shape.is_uniform() {
            return value;
        }
        if let Some(&scalar) = self.scalars.get(&key) {
            return scalar;
        }
        let lanes = self.offsets.get(builder.function, self.shapes, value);
        let is_computed = inst.op.is_pure() && !inst.op.is_slow() && shape.exact().is_none();
        let scalar = match lanes.filter(|it| it.is_constant() && inst.ty != Type::Ptr) {
            Some(lanes) => builder.function.int(inst.ty, lanes.places[lane].1),
            None if is_computed && depth > 0 => {
                let operand = |&arg: &Value| self.in_lane(builder, arg, lane, depth - 1);
                let operands: Vec<_> = inst.args.iter().map(operand).collect();
                // The lane may be inactive, and so keep no promise.
                let op = match inst.op {
                    Op::Binary(binary, _) => Op::Binary(binary, NoWrap::default()),
                    op => op,
                };
                builder.push(op, inst.ty, &operands)
            }
            None => builder.push(Op::Pick(lane as u32), inst.ty, &[value]),
        };
        *self.scalars.entry(key).or_insert(scalar)
    }
}

/// The tests that adding either of two distances to `first` does not wrap.
fn no_wrap(
    builder: &mut Builder,
    first: Value,
    [low, high]: [i64; 2],
    extend: Option<Cast>,
) -> Vec<Value> {
    let ty = builder.ty(first);
    let (lowest, at_least, at_most) = match extend {
        Some(Cast::ZExt) => (0, Predicate::Uge, Predicate::Ule),
        _ => (-1 << (ty.bits() - 1), Predicate::Sge, Predicate::Sle),
    };
    let bounds = [(low, at_least, lowest), (high, at_most, lowest - 1)];
    let test = |(distance, predicate, end): (i64, _, i64)| {
        let bound = builder.function.int(ty, end - distance);
        builder.compare(predicate, first, bound)
    };
    let needed = bounds.into_iter().filter(|bound| bound.0 != 0);
    needed.map(test).collect()
}
