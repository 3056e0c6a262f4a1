//! Sub-group operations, for which a chunk is one sub-group; and the step between two regions that
//! finishes a work-group collective.

use super::Emitter;
use super::writer::{Reg, Ty, long};
use crate::ir::{Cast, Collective, Combine, Exchange, Operator, Scan, Source, Type, Value};

/// How many items a work-group collective takes at a time. It is the same at every width and on
/// every machine, and so is the rounding.
const BLOCK: u32 = 8;

fn identity(operator: Operator, ty: Ty) -> Reg {
    let lowest = 1i64 << (ty.element.bits().min(64) - 1);
    match (operator, ty.element) {
        (Operator::Add | Operator::Or | Operator::Xor | Operator::UMax | Operator::FAdd, _) => {
            ty.zero()
        }
        (Operator::Mul, _) => ty.int(1),
        (Operator::And | Operator::UMin, _) => ty.int(-1),
        (Operator::SMax, _) => ty.int(lowest),
        (Operator::SMin, _) => ty.int(lowest.wrapping_sub(1)),
        (Operator::FMul, _) => ty.filled("1.0"),
        (Operator::FMin, Type::Half) => ty.filled("0xH7C00"),
        (Operator::FMax, Type::Half) => ty.filled("0xHFC00"),
        (Operator::FMin, _) => ty.filled("0x7FF0000000000000"),
        (Operator::FMax, _) => ty.filled("0xFFF0000000000000"),
    }
}

