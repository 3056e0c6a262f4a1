//! The two operations of checked code: a test of a whole chunk's addresses, and the call that
//! judges them one by one if that fails.

use super::Emitter;
use super::writer::{Reg, Ty, long};
use crate::ir::{Callee, Cast, Op, Type, Value};

/// Lanes that are no further apart than this cannot wrap around the address space and land inside.
const LONGEST_STRIDE: u64 = 1 << 32;

impl Emitter<'_> {
    pub(super) fn inside(&mut self, test: Value, align: u32) -> Reg {
        let args = &self.function[test].args;
        let (address, bounds) = (args[0], [args[1], args[2]]);
        if !bounds.iter().all(|&bound| self.shapes[bound].is_uniform()) {
            return Ty::from(Type::BOOL).zero();
        }
        let every_lane = |this: &mut Self| {
            let (addresses, wide) = (this.vector(address), bounds.map(|b| this.vector(b)));
            let fits = this.fits(&addresses, &wide, align);
            let fits = this.widen_bool(&fits);
            let strays = this.out.with_int("xor", &fits, -1);
            let strays = this.active_and(&strays);
            let any = this.any(&strays);
            vec![this.out.with_int("xor", &any, 1)]
        };
        let stride = self.shapes[address].linear().map(|linear| linear.stride);
        let is_even = |s: &i64| s % i64::from(align) == 0 && s.unsigned_abs() <= LONGEST_STRIDE;
        let Some(stride) = stride.filter(is_even) else {
            return every_lane(self).remove(0);
        };
        let both_ends = |this: &mut Self| {
            let (first, bounds) = (this.first(address), bounds.map(|bound| this.first(bound)));
            let ends = this.outermost_lanes(stride).map(|lane| {
                let end = this.out.element(&first, &lane, stride);
                this.fits(&end, &bounds, align)
            });
            vec![this.out.binary("and", &ends[0], &ends[1])]
        };
        let guard = self.guard(address, self.is_full());
        self.choose(guard, both_ends, every_lane).remove(0)
    }

    /// The first and the last active lane, where it matters which they are.
    fn outermost_lanes(&mut self, stride: i64) -> [Reg; 2] {
        if self.is_full() || stride == 0 {
            return [long(0), long(i64::from(self.width) - 1)];
        }
        let bits = self.active_bits();
        let first = self.out.intrinsic(Type::I64, "cttz", &[&bits, &"i1 true"]);
        [first, self.last_active_lane()]
    }

    /// For one address or a vector of them.
    fn fits(&mut self, address: &Reg, [start, count]: &[Reg; 2], align: u32) -> Reg {
        let address = self.out.cast(Cast::PtrToInt, address, Type::I64);
        let offset = self.out.binary("sub", &address, start);
        let is_near = self.out.compare("ult", &offset, count);
        let low_bits = self.out.with_int("and", &address, i64::from(align) - 1);
        let is_aligned = self.out.compare_int("eq", &low_bits, 0);
        self.out.binary("and", &is_near, &is_aligned)
    }

    pub(super) fn redirect(&mut self, call: Value, callee: &Callee) -> Reg {
        let addresses = self.call(call, callee).remove(0);
        if self.width == 1 || !self.shapes[call].is_uniform() {
            return addresses;
        }
        let lane = self.last_active_lane();
        self.out.extract(&addresses, &lane)
    }

    /// Such an access is rare, or follows a call for each lane, so short code suits it best.
    pub(super) fn is_redirected(&self, address: Value) -> bool {
        matches!(self.function[self.roots.of(address)].op, Op::Redirect(_))
    }
}
