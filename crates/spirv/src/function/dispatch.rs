//! Which instructions a function may hold, and what translates each.

use spirv::Op;

use super::Translator;
use crate::error::{Problem, Result};
use ursa_ir::{Type, Value};

pub(super) enum Handler<'c, 'm> {
    /// For an instruction that has no result.
    Statement(fn(&mut Translator<'c, 'm>, Op) -> Result<()>),
    /// Takes the result's type, and gives a value that is then checked against it.
    Expression(fn(&mut Translator<'c, 'm>, Op, Type) -> Result<Value<'m>>),
}

/// What `icpx -fsycl-enable-function-pointers` calls through. It is in no published grammar.
const TABLE_CALL: u32 = 6082;

pub(super) fn handler<'c, 'm>(opcode: u32) -> Result<(Op, Handler<'c, 'm>)> {
    if opcode == TABLE_CALL {
        let handler = Handler::Expression(Translator::call_through_table);
        return Ok((Op::FunctionPointerCallINTEL, handler));
    }
    let op = Op::from_u32(opcode).ok_or(Problem::UnsupportedInstruction)?;
    Ok((op, statement(op)?))
}

fn statement<'c, 'm>(op: Op) -> Result<Handler<'c, 'm>> {
    use Op::*;
    Ok(Handler::Statement(match op {
        Branch | BranchConditional | Switch | Return | ReturnValue | Unreachable => {
            Translator::terminator
        }
        LoopMerge
        | SelectionMerge
        | LoopControlINTEL
        | LifetimeStart
        | LifetimeStop
        | AssumeTrueKHR
        | SubgroupBlockPrefetchINTEL => Translator::hint,
        // The wait that follows is a whole barrier.
        ControlBarrierArriveINTEL => Translator::hint,
        ControlBarrier | ControlBarrierWaitINTEL => Translator::control_barrier,
        MemoryBarrier => Translator::memory_barrier,
        Store => Translator::store,
        CopyMemory | CopyMemorySized => Translator::copy_memory,
        AtomicStore | AtomicFlagClear => Translator::atomic_store,
        GroupWaitEvents => Translator::wait_events,
        SubgroupBlockWriteINTEL | SubgroupImageBlockWriteINTEL => Translator::block_write,
        ImageWrite => Translator::write_image,
        _ => return expression(op),
    }))
}

fn expression<'c, 'm>(op: Op) -> Result<Handler<'c, 'm>> {
    use Op::*;
    Ok(Handler::Expression(match op {
        Phi => Translator::phi,
        FunctionCall => Translator::call,
        FunctionPointerCallINTEL => Translator::call_indirectly,
        ExtInst => Translator::extended,
        AsmCallINTEL => Translator::assembly,
        ReadClockKHR => Translator::read_clock,

        Variable => Translator::variable,
        Load => Translator::load,
        AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
            Translator::access_chain
        }
        PtrEqual | PtrNotEqual | PtrDiff => Translator::compare_pointers,
        SizeOf => Translator::size_of,
        GenericCastToPtrExplicit | GenericPtrMemSemantics => Translator::query_space,

        Undef => |_, _, ty| Ok(Value::zero(ty)),
        CopyObject | CopyLogical | ExpectKHR => Translator::copy_object,
        Select => Translator::select,
        CompositeConstruct => Translator::construct,
        CompositeExtract => Translator::extract,
        CompositeInsert => Translator::insert,
        VectorExtractDynamic | VectorInsertDynamic => Translator::dynamic_component,
        VectorShuffle => Translator::shuffle_vectors,

        ConvertFToU | ConvertFToS | ConvertSToF | ConvertUToF | UConvert | SConvert | FConvert
        | SatConvertSToU | SatConvertUToS => Translator::convert,
        ConvertPtrToU
        | ConvertUToPtr
        | PtrCastToGeneric
        | GenericCastToPtr
        | PtrCastToCrossWorkgroupALTERA
        | CrossWorkgroupCastToPtrALTERA => Translator::convert_pointer,
        Bitcast => Translator::bitcast,
        QuantizeToF16 => Translator::quantize,
        ConvertFToBF16INTEL => Translator::narrow_to_bfloat,
        ConvertBF16ToFINTEL => Translator::widen_bfloat,

        IAdd | ISub | IMul | BitwiseAnd | BitwiseOr | BitwiseXor => Translator::integer_binary,
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => Translator::shift,
        SNegate | Not | BitReverse | BitCount => Translator::integer_unary,
        UDiv | UMod | SDiv | SRem | SMod => Translator::divide,
        IAddCarry | ISubBorrow | UMulExtended | SMulExtended => Translator::double_word,
        BitFieldInsert | BitFieldSExtract | BitFieldUExtract => Translator::bit_field,
        SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => Translator::integer_dot,
        IEqual | INotEqual | UGreaterThan | SGreaterThan | UGreaterThanEqual
        | SGreaterThanEqual | ULessThan | SLessThan | ULessThanEqual | SLessThanEqual => {
            Translator::compare_integers
        }
        LogicalEqual | LogicalNotEqual | LogicalOr | LogicalAnd | LogicalNot | Any | All => {
            Translator::logic
        }

        FAdd | FSub | FMul | FDiv | VectorTimesScalar => Translator::float_binary,
        FRem | FMod => Translator::float_remainder,
        FNegate | ArithmeticFenceEXT => Translator::float_unary,
        Dot => Translator::dot,
        IsNan | IsInf | IsFinite | IsNormal | SignBitSet => Translator::classify,
        FOrdEqual
        | FUnordEqual
        | FOrdNotEqual
        | FUnordNotEqual
        | FOrdLessThan
        | FUnordLessThan
        | FOrdGreaterThan
        | FUnordGreaterThan
        | FOrdLessThanEqual
        | FUnordLessThanEqual
        | FOrdGreaterThanEqual
        | FUnordGreaterThanEqual
        | LessOrGreater
        | Ordered
        | Unordered => Translator::compare_floats,

        AtomicLoad => Translator::atomic_load,
        AtomicCompareExchange | AtomicCompareExchangeWeak => Translator::compare_exchange,
        AtomicExchange | AtomicIIncrement | AtomicIDecrement | AtomicIAdd | AtomicISub
        | AtomicSMin | AtomicUMin | AtomicSMax | AtomicUMax | AtomicAnd | AtomicOr | AtomicXor
        | AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT => Translator::atomic_update,
        AtomicFlagTestAndSet => Translator::test_and_set,

        SampledImage => Translator::pair_with_sampler,
        Image => Translator::unpair_image,
        ImageRead | ImageSampleExplicitLod => Translator::read_image,
        ImageQuerySize | ImageQuerySizeLod => Translator::image_size,
        ImageQueryFormat | ImageQueryOrder | ImageQueryLevels => Translator::image_property,
        _ => return collective(op),
    }))
}

