//! Ballots, shuffles and block transfers.

use spirv::Op;
use ursa_builtins::lower::ballot;
use ursa_builtins::lower::collective::{self, lane_in_cluster, relative_lane, shuffle};
use ursa_builtins::lower::work_item::sub_group;
use ursa_ir::intrinsics::{Scope, SubGroupQuery};
use ursa_ir::{Kind, Type, Value};

use super::Translator;
use super::group::carried;
use crate::error::{Problem, Result, require};
use crate::expect::Expect;

impl<'m> Translator<'_, 'm> {
    fn sub_group_scope(&mut self) -> Result<()> {
        let scope = self.execution_scope()?;
        require(
            scope == Scope::SubGroup,
            "the execution scope must be Subgroup",
        )
    }

    /// The next operand, a ballot.
    fn lane_set(&mut self) -> Result<Value<'m>> {
        Ok(ballot::from_words(
            self.ir,
            self.operand_of(Type::UINT.vector(4))?,
        ))
    }

    /// The instructions that turn on the lowest active lane.
    pub(super) fn with_first_lane(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        self.sub_group_scope()?;
        Ok(match op {
            Op::GroupNonUniformElect => ballot::elect(self.ir),
            Op::GroupNonUniformAllEqual => {
                collective::all_equal(self.ir, carried(self.operand()?)?)
            }
            _ => collective::broadcast_first(self.ir, carried(self.operand()?)?),
        })
    }

    pub(super) fn ballot(&mut self, _: Op, _: Type) -> Result<Value<'m>> {
        self.sub_group_scope()?;
        let set = ballot::lanes_where(self.ir, self.operand_of(Type::BOOL)?);
        Ok(self.ir.vector(&ballot::to_words(self.ir, set)))
    }

    pub(super) fn ballot_bit(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        self.sub_group_scope()?;
        let set = self.lane_set()?;
        let lane = match op {
            Op::GroupNonUniformBallotBitExtract => self.count(Type::UINT)?,
            _ => sub_group(self.ir, SubGroupQuery::LocalId),
        };
        Ok(ballot::contains(self.ir, set, lane))
    }

    /// Counts or finds the bits of a ballot.
    pub(super) fn count_ballot(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        self.sub_group_scope()?;
        let result = match op {
            Op::GroupNonUniformBallotFindLSB => ballot::lowest(self.ir, self.lane_set()?),
            Op::GroupNonUniformBallotFindMSB => ballot::highest(self.ir, self.lane_set()?),
            _ => {
                let scan = (self.scan()?).ok_or(Problem::Invalid("a ballot has no clusters"))?;
                ballot::count(self.ir, self.lane_set()?, scan)
            }
        };
        Ok(self.ir.cast_lanes(result, ty.expect_kind(Kind::Int)?))
    }

    pub(super) fn shuffle_lanes(&mut self, op: Op, _: Type) -> Result<Value<'m>> {
        use Op::*;
        if !matches!(op, SubgroupShuffleINTEL | SubgroupShuffleXorINTEL) {
            self.sub_group_scope()?;
        }
        let (ir, value, given) = (self.ir, carried(self.operand()?)?, self.count(Type::UINT)?);
        let lane = match op {
            GroupNonUniformShuffleXor | SubgroupShuffleXorINTEL => relative_lane(ir, "xor", given),
            GroupNonUniformShuffleUp => relative_lane(ir, "sub", given),
            GroupNonUniformRotateKHR if !self.operands.is_empty() => {
                lane_in_cluster(ir, relative_lane(ir, "add", given), self.cluster_size()?)
            }
            GroupNonUniformShuffleDown | GroupNonUniformRotateKHR => {
                relative_lane(ir, "add", given)
            }
            GroupNonUniformQuadBroadcast => lane_in_cluster(ir, given, Value::uint(4)),
            GroupNonUniformQuadSwap => relative_lane(ir, "xor", ir.binary_with("add", given, 1)),
            _ => given,
        };
        Ok(shuffle(ir, value, lane))
    }

    /// Intel's shifts, which slide over two sub-groups' worth of values laid end to end.
    pub(super) fn shift_lanes(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let (lower, upper) = (carried(self.operand_of(ty)?)?, self.operand_of(ty)?);
        let (ir, delta) = (self.ir, self.count(Type::UINT)?);
        let own = sub_group(ir, SubGroupQuery::LocalId);
        let (lane, in_lower) = if op == Op::SubgroupShuffleUpINTEL {
            (ir.binary("sub", own, delta), ir.less(own, delta))
        } else {
            let lane = ir.binary("add", own, delta);
            (lane, ir.less(lane, sub_group(ir, SubGroupQuery::MaxSize)))
        };
        Ok(ir.select(in_lower, shuffle(ir, lower, lane), shuffle(ir, upper, lane)))
    }

    /// Where this lane's components of a block lie: consecutive lanes have consecutive elements.
    fn block_places(&mut self, block: Value<'m>, ty: Type) -> Result<Vec<Value<'m>>> {
        let stride = ty.expect_that(ty.is_number(), "a number")?.element().size();
        let own = sub_group(self.ir, SubGroupQuery::LocalId);
        let size = sub_group(self.ir, SubGroupQuery::MaxSize);
        let mut places = vec![self.advance(block, own, stride, true)?];
        for lane in 1..ty.lanes as usize {
            places.push(self.advance(places[lane - 1], size, stride, true)?);
        }
        Ok(places)
    }

    pub(super) fn block_read(&mut self, _: Op, ty: Type) -> Result<Value<'m>> {
        let block = self.operand_in(Kind::Pointer)?;
        let places = self.block_places(block, ty)?.into_iter();
        let load = |place| self.ir.load(ty.element(), place);
        let components: Vec<Value> = places.map(load).collect();
        Ok(self.ir.vector(&components))
    }

    pub(super) fn block_write(&mut self, _: Op) -> Result<()> {
        let (block, data) = (self.operand_in(Kind::Pointer)?, self.operand()?);
        let places = self.block_places(block, data.ty)?;
        for (component, place) in self.ir.lanes(data).into_iter().zip(places) {
            self.ir.store(component, place);
        }
        Ok(())
    }
}
