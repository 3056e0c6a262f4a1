//! Works out lane 0's values in later iterations of a loop. These are guesses, fit only for prefetching,
//! so the kernel's own instructions share no register with them.

use crate::analysis::cfg::Node;
use crate::analysis::induction::Induction;
use crate::emit::branches::Emit;
use crate::emit::values::Values;
use crate::emit::writer::Reg;
use crate::ir::{Cast, Op, Type, Value};

pub struct Future<'a> {
    pub induction: &'a Induction<'a>,
    pub header: Node,
}

/// What the loop's counters count from.
#[derive(Clone, Copy)]
enum Origin {
    Now,
    /// The result is then the same in every iteration, so LLVM hoists it.
    Zero,
}

impl Future<'_> {
    /// The bytes by which an address that has a step moves in so many iterations.
    pub fn distance(&self, v: &mut Values, address: Value, iterations: i64) -> Reg {
        let [from, to] = [0, iterations].map(|count| {
            let address = v.scoped(|v| self.after(v, address, Origin::Zero, count));
            v.out.cast(Cast::PtrToInt, &address, Type::I64)
        });
        v.out.binary("sub", &to, &from)
    }

    /// Whether the loop will run so many more iterations, if it has a bound.
    pub fn is_reached(&self, v: &mut Values, iterations: i64) -> Option<Reg> {
        let (test, goes_on) = self.induction.bound(self.header)?;
        let is_linear = |&side: &Value| v.shapes[side].linear().is_some();
        v.function[test].args.iter().all(is_linear).then(|| {
            let answer = v.scoped(|v| self.after(v, test, Origin::Now, iterations - 1));
            // A counter that only a region before this one uses holds anything.
            let answer = v.out.freeze(&answer);
            v.out.with_int("xor", &answer, (!goes_on).into())
        })
    }

    fn after(&self, v: &mut Values, value: Value, origin: Origin, iterations: i64) -> Reg {
        let inst = &v.function[value];
        if self.induction.is_fixed(value, self.header) {
            return v.first(value);
        }
        let Op::Phi(_) = inst.op else {
            return v.compute_from(inst, |v, arg| self.after(v, arg, origin, iterations));
        };
        let increment = self.induction.increment(value, self.header);
        let (now, increment) = (v.first(value), v.first(increment.expect("it has a step")));
        let start = match origin {
            Origin::Now => now,
            Origin::Zero => now.ty.zero(),
        };
        let sum = v.out.with_int("mul", &increment, iterations);
        match inst.ty {
            Type::Ptr => v.out.offset(&start, &sum),
            _ => v.out.binary("add", &start, &sum),
        }
    }
}
