//! The tests of what kind of number a float is. Each gives a boolean for each lane.

use ursa_ir::{Value, Writer};

#[derive(Clone, Copy)]
pub enum Class {
    Nan,
    Infinite,
    Finite,
    Normal,
    /// The sign bit is set.
    Negative,
}

pub fn is_in_class(f: &Writer, x: Value, class: Class) -> Value<'static> {
    let magnitude_is = |predicate, limit| f.compare(predicate, f.llvm("fabs", &[x]), limit);
    let infinity = f.float(x.ty, f64::INFINITY);
    match class {
        Class::Nan => f.compare("uno", x, x),
        Class::Infinite => magnitude_is("oeq", infinity),
        Class::Finite => magnitude_is("olt", infinity),
        Class::Normal => {
            let large_enough = magnitude_is("oge", f.least_normal(x.ty));
            f.binary("and", large_enough, magnitude_is("olt", infinity))
        }
        Class::Negative => f.compare_with("slt", f.as_int(x), 0),
    }
}
