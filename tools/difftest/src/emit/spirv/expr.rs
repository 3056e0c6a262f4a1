//! Expressions and plain memory access.

use super::Emitter;
use super::module::storage_class;
use crate::kernel::{self, Expr, Id, Math, Scalar, Type};
use spirv::{BuiltIn, Decoration, MemoryAccess, Op, OpenclStd100Op as Std, Word};

const ALIGNED: Word = MemoryAccess::ALIGNED.bits();

impl Emitter<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Word {
        use kernel::Op as Kind;
        let ty = expr.ty;
        let mut args: Vec<Word> = expr.args.iter().map(|arg| self.expr(arg)).collect();
        let op = match &expr.op {
            Kind::Const(bits) => return self.module.constant(ty, *bits),
            Kind::Arg(index) => return self.frame.shared[*index],
            Kind::Id(id) => return self.id(*id, ty),
            Kind::Math(math) if expr.args[0].ty.scalar.is_pointer() => {
                let addresses =
                    [args[0], args[1]].map(|at| self.typed(Op::ConvertPtrToU, Scalar::I64, &[at]));
                return self.math(*math, ty, &addresses);
            }
            Kind::Math(math) => return self.math(*math, ty, &args),
            Kind::Offset { stride, in_bounds } => {
                return self.offset(expr, &args, *stride, *in_bounds);
            }
            Kind::Load { align } => return self.load(&expr.args[0], args[0], ty, *align),
            Kind::Var(var) => {
                args.push(self.frame.vars[*var]);
                Op::Load
            }
            Kind::Region(region) => {
                args.extend(self.frame.regions[*region]);
                Op::Bitcast
            }
            Kind::Shuffle(picks) => {
                args.extend(picks);
                Op::VectorShuffle
            }
            Kind::Build => Op::CompositeConstruct,
            Kind::Extract => Op::VectorExtractDynamic,
            Kind::Insert => Op::VectorInsertDynamic,
            Kind::Repack => Op::Bitcast,
            Kind::ToGeneric => Op::PtrCastToGeneric,
        };
        self.typed(op, ty, &args)
    }

    fn id(&mut self, id: Id, ty: Type) -> Word {
        let (built_in, dim) = match id {
            Id::Global(dim) => (BuiltIn::GlobalInvocationId, Some(dim)),
            Id::Local(dim) => (BuiltIn::LocalInvocationId, Some(dim)),
            Id::Group(dim) => (BuiltIn::WorkgroupId, Some(dim)),
            Id::GlobalSize(dim) => (BuiltIn::GlobalSize, Some(dim)),
            Id::LocalSize(dim) => (BuiltIn::WorkgroupSize, Some(dim)),
            Id::Groups(dim) => (BuiltIn::NumWorkgroups, Some(dim)),
            Id::Offset(dim) => (BuiltIn::GlobalOffset, Some(dim)),
            Id::GlobalLinear => (BuiltIn::GlobalLinearId, None),
            Id::LocalLinear => (BuiltIn::LocalInvocationIndex, None),
            Id::SubGroup => (BuiltIn::SubgroupId, None),
            Id::SubGroupLocal => (BuiltIn::SubgroupLocalInvocationId, None),
            Id::SubGroupSize => (BuiltIn::SubgroupSize, None),
            Id::SubGroups => (BuiltIn::NumSubgroups, None),
        };
        let whole = if dim.is_some() {
            ty.scalar.vector(3)
        } else {
            ty
        };
        let variable = self.module.built_in(built_in, whole);
        let value = self.typed(Op::Load, whole, &[variable]);
        dim.map_or(value, |dim| {
            self.typed(Op::CompositeExtract, ty, &[value, dim as Word])
        })
    }

    pub(super) fn math(&mut self, math: Math, ty: Type, args: &[Word]) -> Word {
        let id = match instruction_for(math) {
            Instruction::Core(op) => self.typed(op, ty, args),
            Instruction::Extended(op) => {
                let ty = self.module.ty(ty);
                self.extended(op, ty, args)
            }
        };
        if math == Math::FToSSat {
            self.module
                .decorate(id, Decoration::SaturatedConversion, &[]);
        } else if math != math.wrapping() {
            let unsigned = math.promises_no_unsigned_wrap();
            self.module.extension("SPV_KHR_no_integer_wrap_decoration");
            self.module.decorate(
                id,
                if unsigned {
                    Decoration::NoUnsignedWrap
                } else {
                    Decoration::NoSignedWrap
                },
                &[],
            );
        }
        id
    }

    fn extended(&mut self, op: Std, ty: Word, args: &[Word]) -> Word {
        self.value(
            Op::ExtInst,
            ty,
            &[&[self.opencl_std, op as Word], args].concat(),
        )
    }

    /// Gives `value`, which is that of the expression `pointer`, a pointee.
    fn retype(&mut self, pointer: &Expr, value: Word, pointee: Word) -> Word {
        let ty = self
            .module
            .pointer_to(storage_class(pointer.space()), pointee);
        self.value(Op::Bitcast, ty, &[value])
    }

    pub(super) fn pointer_to(&mut self, pointer: &Expr, pointee: Word) -> Word {
        let value = self.expr(pointer);
        self.retype(pointer, value, pointee)
    }

    fn offset(&mut self, expr: &Expr, args: &[Word], stride: u32, in_bounds: bool) -> Word {
        let element = match Scalar::integer_of_size(stride) {
            Some(scalar) => self.module.ty(scalar),
            None => self.module.array_of(Scalar::I8, stride),
        };
        let base = self.retype(expr, args[0], element);
        let op = if in_bounds {
            Op::InBoundsPtrAccessChain
        } else {
            Op::PtrAccessChain
        };
        let ty = self.module.pointer_to(storage_class(expr.space()), element);
        let moved = self.value(op, ty, &[base, args[1]]);
        self.typed(Op::Bitcast, expr.ty, &[moved])
    }

    /// A vector of three goes through `vloadn` or `vstoren`, which must not touch a fourth component.
    fn access(&mut self, pointer: &Expr, value: Word, ty: Type) -> (Word, Option<Word>) {
        let pointee = self
            .module
            .ty(if ty.len == 3 { ty.scalar.into() } else { ty });
        (
            self.retype(pointer, value, pointee),
            (ty.len == 3).then(|| self.module.constant(Scalar::I64, 0)),
        )
    }

    fn load(&mut self, pointer: &Expr, value: Word, ty: Type, align: u32) -> Word {
        let result = self.module.ty(ty);
        match self.access(pointer, value, ty) {
            (at, Some(zero)) => self.extended(Std::vloadn, result, &[zero, at, ty.len]),
            (at, None) => self.value(Op::Load, result, &[at, ALIGNED, align]),
        }
    }

    pub(super) fn store(&mut self, pointer: &Expr, value: &Expr, align: u32) {
        let (at, stored) = (self.expr(pointer), self.expr(value));
        match self.access(pointer, at, value.ty) {
            (at, Some(zero)) => {
                let void = self.module.declare(Op::TypeVoid, None, &[]);
                self.extended(Std::vstoren, void, &[stored, zero, at]);
            }
            (at, None) => self.push(Op::Store, &[at, stored, ALIGNED, align]),
        }
    }

    pub(super) fn copy(
        &mut self,
        to: &Expr,
        from: &Expr,
        count: &Expr,
        unit: u32,
        as_struct: bool,
    ) {
        if let (kernel::Op::Const(fields @ 1..), Some(field), true) =
            (&count.op, Scalar::integer_of_size(unit), as_struct)
        {
            let fields = vec![self.module.ty(field); *fields as usize];
            let record = self.module.declare(Op::TypeStruct, None, &fields);
            let (to, from) = (self.pointer_to(to, record), self.pointer_to(from, record));
            let value = self.value(Op::Load, record, &[from, ALIGNED, unit]);
            return self.push(Op::Store, &[to, value, ALIGNED, unit]);
        }
        let bytes = match count.op {
            kernel::Op::Const(0) => return,
            kernel::Op::Const(count) => Expr::number(Scalar::I64, count as i64 * i64::from(unit)),
            _ => count
                .clone()
                .convert(Scalar::I64, false)
                .apply_number(Math::Mul, unit.into()),
        };
        let operands = [
            self.expr(to),
            self.expr(from),
            self.expr(&bytes),
            ALIGNED,
            unit,
        ];
        self.push(Op::CopyMemorySized, &operands);
    }
}

