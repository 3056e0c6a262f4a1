//! The operations of our SSA form.

use std::rc::Rc;

use super::{AbiType, Block, Tile, Type};
use ursa_ir::Field;
pub use ursa_ir::intrinsics::{Combiner, Scan};

/// An enum whose variants each have a code in LLVM's API, and a keyword in its text.
macro_rules! keywords {
    ($name:ident: $codes:ident { $($variant:ident = $code:ident $word:literal),* $(,)? }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(clippy::enum_variant_names, reason = "the names are LLVM's")]
        pub enum $name { $($variant),* }

        impl $name {
            pub fn import(code: ursa_llvm::$codes) -> Option<Self> {
                let table = [$((ursa_llvm::$codes::$code, Self::$variant)),*];
                table.into_iter().find(|entry| entry.0 == code).map(|entry| entry.1)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $word),* })
            }
        }
    };
}

keywords!(Binary: Opcode {
    Add = LLVMAdd "add", Sub = LLVMSub "sub", Mul = LLVMMul "mul", UDiv = LLVMUDiv "udiv",
    SDiv = LLVMSDiv "sdiv", URem = LLVMURem "urem", SRem = LLVMSRem "srem", Shl = LLVMShl "shl",
    LShr = LLVMLShr "lshr", AShr = LLVMAShr "ashr", And = LLVMAnd "and", Or = LLVMOr "or",
    Xor = LLVMXor "xor",
});

impl Binary {
    pub fn divides(self) -> bool {
        matches!(
            self,
            Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem
        )
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Binary::SDiv | Binary::SRem | Binary::AShr)
    }

    pub fn shifts(self) -> bool {
        matches!(self, Binary::Shl | Binary::LShr | Binary::AShr)
    }
}

keywords!(Predicate: IntPredicate {
    Eq = LLVMIntEQ "eq", Ne = LLVMIntNE "ne", Ult = LLVMIntULT "ult", Ule = LLVMIntULE "ule",
    Ugt = LLVMIntUGT "ugt", Uge = LLVMIntUGE "uge", Slt = LLVMIntSLT "slt", Sle = LLVMIntSLE "sle",
    Sgt = LLVMIntSGT "sgt", Sge = LLVMIntSGE "sge",
});

impl Predicate {
    /// The predicate that gives the same answer with its operands exchanged.
    pub fn swapped(self) -> Self {
        use Predicate::*;
        match self {
            Eq | Ne => self,
            Ult => Ugt,
            Ule => Uge,
            Ugt => Ult,
            Uge => Ule,
            Slt => Sgt,
            Sle => Sge,
            Sgt => Slt,
            Sge => Sle,
        }
    }

    /// Whether it holds for small left operands, and not for large ones.
    pub fn is_less(self) -> bool {
        matches!(
            self,
            Predicate::Ult | Predicate::Ule | Predicate::Slt | Predicate::Sle
        )
    }

    /// Whether the answer changes between `right - 1` and `right`, not `right` and `right + 1`.
    pub fn changes_at_bound(self) -> bool {
        matches!(
            self,
            Predicate::Ult | Predicate::Uge | Predicate::Slt | Predicate::Sge
        )
    }

    pub fn is_signed(self) -> bool {
        matches!(
            self,
            Predicate::Slt | Predicate::Sle | Predicate::Sgt | Predicate::Sge
        )
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Predicate::Eq | Predicate::Ne)
    }
}

keywords!(FloatOp: Opcode {
    Add = LLVMFAdd "fadd", Sub = LLVMFSub "fsub", Mul = LLVMFMul "fmul", Div = LLVMFDiv "fdiv",
    Rem = LLVMFRem "frem", Neg = LLVMFNeg "fneg", Compare = LLVMFCmp "fcmp",
});

keywords!(FloatPredicate: FloatPredicate {
    Oeq = LLVMRealOEQ "oeq", One = LLVMRealONE "one", Olt = LLVMRealOLT "olt",
    Ole = LLVMRealOLE "ole", Ogt = LLVMRealOGT "ogt", Oge = LLVMRealOGE "oge",
    Ord = LLVMRealORD "ord", Ueq = LLVMRealUEQ "ueq", Une = LLVMRealUNE "une",
    Ult = LLVMRealULT "ult", Ule = LLVMRealULE "ule", Ugt = LLVMRealUGT "ugt",
    Uge = LLVMRealUGE "uge", Uno = LLVMRealUNO "uno", False = LLVMRealPredicateFalse "false",
    True = LLVMRealPredicateTrue "true",
});

