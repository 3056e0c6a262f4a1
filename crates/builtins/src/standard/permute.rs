//! The instructions that pick bits or lanes from their operands.

use ursa_ir::Writer;

use crate::Value;

pub(super) fn emit(f: &Writer, name: &str, operands: &[Value]) -> Option<Value> {
    match (name, operands) {
        ("bitselect", &[a, b, mask]) => {
            let [x, y, mask] = [a, b, mask].map(|value| f.as_int(value));
            let changed = f.binary("and", f.binary("xor", x, y), mask);
            Some(f.bitcast(f.binary("xor", x, changed), a.ty))
        }
        // A vector is tested by each lane's top bit, and a scalar as a whole.
        ("select", &[a, b, test]) => {
            let predicate = if test.ty.lanes > 1 { "slt" } else { "ne" };
            Some(f.select(f.compare_with(predicate, test, 0), b, a))
        }
        ("shuffle", &[x, mask]) => shuffle(f, &f.lanes(x), mask),
        ("shuffle2", &[x, y, mask]) if x.ty == y.ty => {
            shuffle(f, &[f.lanes(x), f.lanes(y)].concat(), mask)
        }
        _ => None,
    }
}

fn shuffle(f: &Writer, choices: &[Value], mask: Value) -> Option<Value> {
    let fits = choices.len().is_power_of_two();
    fits.then(|| f.map(mask, |index| choose(f, choices, index)))
}

/// A tree of selects, which needs no memory and folds away under a constant index.
fn choose(f: &Writer, choices: &[Value], index: Value) -> Value {
    if let [only] = choices {
        return *only;
    }
    let (low, high) = choices.split_at(choices.len() / 2);
    let in_high = f.compare_with("ne", f.binary_with("and", index, low.len() as u32), 0);
    f.select(in_high, choose(f, high, index), choose(f, low, index))
}
