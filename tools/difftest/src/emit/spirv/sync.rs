//! Atomics, barriers and collectives.

use super::Emitter;
use crate::kernel::{
    Access, Atomic, Collective, Expr, Math, OldValue, Primitive, Scalar, Scope, Space,
};
use spirv::{Capability, GroupOperation, MemorySemantics, Op, Word};

const ALL_MEMORY: MemorySemantics =
    MemorySemantics::WORKGROUP_MEMORY.union(MemorySemantics::CROSS_WORKGROUP_MEMORY);
const ALL_MEMORY_IN_ORDER: MemorySemantics =
    ALL_MEMORY.union(MemorySemantics::SEQUENTIALLY_CONSISTENT);

impl Emitter<'_> {
    fn scope(&mut self, scope: Scope) -> Word {
        self.module.int(match scope {
            Scope::Group => spirv::Scope::Workgroup,
            Scope::SubGroup => spirv::Scope::Subgroup,
        } as Word)
    }

    pub(super) fn barrier(&mut self, scope: Scope) {
        let (scope, semantics) = (
            self.scope(scope),
            self.module.int(ALL_MEMORY_IN_ORDER.bits()),
        );
        self.push(Op::ControlBarrier, &[scope, scope, semantics]);
    }

    /// The pointer, scope and semantics of an atomic instruction.
    fn atomic_target(&mut self, pointer: &Expr, ty: Scalar, relaxed: bool) -> [Word; 3] {
        let scope = if pointer.space() == Space::Local {
            spirv::Scope::Workgroup
        } else {
            spirv::Scope::Device
        };
        let semantics = if relaxed {
            0
        } else {
            ALL_MEMORY_IN_ORDER.bits()
        };
        let pointee = self.module.ty(ty);
        [
            self.pointer_to(pointer, pointee),
            self.module.int(scope as Word),
            self.module.int(semantics),
        ]
    }

    pub(super) fn atomic(&mut self, atomic: &Atomic) {
        let ty = atomic.value.ty;
        let target = self.atomic_target(&atomic.pointer, ty.scalar, atomic.relaxed);
        let value = self.expr(&atomic.value);
        if ty.scalar.is_float() {
            self.enable_float_atomics();
        }
        let old = match atomic_instruction(atomic.op).filter(|_| !atomic.by_swapping) {
            Some(op) => self.typed(op, ty, &[&target[..], &[value]].concat()),
            None => self.swap_loop(atomic, target, value),
        };
        match &atomic.old_value {
            OldValue::Unused => {}
            OldValue::Kept(var) => self.assign(*var, old),
            OldValue::Summed(sum) => {
                let new = self.math(atomic.op, ty, &[old, value]);
                let squares = [new, old].map(|value| self.math(Math::Mul, ty, &[value, value]));
                let change = self.math(Math::Sub, ty, &squares);
                let target = self.atomic_target(sum, ty.scalar, true);
                self.typed(Op::AtomicIAdd, ty, &[&target[..], &[change]].concat());
            }
        }
    }

    pub(super) fn primitive(&mut self, primitive: &Primitive) {
        let both = MemorySemantics::ACQUIRE_RELEASE;
        let (op, order) = match primitive.access {
            Access::Load => (Op::AtomicLoad, MemorySemantics::ACQUIRE),
            Access::Store => (Op::AtomicStore, MemorySemantics::RELEASE),
            Access::Exchange => (Op::AtomicExchange, both),
            Access::CompareExchange => (Op::AtomicCompareExchange, both),
            Access::Add => (Op::AtomicIAdd, both),
            Access::Or => (Op::AtomicOr, both),
            Access::And => (Op::AtomicAnd, both),
        };
        let mut operands = self
            .atomic_target(&primitive.pointer, Scalar::I32, false)
            .to_vec();
        if !primitive.seq_cst {
            operands[2] = self.module.int(ALL_MEMORY.union(order).bits());
        }
        if op == Op::AtomicCompareExchange {
            operands.push(
                self.module
                    .int(ALL_MEMORY.union(MemorySemantics::ACQUIRE).bits()),
            );
        }
        operands.extend(primitive.operands.iter().rev().map(|arg| self.expr(arg)));
        if op == Op::AtomicStore {
            return self.push(op, &operands);
        }
        let old = self.typed(op, Scalar::I32, &operands);
        self.assign(primitive.var, old);
    }

    fn enable_float_atomics(&mut self) {
        use Capability::*;
        self.module.extension("SPV_EXT_shader_atomic_float_add");
        self.module.extension("SPV_EXT_shader_atomic_float_min_max");
        [
            AtomicFloat32AddEXT,
            AtomicFloat64AddEXT,
            AtomicFloat32MinMaxEXT,
            AtomicFloat64MinMaxEXT,
        ]
        .into_iter()
        .for_each(|capability| self.module.require(capability));
    }

    fn swap_loop(
        &mut self,
        atomic: &Atomic,
        [pointer, scope, semantics]: [Word; 3],
        value: Word,
    ) -> Word {
        let (ty, relaxed) = (atomic.value.ty, self.module.int(0));
        let [after] = self.labels();
        let retry = self.begin_loop();
        let old = self.typed(Op::AtomicLoad, ty, &[pointer, scope, relaxed]);
        let new = self.math(atomic.op, ty, &[old, value]);
        let found = self.typed(
            Op::AtomicCompareExchange,
            ty,
            &[pointer, scope, semantics, relaxed, new, old],
        );
        let swapped = self.typed(Op::IEqual, Scalar::Bool, &[found, old]);
        self.end(
            Op::BranchConditional,
            &[swapped, after, retry],
            &[after, retry],
        );
        self.begin(after);
        old
    }

    pub(super) fn collective(&mut self, var: usize, scope: Scope, op: Collective, args: &[Expr]) {
        let mut operands = vec![self.scope(scope)];
        let mut combining = |kind: GroupOperation, math| {
            operands.push(kind as Word);
            combining_instructions(math)
        };
        let (for_group, for_sub_group) = match op {
            Collective::Reduce(math) => combining(GroupOperation::Reduce, math),
            Collective::Inclusive(math) => combining(GroupOperation::InclusiveScan, math),
            Collective::Exclusive(math) => combining(GroupOperation::ExclusiveScan, math),
            Collective::Any => (Some(Op::GroupAny), Op::GroupNonUniformAny),
            Collective::All => (Some(Op::GroupAll), Op::GroupNonUniformAll),
            Collective::Pick => (Some(Op::GroupBroadcast), Op::GroupNonUniformShuffle),
            Collective::First => (None, Op::GroupNonUniformBroadcastFirst),
            Collective::Elect => (None, Op::GroupNonUniformElect),
            Collective::Ballot => (None, Op::GroupNonUniformBallot),
        };
        let instruction = for_group
            .filter(|_| scope == Scope::Group)
            .unwrap_or(for_sub_group);
        self.enable(instruction, scope);
        operands.extend(args.iter().map(|arg| self.expr(arg)));
        let result = self.typed(instruction, op.result_type(args), &operands);
        self.assign(var, result);
    }

    fn enable(&mut self, instruction: Op, scope: Scope) {
        use Capability::*;
        if scope == Scope::SubGroup {
            [
                GroupNonUniformVote,
                GroupNonUniformArithmetic,
                GroupNonUniformBallot,
                GroupNonUniformShuffle,
            ]
            .into_iter()
            .for_each(|capability| self.module.require(capability));
        } else if instruction as Word >= Op::GroupIMulKHR as Word {
            self.module.extension("SPV_KHR_uniform_group_instructions");
            self.module.require(GroupUniformArithmeticKHR);
        }
    }
}