keywords!(Cast: Opcode {
    Trunc = LLVMTrunc "trunc", ZExt = LLVMZExt "zext", SExt = LLVMSExt "sext",
    FpTrunc = LLVMFPTrunc "fptrunc", FpExt = LLVMFPExt "fpext", FpToUi = LLVMFPToUI "fptoui",
    FpToSi = LLVMFPToSI "fptosi", UiToFp = LLVMUIToFP "uitofp", SiToFp = LLVMSIToFP "sitofp",
    PtrToInt = LLVMPtrToInt "ptrtoint", IntToPtr = LLVMIntToPtr "inttoptr",
    BitCast = LLVMBitCast "bitcast",
});

keywords!(RmwOp: AtomicOp {
    Exchange = LLVMAtomicRMWBinOpXchg "xchg", SMax = LLVMAtomicRMWBinOpMax "max",
    SMin = LLVMAtomicRMWBinOpMin "min", Add = LLVMAtomicRMWBinOpAdd "add",
    Sub = LLVMAtomicRMWBinOpSub "sub", And = LLVMAtomicRMWBinOpAnd "and",
    Nand = LLVMAtomicRMWBinOpNand "nand", Or = LLVMAtomicRMWBinOpOr "or",
    Xor = LLVMAtomicRMWBinOpXor "xor", UMax = LLVMAtomicRMWBinOpUMax "umax",
    UMin = LLVMAtomicRMWBinOpUMin "umin", FAdd = LLVMAtomicRMWBinOpFAdd "fadd",
    FSub = LLVMAtomicRMWBinOpFSub "fsub", FMax = LLVMAtomicRMWBinOpFMax "fmax",
    FMin = LLVMAtomicRMWBinOpFMin "fmin",
});

impl RmwOp {
    /// How the operands of several updates join into one, if the order does not matter.
    pub fn operator(self) -> Option<Combiner> {
        match self {
            RmwOp::Add | RmwOp::Sub => Some(Combiner::Add),
            RmwOp::And => Some(Combiner::And),
            RmwOp::Or => Some(Combiner::Or),
            RmwOp::Xor => Some(Combiner::Xor),
            RmwOp::SMax => Some(Combiner::SMax),
            RmwOp::SMin => Some(Combiner::SMin),
            RmwOp::UMax => Some(Combiner::UMax),
            RmwOp::UMin => Some(Combiner::UMin),
            RmwOp::FMax => Some(Combiner::FMax),
            RmwOp::FMin => Some(Combiner::FMin),
            RmwOp::Exchange | RmwOp::Nand | RmwOp::FAdd | RmwOp::FSub => None,
        }
    }
}

keywords!(Ordering: AtomicOrdering {
    Unordered = LLVMAtomicOrderingUnordered "unordered",
    Relaxed = LLVMAtomicOrderingMonotonic "monotonic",
    Acquire = LLVMAtomicOrderingAcquire "acquire", Release = LLVMAtomicOrderingRelease "release",
    AcqRel = LLVMAtomicOrderingAcquireRelease "acq_rel",
    SeqCst = LLVMAtomicOrderingSequentiallyConsistent "seq_cst",
});

/// A value that the code around the kernel supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The inner loop's counter, which the lanes run along.
    Item,
    /// The outer loop's counter.
    Outer,
    /// The item's place in its chunk.
    Lane,
    Frame(Field),
    /// The argument block.
    Arguments,
    /// What the argument block holds at this offset.
    Argument(u64),
    Local,
    /// An address in the chunk's private memory.
    Private(u64),
    Exchange(Exchange),
}

/// The arrays through which a work-group collective passes its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exchange {
    /// Whose value a broadcast takes.
    Sender,
    Input,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collective {
    Scan(Scan, Combiner),
    /// Takes the value of the item or lane that the second operand names.
    Shuffle,
}

/// The step that turns a collective's input array into its output array.
#[derive(Clone, Copy, Debug)]
pub struct Combine {
    pub collective: Collective,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Access {
    pub align: u32,
    pub volatile: bool,
    pub ordering: Option<Ordering>,
}

impl Access {
    pub fn plain(align: u32) -> Self {
        Access {
            align,
            volatile: false,
            ordering: None,
        }
    }

    pub fn is_plain(&self) -> bool {
        !self.volatile && self.ordering.is_none()
    }
}

/// The promises of an integer operation, which hold in every lane whose result is used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NoWrap {
    pub signed: bool,
    pub unsigned: bool,
}

/// An LLVM intrinsic that works on vectors as it does on scalars.
#[derive(Debug)]
pub struct Intrinsic {
    pub name: &'static str,
    pub flags: String,
    /// A constant last operand, with its type, that stays scalar.
    pub immediate: Option<String>,
}

