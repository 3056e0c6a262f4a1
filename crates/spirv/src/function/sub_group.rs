//! Ballots, shuffles and block transfers.

use spirv::Op;
use ursa_builtins::lower::ballot;
use ursa_builtins::lower::block::{self, ImageBlock};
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

    pub(super) fn shift_lanes(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        let halves = [carried(self.operand_of(ty)?)?, self.operand_of(ty)?];
        let delta = self.count(Type::UINT)?;
        Ok(match op {
            Op::SubgroupShuffleUpINTEL => collective::shuffle_up(self.ir, halves, delta),
            _ => collective::shuffle_down(self.ir, halves, delta),
        })
    }

    pub(super) fn block_read(&mut self, op: Op, ty: Type) -> Result<Value<'m>> {
        if op == Op::SubgroupImageBlockReadINTEL {
            let (image, corner) = self.image_corner()?;
            let bits = ImageBlock::new(self.ir, image, corner, blockable(ty)?.as_int());
            return Ok(self.ir.bitcast(bits.read(self.ir), ty));
        }
        let block = self.operand_in(Kind::Pointer)?;
        Ok(block::read(self.ir, block, blockable(ty)?))
    }

    pub(super) fn block_write(&mut self, op: Op) -> Result<()> {
        if op == Op::SubgroupImageBlockWriteINTEL {
            let ((image, corner), data) = (self.image_corner()?, self.operand()?);
            let block = ImageBlock::new(self.ir, image, corner, blockable(data.ty)?.as_int());
            block.write(self.ir, self.ir.as_int(data));
            return Ok(());
        }
        let (block, data) = (self.operand_in(Kind::Pointer)?, self.operand()?);
        blockable(data.ty)?;
        block::write(self.ir, block, data);
        Ok(())
    }

    /// The next operands, a 2-D image and the corner of a block in it.
    fn image_corner(&mut self) -> Result<(Value<'m>, Value<'m>)> {
        let image = self.operand()?;
        let ((shape, _), _) = self.index.types.image(image.ty)?;
        require(shape == "2d", "only a 2-D image has blocks")?;
        Ok((image, self.operand_of(Type::UINT.with_lanes(2))?))
    }
}

fn blockable(ty: Type) -> Result<Type> {
    let fits = ty.is_number() && matches!(ty.bits, 8 | 16 | 32 | 64);
    ty.expect_that(fits, "numbers of 8, 16, 32 or 64 bits")
}
