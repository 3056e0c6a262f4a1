//! Expressions. They may read memory but change nothing, and all their operands are evaluated.

use super::{Scalar, Space, Type};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expr {
    pub ty: Type,
    pub op: Op,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<Expr>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    /// The same bits in every component.
    Const(u64),
    Var(usize),
    Arg(usize),
    /// The address of a region's byte 0.
    Region(usize),
    Id(Id),
    Math(Math),
    /// A vector from scalars.
    Build,
    /// Vector, index.
    Extract,
    /// Vector, component, index.
    Insert,
    /// Components of two vectors laid end to end.
    Shuffle(Vec<u32>),
    /// Reinterprets an integer vector as another of the same size.
    Repack,
    /// Pointer, signed index.
    Offset {
        stride: u32,
        in_bounds: bool,
    },
    ToGeneric,
    Load {
        align: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Id {
    Global(usize),
    Local(usize),
    Group(usize),
    GlobalSize(usize),
    LocalSize(usize),
    Groups(usize),
    Offset(usize),
    GlobalLinear,
    LocalLinear,
    SubGroup,
    SubGroupLocal,
    SubGroupSize,
    SubGroups,
}

/// Operations that work on each component by itself. `Eq` to `ULe` also compare pointers.
/// `Mad` to `Sin` have no one result, and so are only for fast-math.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[rustfmt::skip]
pub enum Math {
    Add, Sub, Mul, Shl,
    AddNsw, SubNsw, MulNsw, ShlNsw, AddNuw, SubNuw, MulNuw,
    UDiv, SDiv, URem, SRem, And, Or, Xor, LShr, AShr,
    SMin, SMax, UMin, UMax, UMulHi, Rotate, SAddSat, USubSat, Clz, Popcount, Abs,
    FAdd, FSub, FMul, FDiv, FMin, FMax, Fma, FNeg, FAbs, Sqrt, Floor,
    Mad, Rsqrt, Exp, Log, Sin,
    Eq, Ne, ULt, ULe, SLt, SLe, FEq, FLt, FLe, FUnordNe, FUnordLt, IsNan,
    Both, Either, Differ, Not, Select,
    UConvert, SConvert, FConvert, UToF, SToF, FToSSat, Bitcast,
}

impl Math {
    /// The same operation with no promise that it does not overflow.
    pub fn wrapping(self) -> Self {
        match self {
            Self::AddNsw | Self::AddNuw => Self::Add,
            Self::SubNsw | Self::SubNuw => Self::Sub,
            Self::MulNsw | Self::MulNuw => Self::Mul,
            Self::ShlNsw => Self::Shl,
            other => other,
        }
    }

    pub fn promises_no_unsigned_wrap(self) -> bool {
        matches!(self, Self::AddNuw | Self::SubNuw | Self::MulNuw)
    }
}

impl Id {
    pub fn is_of_sub_groups(self) -> bool {
        matches!(
            self,
            Self::SubGroup | Self::SubGroupLocal | Self::SubGroupSize | Self::SubGroups
        )
    }
}

impl From<Id> for Expr {
    fn from(id: Id) -> Self {
        Self::new(
            if id.is_of_sub_groups() {
                Scalar::I32
            } else {
                Scalar::I64
            },
            Op::Id(id),
            [],
        )
    }
}

impl Expr {
    pub fn new(ty: impl Into<Type>, op: Op, args: impl Into<Vec<Self>>) -> Self {
        Self {
            ty: ty.into(),
            op,
            args: args.into(),
        }
    }

    pub fn math(ty: impl Into<Type>, math: Math, args: impl Into<Vec<Self>>) -> Self {
        Self::new(ty, Op::Math(math), args)
    }

    /// `value` as a constant of any type but a pointer.
    pub fn number(ty: impl Into<Type>, value: i64) -> Self {
        let ty: Type = ty.into();
        let bits = match ty.scalar.is_float() {
            true => ty.scalar.round(value as f64),
            false => ty.scalar.wrap(value as u64),
        };
        Self::new(ty, Op::Const(bits), [])
    }

    pub fn apply(self, math: Math, other: Self) -> Self {
        Self::math(self.ty, math, [self, other])
    }

    pub fn apply_number(self, math: Math, value: i64) -> Self {
        let other = Self::number(self.ty, value);
        self.apply(math, other)
    }

    pub fn compare(self, math: Math, other: Self) -> Self {
        Self::math(self.ty.of(Scalar::Bool), math, [self, other])
    }

    pub fn compare_number(self, math: Math, value: i64) -> Self {
        let other = Self::number(self.ty, value);
        self.compare(math, other)
    }

    pub fn select(self, yes: Self, no: Self) -> Self {
        Self::math(yes.ty, Math::Select, [self, yes, no])
    }

    /// Converts each component, reading an integer as `signed` or not.
    pub fn convert(self, to: Scalar, signed: bool) -> Self {
        let (from, ty) = (self.ty.scalar, self.ty.of(to));
        let math = match (from.is_float(), to.is_float()) {
            _ if from == to => return self,
            _ if from == Scalar::Bool => {
                return self.select(Self::number(ty, 3), Self::number(ty, 0));
            }
            (true, _) if to == Scalar::Bool => return self.compare_number(Math::FLt, 1),
            (false, _) if to == Scalar::Bool => {
                return self.apply_number(Math::And, 1).compare_number(Math::Ne, 0);
            }
            (true, true) => Math::FConvert,
            (true, false) => Math::FToSSat,
            (false, true) if signed => Math::SToF,
            (false, true) => Math::UToF,
            (false, false) if signed => Math::SConvert,
            (false, false) => Math::UConvert,
        };
        Self::math(ty, math, [self])
    }

    /// Replaces NaN, whose bits no executor has to agree on.
    pub fn without_nan(self) -> Self {
        let is_nan = Self::math(self.ty.of(Scalar::Bool), Math::IsNan, [self.clone()]);
        is_nan.select(Self::number(self.ty, 7), self)
    }

    pub fn offset(self, index: Self, stride: u32, in_bounds: bool) -> Self {
        Self::new(self.ty, Op::Offset { stride, in_bounds }, [self, index])
    }

    pub fn load(self, ty: impl Into<Type>, align: u32) -> Self {
        Self::new(ty, Op::Load { align }, [self])
    }

    pub fn generic(self) -> Self {
        match self.space() {
            Space::Generic => self,
            _ => Self::new(Scalar::Pointer(Space::Generic), Op::ToGeneric, [self]),
        }
    }

    /// The address space of a pointer.
    pub fn space(&self) -> Space {
        match self.ty.scalar {
            Scalar::Pointer(space) => space,
            other => panic!("{other:?} is used as a pointer"),
        }
    }

    pub fn visit(&mut self, visitor: &mut dyn FnMut(&mut Self)) {
        visitor(self);
        self.args.iter_mut().for_each(|arg| arg.visit(visitor));
    }
}