/// A function that each lane calls in turn. The call's operands are the scalars of its parameters.
#[derive(Debug)]
pub struct Callee {
    pub name: String,
    /// The calling convention and the result's attributes.
    pub convention: String,
    pub result: AbiType,
    /// Each parameter's type and attributes.
    pub parameters: Vec<(AbiType, String)>,
}

/// The address `base + lane * lane_stride + extend(index) * scale`, of operands base and index.
#[derive(Clone, Copy, Debug)]
pub struct Indexed {
    pub lane_stride: i64,
    pub scale: i64,
    pub signed: bool,
}

#[derive(Clone, Debug)]
pub enum Op {
    /// Sign-extended from its type.
    Int(i64),
    /// Any other number, or an address in a global, as LLVM writes it.
    Literal(Rc<str>),
    Source(Source),
    Phi(Vec<Block>),

    /// No division traps: a bad divisor gives an arbitrary result.
    Binary(Binary, NoWrap),
    Compare(Predicate),
    /// With its fast-math flags and, for a comparison, its predicate.
    Float(FloatOp, Rc<str>),
    Cast(Cast),
    Select,
    Freeze,
    Intrinsic(Rc<Intrinsic>),
    /// A pointer plus a number of bytes.
    PtrAdd,
    Indexed(Indexed),
    /// An address, of operands that are the addresses of its rows. If two more follow, it is a tile
    /// only while the first of those is true, and is always the second.
    Tiled(Rc<Tile>),
    /// What this lane of the operand holds, whether it is active or not.
    Pick(u32),
    /// Its operand, but varying whatever the shape of that.
    Spread,

    Load(Access),
    /// Loads this many neighbours of one type, which [`Op::Extract`] picks from.
    LoadFields(Access, Type, u32),
    /// Of an address and one value, or several of one type that go side by side.
    Store(Access),
    AtomicRmw(RmwOp, Ordering),
    /// Of an address, the expected value and the new one. Gives the old value.
    CompareExchange(Ordering, Ordering),
    Fence(Ordering),
    /// Keeps memory accesses on their side, and costs nothing.
    CompilerFence,
    SubGroupBarrier,
    Call(Rc<Callee>),
    /// One scalar of the result of its operand.
    Extract(usize),
    SubGroup(Collective),
    Ballot,
    /// In a sieve, runs the whole kernel for the item that is its operand.
    RunItem,
    /// [`INSIDE`](crate::INSIDE) with this alignment, of an address, a start and a count.
    Inside(u32),
    /// A call of [`REDIRECT`](crate::REDIRECT).
    Redirect(Rc<Callee>),
    /// One call of [`WATCH`](ursa_ir::intrinsics::WATCH) for the chunk, of its parameters. Gives the taint.
    Watch,

    // The passes remove the rest.
    Alloca {
        bytes: u64,
        align: u32,
    },
    /// Of a destination, a byte and a length.
    MemSet {
        align: u32,
    },
    /// Of a destination, a source and a length. The ranges may overlap.
    MemMove {
        align: u32,
    },
    AddressSpace,
    Barrier,
    Group(Collective),
}

impl Op {
    /// Whether the result depends on the operands alone, so that it can be computed anywhere.
    pub fn is_pure(&self) -> bool {
        matches!(
            self,
            Op::Int(_)
                | Op::Literal(_)
                | Op::Source(_)
                | Op::Binary(..)
                | Op::Compare(_)
                | Op::Float(..)
                | Op::Cast(_)
                | Op::Select
                | Op::Freeze
                | Op::Intrinsic(_)
                | Op::PtrAdd
                | Op::Indexed(_)
                | Op::Tiled(_)
                | Op::Pick(_)
                | Op::Spread
        )
    }

    /// Whether it must run even if nothing uses its result.
    pub fn has_effect(&self) -> bool {
        match self {
            Op::Load(access) => !access.is_plain(),
            Op::Phi(_) | Op::Extract(_) | Op::SubGroup(_) | Op::Ballot | Op::Inside(_) => false,
            Op::LoadFields(..) | Op::Alloca { .. } | Op::AddressSpace => false,
            _ => !self.is_pure(),
        }
    }

    /// Whether its first operand is an address that it reads or writes.
    pub fn accesses_memory(&self) -> bool {
        matches!(
            self,
            Op::Load(_)
                | Op::LoadFields(..)
                | Op::Store(_)
                | Op::AtomicRmw(..)
                | Op::CompareExchange(..)
        )
    }

    /// Whether it takes many cycles.
    pub fn is_slow(&self) -> bool {
        match self {
            Op::Binary(binary, _) => binary.divides(),
            Op::Float(arithmetic, _) => matches!(arithmetic, FloatOp::Div | FloatOp::Rem),
            Op::Intrinsic(intrinsic) => intrinsic.name == "sqrt",
            Op::Watch => true,
            _ => false,
        }
    }
}