fn collective<'c, 'm>(op: Op) -> Result<Handler<'c, 'm>> {
    use Op::*;
    Ok(Handler::Expression(match op {
        GroupAsyncCopy => Translator::async_copy,
        GroupAll | GroupAny | GroupNonUniformAll | GroupNonUniformAny => Translator::vote,
        GroupBroadcast => Translator::group_broadcast,
        GroupNonUniformElect | GroupNonUniformBroadcastFirst | GroupNonUniformAllEqual => {
            Translator::with_first_lane
        }
        GroupNonUniformBallot => Translator::ballot,
        GroupNonUniformInverseBallot | GroupNonUniformBallotBitExtract => Translator::ballot_bit,
        GroupNonUniformBallotBitCount
        | GroupNonUniformBallotFindLSB
        | GroupNonUniformBallotFindMSB => Translator::count_ballot,
        GroupNonUniformBroadcast
        | GroupNonUniformShuffle
        | GroupNonUniformShuffleXor
        | GroupNonUniformShuffleUp
        | GroupNonUniformShuffleDown
        | GroupNonUniformRotateKHR
        | GroupNonUniformQuadBroadcast
        | GroupNonUniformQuadSwap
        | SubgroupShuffleINTEL
        | SubgroupShuffleXorINTEL => Translator::shuffle_lanes,
        SubgroupShuffleUpINTEL | SubgroupShuffleDownINTEL => Translator::shift_lanes,
        SubgroupBlockReadINTEL | SubgroupImageBlockReadINTEL => Translator::block_read,
        _ if super::group::combiner(op).is_some() => Translator::combine,
        _ => return Err(Problem::UnsupportedInstruction),
    }))
}