fn atomic_instruction(math: Math) -> Option<Op> {
    Some(match math {
        Math::Add => Op::AtomicIAdd,
        Math::Sub => Op::AtomicISub,
        Math::And => Op::AtomicAnd,
        Math::Or => Op::AtomicOr,
        Math::Xor => Op::AtomicXor,
        Math::SMin => Op::AtomicSMin,
        Math::SMax => Op::AtomicSMax,
        Math::UMin => Op::AtomicUMin,
        Math::UMax => Op::AtomicUMax,
        Math::FAdd => Op::AtomicFAddEXT,
        Math::FMin => Op::AtomicFMinEXT,
        Math::FMax => Op::AtomicFMaxEXT,
        _ => return None,
    })
}

/// For a group, and for a sub-group.
fn combining_instructions(math: Math) -> (Option<Op>, Op) {
    let (for_group, for_sub_group) = match math {
        Math::Add => (Op::GroupIAdd, Op::GroupNonUniformIAdd),
        Math::Mul => (Op::GroupIMulKHR, Op::GroupNonUniformIMul),
        Math::And => (Op::GroupBitwiseAndKHR, Op::GroupNonUniformBitwiseAnd),
        Math::Or => (Op::GroupBitwiseOrKHR, Op::GroupNonUniformBitwiseOr),
        Math::Xor => (Op::GroupBitwiseXorKHR, Op::GroupNonUniformBitwiseXor),
        Math::SMin => (Op::GroupSMin, Op::GroupNonUniformSMin),
        Math::SMax => (Op::GroupSMax, Op::GroupNonUniformSMax),
        Math::UMin => (Op::GroupUMin, Op::GroupNonUniformUMin),
        Math::UMax => (Op::GroupUMax, Op::GroupNonUniformUMax),
        Math::FAdd => (Op::GroupFAdd, Op::GroupNonUniformFAdd),
        Math::FMin => (Op::GroupFMin, Op::GroupNonUniformFMin),
        Math::FMax => (Op::GroupFMax, Op::GroupNonUniformFMax),
        _ => unreachable!("no collective combines with {math:?}"),
    };
    (Some(for_group), for_sub_group)
}
