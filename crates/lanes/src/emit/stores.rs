//! Stores, in the same forms as loads. Where lanes collide, the last one wins.

use super::Emitter;
use super::loads::{Pattern, access_words};
use super::writer::{NON_TEMPORAL, Reg, long};
use crate::Tactics;
use crate::ir::{Access, Type, Value};

impl Emitter<'_> {
    pub(super) fn store(&mut self, store: Value, access: Access) {
        let args = &self.function[store].args;
        let (address, fields, ty) = (args[0], &args[1..], self.function.accessed_type(store));
        if self.shapes[address].is_uniform() {
            let start = self.first(address);
            let scalars: Vec<_> = fields
                .iter()
                .map(|&field| self.last_active(field))
                .collect();
            self.store_scalars(&start, access, &scalars);
            return;
        }
        let one_by_one = |this: &mut Self| {
            this.lanewise(args, &[], |this, lane| {
                this.store_scalars(&lane[0], access, &lane[1..])
            })
        };
        if self.is_redirected(address) {
            return drop(one_by_one(self));
        }
        let count = fields.len() as u32;
        let pattern = self.pattern(address, ty, count);
        let is_contiguous = matches!(pattern, Pattern::Ascending | Pattern::Descending);
        let is_regular = is_contiguous || pattern == Pattern::Dense(count);
        self.counts.scatters += u32::from(!is_regular);
        let unrolls = self.plan.uses(Tactics::STRAIGHT_GATHERS) && pattern != Pattern::Same;
        if !access.is_plain() || !ty.is_regular() || !(is_regular || unrolls) {
            one_by_one(self);
            return;
        }
        let vectors: Vec<_> = fields.iter().map(|&field| self.vector(field)).collect();
        let is_one_register = self.width * ty.bits() <= self.machine.vector_bits;
        let masks = self.can_mask(ty) && (self.machine.masks_stores_quickly || is_one_register);
        let copes = is_contiguous && (self.may_overreach(address) || masks);
        let all_at_once = |this: &mut Self| {
            if is_contiguous {
                this.store_contiguous(address, &vectors[0], pattern, copes);
            } else {
                this.store_fields(address, &vectors, is_regular);
            }
            Vec::new()
        };
        let scatters = self.has_gather_instruction(ty, count);
        let anywhere = |this: &mut Self| match scatters {
            true => this.scatter(address, &vectors[0]),
            false => one_by_one(this),
        };
        let by_shape = |this: &mut Self| {
            let test = this.fast_test(address, !copes);
            this.choose(test, all_at_once, anywhere)
        };
        let lucky = (count == 1).then(|| self.happens_to_be_contiguous(address, ty));
        let Some((test, start)) = lucky.flatten() else {
            return drop(by_shape(self));
        };
        let whole = |this: &mut Self| {
            this.out.store(&vectors[0], &start);
            Vec::new()
        };
        self.either(&test, whole, by_shape);
    }

    fn scatter(&mut self, address: Value, vector: &Reg) -> Vec<Reg> {
        let (addresses, lanes) = (self.vector(address), self.active_lanes());
        self.out.line(format_args!(
            "call void @llvm.masked.scatter({vector}, {addresses}, {lanes})"
        ));
        Vec::new()
    }

    fn last_active(&mut self, value: Value) -> Reg {
        if self.shapes[value].is_uniform() {
            return self.first(value);
        }
        let (vector, lane) = (self.plain_vector(value), self.last_active_lane());
        self.out.extract(&vector, &lane)
    }

    pub(super) fn last_active_lane(&mut self) -> Reg {
        let bits = self.active_bits();
        let above = self.out.intrinsic(Type::I64, "ctlz", &[&bits, &"i1 true"]);
        self.out.binary("sub", &long(63), &above)
    }

    fn store_scalars(&mut self, start: &Reg, access: Access, scalars: &[Reg]) -> Vec<Reg> {
        let (before, after) = access_words(access);
        for (index, scalar) in (0..).zip(scalars) {
            let address = self
                .out
                .offset_by(start, index * i64::from(scalar.ty.element.bytes()));
            self.out
                .line(format_args!("store{before} {scalar}, {address}{after}"));
        }
        Vec::new()
    }

    fn store_contiguous(
        &mut self,
        address: Value,
        vector: &Reg,
        pattern: Pattern,
        is_masked: bool,
    ) {
        let start = self.contiguous_start(address, vector.ty.element, pattern);
        let vector = self.oriented(vector, pattern);
        if self.is_full() || !is_masked {
            return self.store_whole(address, &vector, &start);
        }
        let lanes = self.active_lanes();
        let lanes = self.oriented(&lanes, pattern);
        if self.may_overreach(address) {
            let old = self.out.load(vector.ty, &start);
            let merged = self.out.select(&lanes, &vector, &old);
            return self.out.store(&merged, &start);
        }
        // A plain store is quicker, and can stream.
        let all = self.all_active();
        let whole = |this: &mut Self| {
            this.store_whole(address, &vector, &start);
            Vec::new()
        };
        self.choose(all, whole, |this| {
            this.out.line(format_args!(
                "call void @llvm.masked.store({vector}, {start}, {lanes})"
            ));
            Vec::new()
        });
    }

    /// Whether the store's cache lines are written whole, and will not be wanted again soon.
    fn streams(&self, address: Value, bytes: u32) -> bool {
        bytes.is_multiple_of(64)
            && !self.place.is_in_loop
            && (self.plan.streamed.iter()).any(|&store| self.function[store].args[0] == address)
    }

    fn store_whole(&mut self, address: Value, vector: &Reg, start: &Reg) {
        if !self.streams(address, vector.ty.count() * vector.ty.element.bytes()) {
            return self.out.store(vector, start);
        }
        self.counts.streaming_stores += 1;
        let bits = self.out.cast(crate::ir::Cast::PtrToInt, start, Type::I64);
        let misalignment = self.out.with_int("and", &bits, 63);
        let is_aligned = self.out.compare_int("eq", &misalignment, 0);
        let streaming = |this: &mut Self| {
            this.out.line(format_args!(
                "store {vector}, {start}, align 64, !nontemporal {NON_TEMPORAL}"
            ));
            Vec::new()
        };
        self.choose(Some(is_aligned), streaming, |this| {
            this.out.store(vector, start);
            Vec::new()
        });
    }

    /// Stores the fields of every lane. If they are dense they fill one range with no gap.
    fn store_fields(&mut self, address: Value, fields: &[Reg], is_dense: bool) {
        let (ty, count) = (fields[0].ty.element, fields.len() as u32);
        if is_dense && !(self.transposes(ty, count) && ty.bytes() * count == 16) {
            let (start, interleaved) = (self.first(address), self.interleave(fields));
            return self.store_whole(address, &interleaved, &start);
        }
        let rows = self
            .transposes(ty, count)
            .then(|| self.fields_to_rows(fields));
        if let (true, Some(rows)) = (is_dense, &rows) {
            let (start, whole) = (self.first(address), self.out.concatenate(rows));
            return self.store_whole(address, &whole, &start);
        }
        let store_row = |this: &mut Self, lane: usize, start: &Reg| {
            let row = match &rows {
                Some(rows) => vec![rows[lane].clone()],
                None => fields
                    .iter()
                    .map(|f| this.out.extract(f, &long(lane as i64)))
                    .collect(),
            };
            this.store_scalars(start, Access::plain(1), &row);
        };
        let Some(linear) = self.shapes[address].linear() else {
            self.forget_loads_under(address);
            self.unrolled(&[address], Self::plain_vector, |this, lane, start| {
                store_row(this, lane, &start[0])
            });
            return;
        };
        let first = self.first(address);
        for lane in 0..self.width as usize {
            let start = self.lane_address(&first, linear.stride, lane);
            store_row(self, lane, &start);
        }
    }
}
