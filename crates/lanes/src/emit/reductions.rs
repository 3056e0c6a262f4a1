//! Reductions and scans of the lanes of a vector.

use super::masks::Lanes;
use super::writer::{Reg, Ty, Writer, long};
use crate::ir::{Combiner, Scan, Type};

pub fn identity(operator: Combiner, ty: Ty) -> Reg {
    use Combiner::*;
    let lowest = 1i64 << (ty.element.bits().min(64) - 1);
    match (operator, ty.element) {
        (Add | Or | Xor | UMax | FAdd, _) => ty.zero(),
        (Mul, _) => ty.int(1),
        (And | UMin, _) => ty.int(-1),
        (SMax, _) => ty.int(lowest),
        (SMin, _) => ty.int(lowest.wrapping_sub(1)),
        (FMul, _) => ty.filled("1.0"),
        (FMin, Type::Half) => ty.filled("0xH7C00"),
        (FMax, Type::Half) => ty.filled("0xHFC00"),
        (FMin, _) => ty.filled("0x7FF0000000000000"),
        (FMax, _) => ty.filled("0xFFF0000000000000"),
    }
}

pub fn apply(out: &mut Writer, operator: Combiner, left: &Reg, right: &Reg) -> Reg {
    use Combiner::*;
    match operator {
        // `minnum` would leave the sign of a zero to the code generator.
        FMin => out.intrinsic(left.ty, "minimumnum", &[left, right]),
        FMax => out.intrinsic(left.ty, "maximumnum", &[left, right]),
        SMin | SMax | UMin | UMax => out.intrinsic(left.ty, &operator.to_string(), &[left, right]),
        _ => out.binary(operator, left, right),
    }
}

pub fn reduce(out: &mut Writer, operator: Combiner, vector: &Reg) -> Reg {
    if vector.ty.count() == 1 {
        return out.extract(vector, &long(0));
    }
    let [low, high] = out.halves(vector);
    let folded = apply(out, operator, &low, &high);
    reduce(out, operator, &folded)
}

/// Moves the lanes up by `distance`, and fills in from the top of `below`.
pub fn shift_up(out: &mut Writer, vector: &Reg, distance: u32, below: &Reg) -> Reg {
    let start = vector.ty.count() - distance;
    out.shuffle(below, vector, start..start + vector.ty.count())
}

pub fn inclusive_scan(out: &mut Writer, operator: Combiner, vector: &Reg) -> Reg {
    (0..vector.ty.count().ilog2()).fold(vector.clone(), |partial, step| {
        let earlier = shift_up(out, &partial, 1 << step, &identity(operator, vector.ty));
        apply(out, operator, &earlier, &partial)
    })
}

pub fn over_active_lanes(out: &mut Lanes, scan: Scan, operator: Combiner, vector: &Reg) -> Reg {
    let identity = identity(operator, vector.ty);
    let vector = out.where_active(vector, &identity);
    match scan {
        Scan::Reduce => reduce(out, operator, &vector),
        Scan::Inclusive => inclusive_scan(out, operator, &vector),
        Scan::Exclusive => {
            let shifted = shift_up(out, &vector, 1, &identity);
            inclusive_scan(out, operator, &shifted)
        }
    }
}
