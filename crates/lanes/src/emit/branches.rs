//! Branches within one instruction: a quick form under a test, or a loop over the active lanes.

use super::masks::Lanes;
use super::writer::{Label, Reg, Ty, Writer};
use crate::analysis::storage::stored_type;
use crate::ir::{Cast, Type};

/// A writer, perhaps with knowledge that holds only where the code that gave it dominates.
pub trait Emit: Sized {
    fn out(&mut self) -> &mut Lanes;

    /// Forgets afterwards what `emit` computed.
    fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        emit(self)
    }

    /// Runs `likely` if there is no condition or it holds, else `otherwise`, and joins their results.
    fn choose<T: Join>(
        &mut self,
        condition: Option<Reg>,
        likely: impl FnOnce(&mut Self) -> T,
        otherwise: impl FnOnce(&mut Self) -> T,
    ) -> T {
        match condition {
            Some(condition) => self.diamond(Writer::likely_branch, &condition, likely, otherwise),
            None => likely(self),
        }
    }

    fn diamond<T: Join>(
        &mut self,
        branch: fn(&mut Writer, &Reg, Label, Label),
        condition: &Reg,
        then: impl FnOnce(&mut Self) -> T,
        otherwise: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let [yes, no, join] = self.out().labels();
        branch(self.out(), condition, yes, no);
        self.out().start(yes);
        let (first, first_end) = (self.scoped(then), self.out().current);
        self.out().jump(join);
        self.out().start(no);
        let (second, second_end) = (self.scoped(otherwise), self.out().current);
        self.out().jump(join);
        self.out().start(join);
        first.join(second, |a, b| {
            let incoming = format_args!("[{}, {first_end}], [{}, {second_end}]", a.name, b.name);
            self.out().op(a.ty, format_args!("phi {} {incoming}", a.ty))
        })
    }

    /// Calls `body` with the index of each active lane, in a loop, and gathers what it returns.
    fn loop_over_lanes(
        &mut self,
        results: &[Type],
        body: impl FnOnce(&mut Self, &Reg) -> Vec<Reg>,
    ) -> Vec<Reg> {
        let out = self.out();
        let output = |(number, &ty)| Spilled::new(out, "lane results", number, ty);
        let outputs: Vec<_> = results.iter().enumerate().map(output).collect();
        let active = out.active_bits();
        let (remaining, done) = (out.variable_with(&active), out.label());
        if !out.is_full() {
            let is_empty = out.compare_int("eq", &active, 0);
            out.jump_if(&is_empty, done);
        }
        let (header, bits) = (out.start_loop(), out.get(&remaining));
        let lane = out.trailing_zeros(&bits);
        let (scalars, out) = (self.scoped(|this| body(this, &lane)), self.out());
        for (scalar, array) in scalars.iter().zip(&outputs) {
            let stored = out.cast(Cast::ZExt, scalar, stored_type(array.element));
            let address = out.element(&array.address, &lane, stored.ty.bytes().into());
            out.store(&stored, &address);
        }
        let lower = out.with_int("sub", &bits, 1);
        let rest = out.binary("and", &bits, &lower);
        out.set(&remaining, &rest);
        let has_more = out.compare_int("ne", &rest, 0);
        out.branch(&has_more, header, done);
        out.start(done);
        outputs.iter().map(|array| array.whole(out)).collect()
    }
}

impl Emit for Lanes {
    fn out(&mut self) -> &mut Lanes {
        self
    }
}

/// What the two arms of a branch give.
pub trait Join {
    fn join(self, other: Self, phi: impl FnMut(Reg, Reg) -> Reg) -> Self;
}

impl Join for () {
    fn join(self, (): (), _: impl FnMut(Reg, Reg) -> Reg) {}
}

impl Join for Reg {
    fn join(self, other: Reg, mut phi: impl FnMut(Reg, Reg) -> Reg) -> Reg {
        phi(self, other)
    }
}

impl Join for Vec<Reg> {
    fn join(self, other: Self, mut phi: impl FnMut(Reg, Reg) -> Reg) -> Self {
        std::iter::zip(self, other)
            .map(|(a, b)| phi(a, b))
            .collect()
    }
}

/// A vector in memory, so that a lane can be picked at run time.
pub struct Spilled {
    pub address: Reg,
    pub element: Type,
}

impl Spilled {
    fn new(out: &mut Lanes, purpose: &'static str, number: usize, element: Type) -> Spilled {
        let ty = Ty::vector(stored_type(element), out.width);
        let address = out.variable(purpose, number, ty).address;
        Spilled { address, element }
    }

    /// Stores `vector` in the array `number`, which holds it until that is next used.
    pub fn of(out: &mut Lanes, number: usize, vector: &Reg) -> Spilled {
        let array = Spilled::new(out, "lane operands", number, vector.ty.element);
        let stored = out.cast(Cast::ZExt, vector, stored_type(array.element));
        out.store(&stored, &array.address);
        array
    }

    pub fn lane(&self, out: &mut Writer, lane: &Reg) -> Reg {
        let ty = stored_type(self.element);
        let address = out.element(&self.address, lane, ty.bytes().into());
        // Volatile, or LLVM would extract it from the register, which takes longer.
        let scalar = out.op(ty, format_args!("load volatile {ty}, {address}, align 1"));
        out.cast(Cast::Trunc, &scalar, self.element)
    }

    fn whole(&self, out: &mut Lanes) -> Reg {
        let ty = Ty::vector(stored_type(self.element), out.width);
        let vector = out.load(ty, &self.address);
        out.cast(Cast::Trunc, &vector, self.element)
    }
}