impl Emitter<'_> {
    pub(super) fn apply(&mut self, operator: Operator, left: &Reg, right: &Reg) -> Reg {
        match operator {
            Operator::FMin => self.out.intrinsic(left.ty, "minnum", &[left, right]),
            Operator::FMax => self.out.intrinsic(left.ty, "maxnum", &[left, right]),
            Operator::SMin | Operator::SMax | Operator::UMin | Operator::UMax => self
                .out
                .intrinsic(left.ty, &operator.to_string(), &[left, right]),
            _ => self.out.binary(operator, left, right),
        }
    }

    fn reduce(&mut self, operator: Operator, vector: &Reg) -> Reg {
        if vector.ty.count() == 1 {
            return self.out.extract(vector, &long(0));
        }
        let [low, high] = self.out.halves(vector);
        let folded = self.apply(operator, &low, &high);
        self.reduce(operator, &folded)
    }

    /// Moves the lanes up by `distance`, and fills in from the top of `below`.
    fn shift_up(&mut self, vector: &Reg, distance: u32, below: &Reg) -> Reg {
        let start = vector.ty.count() - distance;
        self.out
            .shuffle(below, vector, start..start + vector.ty.count())
    }

    fn inclusive_scan(&mut self, operator: Operator, vector: &Reg) -> Reg {
        (0..vector.ty.count().ilog2()).fold(vector.clone(), |partial, step| {
            let earlier = self.shift_up(&partial, 1 << step, &identity(operator, vector.ty));
            self.apply(operator, &earlier, &partial)
        })
    }

    pub(super) fn over_active_lanes(
        &mut self,
        scan: Scan,
        operator: Operator,
        vector: &Reg,
    ) -> Reg {
        let identity = identity(operator, vector.ty);
        let vector = self.where_active(vector, &identity);
        match scan {
            Scan::Reduce => self.reduce(operator, &vector),
            Scan::Inclusive => self.inclusive_scan(operator, &vector),
            Scan::Exclusive => {
                let shifted = self.shift_up(&vector, 1, &identity);
                self.inclusive_scan(operator, &shifted)
            }
        }
    }

    pub(super) fn sub_group(&mut self, value: Value, collective: Collective) -> Reg {
        let args = &self.function[value].args;
        let vector = self.vector(args[0]);
        let last_lane = i64::from(self.width - 1);
        match collective {
            Collective::Scan(scan, operator) => self.over_active_lanes(scan, operator, &vector),
            Collective::Shuffle if self.shapes[args[0]].is_uniform() => self.first(args[0]),
            Collective::Shuffle if self.shapes[args[1]].is_uniform() => {
                let lane = self.first(args[1]);
                let lane = self.out.with_int("and", &lane, last_lane);
                self.out.extract(&vector, &lane)
            }
            Collective::Shuffle => {
                let lanes = self.vector(args[1]);
                let lanes = self.out.with_int("and", &lanes, last_lane);
                self.permute_x86(&vector, &lanes)
                    .unwrap_or_else(|| self.pick_each(&vector, &lanes))
            }
        }
    }

    fn pick_each(&mut self, vector: &Reg, lanes: &Reg) -> Reg {
        let pick = |index: u32| {
            let lane = self.out.extract(lanes, &long(index.into()));
            self.out.extract(vector, &lane)
        };
        let picked: Vec<_> = (0..self.width).map(pick).collect();
        self.out.build_vector(&picked)
    }

    pub(super) fn ballot(&mut self, value: Value) -> Reg {
        let votes = self.vector(self.function[value].args[0]);
        let votes = self.active_and(&votes);
        let bits = self.bits(&votes);
        self.out.cast(Cast::ZExt, &bits, Type::I64)
    }

    /// Fills the output array from the first `items` elements of the input array.
    pub(super) fn combine(&mut self, Combine { collective, ty }: Combine, items: &Reg) {
        let [sender, input, output] = [Exchange::Sender, Exchange::Input, Exchange::Output]
            .map(|array| self.source(Source::Exchange(array), Type::Ptr));
        let size = i64::from(ty.bytes());
        let Collective::Scan(scan, operator) = collective else {
            let (sender, last) = (
                self.out.load(Type::I64, &sender),
                self.out.with_int("sub", items, 1),
            );
            let sender = self.out.intrinsic(Type::I64, "umin", &[&sender, &last]);
            let address = self.out.element(&input, &sender, size);
            let value = self.out.load(ty, &address);
            return self.out.store(&value, &output);
        };
        let identity = identity(operator, Ty::vector(ty, BLOCK));
        let (carried, position) = (
            self.out.variable_with(&identity),
            self.out.variable_with(&long(0)),
        );
        let header = self.out.start_loop();
        let (carry, start) = (self.out.get(&carried), self.out.get(&position));
        let block = self.block_of_items(&input, &start, items, &identity);
        let next = if scan == Scan::Reduce {
            self.apply(operator, &carry, &block)
        } else {
            let partial = self.inclusive_scan(operator, &block);
            let inclusive = self.apply(operator, &carry, &partial);
            let result = self.shift_up(&inclusive, u32::from(scan == Scan::Exclusive), &carry);
            let address = self.out.element(&output, &start, size);
            self.out.store(&result, &address);
            self.out
                .permute(&inclusive, std::iter::repeat_n(BLOCK - 1, BLOCK as usize))
        };
        self.out.set(&carried, &next);
        let end = self.out.with_int("add", &start, BLOCK.into());
        self.out.set(&position, &end);
        let has_more = self.out.compare("ult", &end, items);
        self.out.jump_if(&has_more, header);
        if scan == Scan::Reduce {
            let total = self.reduce(operator, &next);
            self.out.store(&total, &output);
        }
    }

    /// The elements from `start` on, with `identity` in place of those past the last item.
    fn block_of_items(&mut self, array: &Reg, start: &Reg, items: &Reg, identity: &Reg) -> Reg {
        let address = self
            .out
            .element(array, start, identity.ty.element.bytes().into());
        let block = self.out.load(identity.ty, &address);
        if !self.variant.has_tail(BLOCK) {
            return block;
        }
        let left = self.out.binary("sub", items, start);
        let left = self.out.cast(Cast::Trunc, &left, Type::I32);
        let left = self.out.splat(&left, BLOCK);
        let is_item = self.out.compare("slt", &left.ty.ramp(1), &left);
        self.out.select(&is_item, &block, identity)
    }
}
