//! Ballots, shuffles and block transfers, all written with one ballot and one shuffle.

use spirv::{BuiltIn, Op};

use super::Translator;
use super::group::collective;
use crate::error::{Problem, Result, require};
use crate::ir::{Class, Ty, Value, emit};
use ursa_ir::intrinsics::{Intrinsic, Scan, Scope, SubGroupQuery};

/// A ballot as SPIR-V holds it. Here it is 64 bits, and the upper two words are zero.
const BALLOT: Ty = Ty {
    lanes: 4,
    ..Ty::I32
};

impl<'m> Translator<'_, 'm> {
    fn sub_group_scope(&mut self) -> Result<()> {
        let scope = self.execution_scope()?;
        require(
            scope == Scope::SubGroup,
            "the execution scope must be Subgroup",
        )
    }

    pub(super) fn lanes_where(&mut self, predicate: Value) -> Value<'m> {
        self.ir.intrinsic(Ty::I64, Intrinsic::Ballot, &[predicate])
    }

    pub(super) fn in_all_lanes(&mut self, predicate: Value) -> Value<'m> {
        let fails = self.ir.not(predicate);
        let failing = self.lanes_where(fails);
        self.ir.test("eq", failing, 0)
    }

    pub(super) fn read_lane(&mut self, value: Value<'m>, lane: Value<'m>) -> Result<Value<'m>> {
        collective(&mut self.ir, Intrinsic::Shuffle, value, &[lane])
    }

    pub(super) fn bit_of(&mut self, mask: Value, lane: Value<'m>) -> Value<'m> {
        let lane = self.ir.resize("zext", lane, Ty::I64);
        let lane = self.ir.with_constant("and", lane, 63);
        let shifted = self.ir.binary("lshr", mask, lane);
        self.ir.cast("trunc", shifted, Ty::BOOL)
    }

    /// Counts a mask's trailing or leading zeros, with `cttz` or `ctlz`.
    fn zeros(&mut self, count: &str, mask: Value) -> Value<'m> {
        self.ir.llvm(count, &[mask, Value::zero(Ty::BOOL)])
    }

    pub(super) fn ballot_words(&mut self, mask: Value<'m>) -> [Value<'m>; 4] {
        let upper = self.ir.with_constant("lshr", mask, 32);
        let [low, high] = [mask, upper].map(|half| self.ir.cast("trunc", half, Ty::I32));
        [low, high, Value::i32(0), Value::i32(0)]
    }

    /// The next operand, a ballot.
    fn mask(&mut self) -> Result<Value<'m>> {
        let words = self.operand_of(BALLOT)?;
        let [low, high] = [0, 1].map(|lane| {
            let word = self.ir.extract(words, lane);
            self.ir.cast("zext", word, Ty::I64)
        });
        let high = self.ir.with_constant("shl", high, 32);
        Ok(self.ir.binary("or", low, high))
    }

    /// The instructions that turn on the lowest active lane.
    pub(super) fn with_first_lane(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        self.sub_group_scope()?;
        let active = self.lanes_where(Value::ones(Ty::BOOL));
        let first = self.zeros("cttz", active);
        let first = self.ir.cast("trunc", first, Ty::I32);
        if op == Op::GroupNonUniformElect {
            let own = self.sub_group(SubGroupQuery::LocalId);
            return Ok(self.ir.compare("eq", own, first));
        }
        let value = self.operand()?;
        let firsts = self.read_lane(value, first)?;
        if op == Op::GroupNonUniformBroadcastFirst {
            return Ok(firsts);
        }
        let predicate = if value.ty.is(Class::Float) {
            "oeq"
        } else {
            "eq"
        };
        let equal = self.ir.compare(predicate, value, firsts);
        let equal = self.ir.fold("and", equal);
        Ok(self.in_all_lanes(equal))
    }

    pub(super) fn ballot(&mut self, _: Op, _: Ty) -> Result<Value<'m>> {
        self.sub_group_scope()?;
        let predicate = self.operand_of(Ty::BOOL)?;
        let mask = self.lanes_where(predicate);
        let words = self.ballot_words(mask);
        Ok(self.ir.vector(&words))
    }

    pub(super) fn ballot_bit(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        self.sub_group_scope()?;
        let mask = self.mask()?;
        let lane = match op {
            Op::GroupNonUniformBallotBitExtract => self.count(Ty::I32)?,
            _ => self.sub_group(SubGroupQuery::LocalId),
        };
        Ok(self.bit_of(mask, lane))
    }

    /// Counts or finds the bits of a ballot, among those that stand for a lane.
    pub(super) fn count_ballot(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        self.sub_group_scope()?;
        let counts = op == Op::GroupNonUniformBallotBitCount;
        let lanes = match if counts {
            self.scan()?
        } else {
            Some(Scan::Reduce)
        } {
            Some(Scan::Reduce) => self.first_lanes(SubGroupQuery::Size),
            Some(Scan::Inclusive) => self.lane_mask(BuiltIn::SubgroupLeMask),
            Some(Scan::Exclusive) => self.lane_mask(BuiltIn::SubgroupLtMask),
            None => return Err(Problem::Invalid("a ballot has no clusters")),
        };
        let mask = self.mask()?;
        let mask = self.ir.binary("and", mask, lanes);
        let result = match op {
            Op::GroupNonUniformBallotFindLSB => self.zeros("cttz", mask),
            Op::GroupNonUniformBallotFindMSB => {
                let above = self.zeros("ctlz", mask);
                self.ir.binary("sub", Value::i64(63), above)
            }
            _ => self.ir.llvm("ctpop", &[mask]),
        };
        Ok(self.ir.resize("zext", result, ty.expect_class(Class::Int)?))
    }

    pub(super) fn shuffle_lanes(&mut self, op: Op, _: Ty) -> Result<Value<'m>> {
        use Op::*;
        if !matches!(op, SubgroupShuffleINTEL | SubgroupShuffleXorINTEL) {
            self.sub_group_scope()?;
        }
        let (value, given) = (self.operand()?, self.count(Ty::I32)?);
        let own = self.sub_group(SubGroupQuery::LocalId);
        let lane = match op {
            GroupNonUniformShuffleXor | SubgroupShuffleXorINTEL => {
                self.ir.binary("xor", own, given)
            }
            GroupNonUniformShuffleUp => self.ir.binary("sub", own, given),
            GroupNonUniformShuffleDown => self.ir.binary("add", own, given),
            GroupNonUniformRotateKHR => {
                let size = if self.operands.is_empty() {
                    64
                } else {
                    self.cluster_size()?
                };
                let moved = self.ir.binary("add", own, given);
                self.within_cluster(own, moved, size)
            }
            GroupNonUniformQuadBroadcast => self.within_cluster(own, given, 4),
            GroupNonUniformQuadSwap => {
                let flip = self.ir.with_constant("add", given, 1);
                self.ir.binary("xor", own, flip)
            }
            _ => given,
        };
        self.read_lane(value, lane)
    }

    /// The lane at `position`, modulo `size`, in the cluster that holds lane `own`.
    fn within_cluster(&mut self, own: Value, position: Value, size: u64) -> Value<'m> {
        let first = self.ir.with_constant("and", own, !(size - 1));
        let position = self.ir.with_constant("and", position, size - 1);
        self.ir.binary("or", first, position)
    }

    /// Intel's shifts, which slide over two sub-groups' worth of values laid end to end.
    pub(super) fn shift_lanes(&mut self, op: Op, ty: Ty) -> Result<Value<'m>> {
        let (lower, upper) = (self.operand_of(ty)?, self.operand_of(ty)?);
        let (delta, own) = (self.count(Ty::I32)?, self.sub_group(SubGroupQuery::LocalId));
        let (lane, in_lower) = if op == Op::SubgroupShuffleUpINTEL {
            (
                self.ir.binary("sub", own, delta),
                self.ir.compare("ult", own, delta),
            )
        } else {
            let size = self.sub_group(SubGroupQuery::MaxSize);
            let lane = self.ir.binary("add", own, delta);
            (lane, self.ir.compare("ult", lane, size))
        };
        let (lower, upper) = (self.read_lane(lower, lane)?, self.read_lane(upper, lane)?);
        Ok(self.ir.select(in_lower, lower, upper))
    }

    /// Where this lane's components of a block lie: consecutive lanes have consecutive elements.
    fn block_places(&mut self, block: Value<'m>, ty: Ty) -> Result<Vec<Value<'m>>> {
        let stride = ty.expect_that(ty.is_number(), "a number")?.scalar().size();
        let own = self.sub_group(SubGroupQuery::LocalId);
        let size = self.sub_group(SubGroupQuery::MaxSize);
        let mut places = vec![self.advance(block, own, stride, true)?];
        for lane in 1..ty.lanes.into() {
            places.push(self.advance(places[lane - 1], size, stride, true)?);
        }
        Ok(places)
    }

    pub(super) fn block_read(&mut self, _: Op, ty: Ty) -> Result<Value<'m>> {
        let block = self.operand_in(Class::Pointer)?;
        let (scalar, align) = (ty.scalar(), ty.scalar().size());
        let places = self.block_places(block, ty)?.into_iter();
        let load = |place| emit!(self.ir, scalar, "load {scalar}, {place}, align {align}");
        let components: Vec<Value> = places.map(load).collect();
        Ok(self.ir.vector(&components))
    }

    pub(super) fn block_write(&mut self, _: Op) -> Result<()> {
        let (block, data) = (self.operand_in(Class::Pointer)?, self.operand()?);
        let places = self.block_places(block, data.ty)?;
        for (component, place) in self.ir.components(data).into_iter().zip(places) {
            self.ir.store(component, place, component.ty.size());
        }
        Ok(())
    }
}
