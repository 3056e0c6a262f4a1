//! The geometric instructions. Halves are computed as floats.

use ursa_ir::Writer;

use crate::Value;
use crate::standard::convert::widen_half;

pub(super) fn emit(f: &Writer, name: &str, operands: &[Value]) -> Option<Value> {
    let ty = operands[0].ty;
    let wide = |x| widen_half(f, x);
    let difference = |p, q| f.binary("fsub", wide(p), wide(q));
    let value = match (name, operands) {
        ("dot", &[p, q]) => dot(f, wide(p), wide(q)),
        ("cross", &[p, q]) if matches!(ty.lanes, 3 | 4) => cross(f, wide(p), wide(q)),
        ("length", &[p]) => length(f, wide(p)),
        ("distance", &[p, q]) => length(f, difference(p, q)),
        ("normalize", &[p]) => normalize(f, wide(p)),
        ("fast_length", &[p]) => fast_length(f, wide(p)),
        ("fast_distance", &[p, q]) => fast_length(f, difference(p, q)),
        ("fast_normalize", &[p]) => fast_normalize(f, wide(p)),
        _ => return None,
    };
    f.require(operands.iter().all(|operand| operand.ty == ty));
    Some(f.cast(value, ty.with_lanes(value.ty.lanes)))
}

fn dot(f: &Writer, p: Value, q: Value) -> Value {
    let first = f.binary("fmul", f.lane(p, 0), f.lane(q, 0));
    (1..p.ty.lanes).fold(first, |sum, i| {
        f.llvm("fmuladd", &[f.lane(p, i), f.lane(q, i), sum])
    })
}

/// Unfused, so that parallel vectors give exactly zero.
fn cross(f: &Writer, p: Value, q: Value) -> Value {
    let product = |i, j| f.binary("fmul", f.lane(p, i), f.lane(q, j));
    let component = |(i, j)| f.binary("fsub", product(i, j), product(j, i));
    let mut components = [(1, 2), (2, 0), (0, 1)].map(component).to_vec();
    components.resize(p.ty.lanes as usize, f.float(p.ty.element(), 0.0));
    f.vector(&components)
}

fn fast_length(f: &Writer, p: Value) -> Value {
    f.llvm("sqrt", &[dot(f, p, p)])
}

/// Gives `p` itself where its squares underflow, as OpenCL allows.
fn fast_normalize(f: &Writer, p: Value) -> Value {
    times(f, p, inverse_length(f, p))
}

/// One where the squares underflow.
fn inverse_length(f: &Writer, p: Value) -> Value {
    let squares = dot(f, p, p);
    let one = f.float(squares.ty, 1.0);
    let squares = f.select(f.less(squares, f.least_normal(squares.ty)), one, squares);
    f.binary("fdiv", one, f.llvm("sqrt", &[squares]))
}

fn length(f: &Writer, p: Value) -> Value {
    if p.ty.lanes == 1 {
        return f.llvm("fabs", &[p]);
    }
    let largest = largest_magnitude(f, p);
    let scaled = fast_length(f, times(f, p, safe_scale(f, largest, 1)));
    f.binary("fmul", scaled, safe_scale(f, largest, -1))
}

fn normalize(f: &Writer, p: Value) -> Value {
    // With an infinite component, the infinite ones count as one and the others as zero.
    let magnitudes = f.llvm("fabs", &[p]);
    let infinite = f.compare("oeq", magnitudes, f.float(p.ty, f64::INFINITY));
    let unit = f.llvm("copysign", &[f.float(p.ty, 1.0), p]);
    let limit = f.select(infinite, unit, f.binary("fmul", p, f.float(p.ty, 0.0)));
    let any_infinite = f.fold("or", infinite);
    let direction = f.select(any_infinite, limit, p);
    if p.ty.lanes == 1 {
        return f.select(f.compare("ueq", p, f.float(p.ty, 0.0)), p, unit);
    }
    let scale = safe_scale(f, largest_magnitude(f, direction), 1);
    let factor = inverse_length(f, times(f, direction, scale));
    // Scaling down comes last, or a small component would underflow on the way to its result.
    let one = f.float(scale.ty, 1.0);
    let lowers = f.less(scale, one);
    let steps = [
        f.select(lowers, one, scale),
        factor,
        f.select(lowers, scale, one),
    ];
    steps
        .into_iter()
        .fold(direction, |p, step| times(f, p, step))
}

fn largest_magnitude(f: &Writer, p: Value) -> Value {
    let magnitudes = f.lanes(f.llvm("fabs", &[p]));
    let larger = |a, &b| f.select(f.less(a, b), b, a);
    magnitudes[1..].iter().fold(magnitudes[0], larger)
}

/// A power of two that keeps the square of `largest` in range, raised to `power`.
fn safe_scale(f: &Writer, largest: Value, power: i32) -> Value {
    let (limit, shift) = if largest.ty.bits == 64 {
        (450, 600)
    } else {
        (45, 90)
    };
    let two_to = |exponent| f.float(largest.ty, 2.0_f64.powi(exponent));
    let raise = f.select(
        f.less(largest, two_to(-limit)),
        two_to(shift * power),
        two_to(0),
    );
    f.select(
        f.less(two_to(limit), largest),
        two_to(-shift * power),
        raise,
    )
}

fn times(f: &Writer, p: Value, factor: Value) -> Value {
    f.binary("fmul", p, f.splat(factor, p.ty.lanes))
}