enum Instruction {
    Core(Op),
    Extended(Std),
}

fn instruction_for(math: Math) -> Instruction {
    use Instruction::{Core, Extended};
    match math {
        Math::Add | Math::AddNsw | Math::AddNuw => Core(Op::IAdd),
        Math::Sub | Math::SubNsw | Math::SubNuw => Core(Op::ISub),
        Math::Mul | Math::MulNsw | Math::MulNuw => Core(Op::IMul),
        Math::Shl | Math::ShlNsw => Core(Op::ShiftLeftLogical),
        Math::UDiv => Core(Op::UDiv),
        Math::SDiv => Core(Op::SDiv),
        Math::URem => Core(Op::UMod),
        Math::SRem => Core(Op::SRem),
        Math::And => Core(Op::BitwiseAnd),
        Math::Or => Core(Op::BitwiseOr),
        Math::Xor => Core(Op::BitwiseXor),
        Math::LShr => Core(Op::ShiftRightLogical),
        Math::AShr => Core(Op::ShiftRightArithmetic),
        Math::SMin => Extended(Std::s_min),
        Math::SMax => Extended(Std::s_max),
        Math::UMin => Extended(Std::u_min),
        Math::UMax => Extended(Std::u_max),
        Math::UMulHi => Extended(Std::u_mul_hi),
        Math::Rotate => Extended(Std::rotate),
        Math::SAddSat => Extended(Std::s_add_sat),
        Math::USubSat => Extended(Std::u_sub_sat),
        Math::Clz => Extended(Std::clz),
        Math::Popcount => Extended(Std::popcount),
        Math::Abs => Extended(Std::s_abs),
        Math::FAdd => Core(Op::FAdd),
        Math::FSub => Core(Op::FSub),
        Math::FMul => Core(Op::FMul),
        Math::FDiv => Core(Op::FDiv),
        Math::FNeg => Core(Op::FNegate),
        Math::FMin => Extended(Std::fmin),
        Math::FMax => Extended(Std::fmax),
        Math::Fma => Extended(Std::fma),
        Math::FAbs => Extended(Std::fabs),
        Math::Sqrt => Extended(Std::sqrt),
        Math::Floor => Extended(Std::floor),
        Math::Mad => Extended(Std::mad),
        Math::Rsqrt => Extended(Std::rsqrt),
        Math::Exp => Extended(Std::exp),
        Math::Log => Extended(Std::log),
        Math::Sin => Extended(Std::sin),
        Math::Eq => Core(Op::IEqual),
        Math::Ne => Core(Op::INotEqual),
        Math::ULt => Core(Op::ULessThan),
        Math::ULe => Core(Op::ULessThanEqual),
        Math::SLt => Core(Op::SLessThan),
        Math::SLe => Core(Op::SLessThanEqual),
        Math::FEq => Core(Op::FOrdEqual),
        Math::FLt => Core(Op::FOrdLessThan),
        Math::FLe => Core(Op::FOrdLessThanEqual),
        Math::FUnordNe => Core(Op::FUnordNotEqual),
        Math::FUnordLt => Core(Op::FUnordLessThan),
        Math::IsNan => Core(Op::IsNan),
        Math::Both => Core(Op::LogicalAnd),
        Math::Either => Core(Op::LogicalOr),
        Math::Differ => Core(Op::LogicalNotEqual),
        Math::Not => Core(Op::LogicalNot),
        Math::Select => Core(Op::Select),
        Math::UConvert => Core(Op::UConvert),
        Math::SConvert => Core(Op::SConvert),
        Math::FConvert => Core(Op::FConvert),
        Math::UToF => Core(Op::ConvertUToF),
        Math::SToF => Core(Op::ConvertSToF),
        Math::FToSSat => Core(Op::ConvertFToS),
        Math::Bitcast => Core(Op::Bitcast),
    }
}
