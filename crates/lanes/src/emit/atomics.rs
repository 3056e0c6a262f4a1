//! Atomic updates. A group runs on one thread, so those on its local memory are plain loads and
//! stores; and lanes that update one address do so together.

use super::Emitter;
use super::writer::{Reg, Ty};
use crate::Tactics;
use crate::ir::{Cast, Ordering, RmwOp, Scan, Type, Value};

impl Emitter<'_> {
    pub(super) fn update(&mut self, value: Value, update: RmwOp, ordering: Ordering) -> Vec<Reg> {
        let inst = &self.function[value];
        let (address, operand, is_used) = (inst.args[0], inst.args[1], self.uses[value] > 0);
        let is_own = self.roots.is_scratch(self.function, address);
        let tally = self.tally.clone().filter(|_| !is_own);
        let scalar = |this: &mut Self, address: &Reg, operand: &Reg| {
            if let Some(tally) = &tally {
                this.add_to_tally(tally, address, operand);
                // Nothing uses the result.
                return operand.clone();
            }
            if !is_own {
                return this.atomic_update(update, address, operand, ordering);
            }
            let old = this.out.load(inst.ty, address);
            let new = this.updated(update, &old, operand);
            this.out.store(&new, address);
            old
        };
        let is_shared = self.width > 1 && self.shapes[address].is_uniform();
        match update.operator() {
            Some(operator) if is_shared && !(is_used && inst.ty.is_float()) => {
                let (address, operands) = (self.first(address), self.vector(operand));
                let total = self.over_active_lanes(Scan::Reduce, operator, &operands);
                let old = scalar(self, &address, &total);
                let old = self.out.splat(&old, self.width);
                let earlier = self.over_active_lanes(Scan::Exclusive, operator, &operands);
                vec![self.updated(update, &old, &earlier)]
            }
            None if is_shared && update == RmwOp::FAdd && !is_used && !is_own => {
                self.add_floats_together(address, operand, ordering);
                Vec::new()
            }
            _ if is_own
                && !is_used
                && self.is_full()
                && self.plan.uses(Tactics::STRAIGHT_GATHERS)
                && self.width > 1 =>
            {
                self.forget_loads_under(address);
                self.unrolled(&inst.args, Self::plain_vector, |this, _, lane| {
                    scalar(this, &lane[0], &lane[1])
                });
                Vec::new()
            }
            _ => {
                if !is_own && tally.is_none() {
                    self.prefetch_for_update(address, inst.ty);
                }
                let results: &[Type] = if is_used { &[inst.ty] } else { &[] };
                self.lanewise(&inst.args, results, |this, lane| {
                    vec![scalar(this, &lane[0], &lane[1])]
                })
            }
        }
    }

    pub(super) fn atomic_update(
        &mut self,
        update: RmwOp,
        address: &Reg,
        operand: &Reg,
        ordering: Ordering,
    ) -> Reg {
        self.out.op(
            operand.ty,
            format_args!("atomicrmw {update} {address}, {operand} {ordering}"),
        )
    }

    fn updated(&mut self, update: RmwOp, old: &Reg, operand: &Reg) -> Reg {
        match (update, update.operator()) {
            (RmwOp::Sub | RmwOp::FAdd | RmwOp::FSub, _) => self.out.binary(update, old, operand),
            (RmwOp::Nand, _) => {
                let both = self.out.binary("and", old, operand);
                self.out.with_int("xor", &both, -1)
            }
            (_, Some(operator)) => self.apply(operator, old, operand),
            (_, None) => operand.clone(),
        }
    }

    /// One exchange for all lanes, with the rounding that their additions in turn would have.
    fn add_floats_together(&mut self, address: Value, operand: Value, ordering: Ordering) {
        let (address, operands) = (self.first(address), self.vector(operand));
        let operands = self.where_active(&operands, &operands.ty.filled("-0.0"));
        let (float, bits) = (operands.ty.element, Type::Int(operands.ty.element.bits()));
        let retry = self.out.start_loop();
        let load = format_args!(
            "load atomic {bits}, {address} monotonic, align {}",
            bits.bytes()
        );
        let expected = self.out.op(bits, load);
        let old = self.out.cast(Cast::BitCast, &expected, float);
        let sum = self
            .out
            .intrinsic(float, "vector.reduce.fadd", &[&old, &operands]);
        let new = self.out.cast(Cast::BitCast, &sum, bits);
        let found = self.exchange_if(
            &[address, expected.clone(), new],
            [ordering, Ordering::Relaxed],
        );
        let failed = self.out.compare("ne", &found, &expected);
        self.out.jump_if(&failed, retry);
    }

    pub(super) fn compare_exchange(&mut self, value: Value, orderings: [Ordering; 2]) -> Vec<Reg> {
        let inst = &self.function[value];
        let is_own = self.roots.is_scratch(self.function, inst.args[0]);
        self.lanewise(&inst.args, &[inst.ty], |this, lane| {
            if !is_own {
                return vec![this.exchange_if(lane, orderings)];
            }
            let old = this.out.load(inst.ty, &lane[0]);
            let is_expected = this.out.compare("eq", &old, &lane[1]);
            let new = this.out.select(&is_expected, &lane[2], &old);
            this.out.store(&new, &lane[0]);
            vec![old]
        })
    }

    /// Of an address, the expected value and the new one.
    fn exchange_if(&mut self, operands: &[Reg], [success, failure]: [Ordering; 2]) -> Reg {
        let (ty, operands): (Ty, _) = (operands[1].ty, super::writer::list(operands));
        let pair = self
            .out
            .op(ty, format_args!("cmpxchg {operands} {success} {failure}"));
        self.out.op(
            ty,
            format_args!("extractvalue {{ {ty}, i1 }} {}, 0", pair.name),
        )
    }
}
