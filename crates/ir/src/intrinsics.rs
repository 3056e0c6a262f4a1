//! The functions through which scalar IR asks for ids, barriers and collectives.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use crate::types::{Kind, Type};
use crate::value::list;

/// The entry of a translated kernel: `void (ptr arguments)`.
pub const KERNEL: &str = "ursa.kernel";
/// Precedes a function's symbol, to name its stable address.
pub const ADDRESS_PREFIX: &str = "ursa.address.";
/// `{ i64, i32 } (i1 wanted, i64 lanes, i64 site, i64 item, ptr, i64, ptr, i64, ptr, i64)`, where each
/// of the three pointers comes with its stride from lane to lane.
///
/// In scalar IR there is one lane, and the strides are 0. Vector code makes one call for the lanes
/// that want it, with the item of lane 0. The result is a bit for each lane that gets a taint, and
/// that taint; scalar IR reads only the second.
pub const WATCH: &str = "ursa.watch";
/// The stride of a pointer to an array, which has each lane's own.
pub const LISTED: i64 = i64::MIN;
/// Starts the name of each [`Intrinsic::ByteDot`].
pub const BYTE_DOT_PREFIX: &str = "ursa.dot.";
/// `i32 (ptr format, ptr descriptors, ptr values, i32 count)`. `descriptors` has an `i32` for each
/// argument: lanes, element bits << 8, and kind << 16 (0 integer, 1 float, 2 pointer). `values`
/// has an `i64` for each element: an integer zero-extended, a float as a double, or an address.
pub const HOST_PRINTF: &str = "ursa.host.printf";
/// `void (ptr expression, ptr file, i32 line, ptr function)`, then three `i64` global ids and
/// three local ones.
pub const HOST_ASSERT_FAIL: &str = "ursa.host.assert_fail";
/// `void ()`: waits for the other groups, if the launch is cooperative. One item of a group calls it.
pub const HOST_GRID_BARRIER: &str = "ursa.host.grid_barrier";
/// `i64 ()`: the nanoseconds of the clock that events are timed by.
pub const HOST_CLOCK: &str = "ursa.host.clock";

/// The answers of [`Intrinsic::AddressSpace`].
pub const PRIVATE_SPACE: u32 = 0;
pub const GLOBAL_SPACE: u32 = 1;
pub const LOCAL_SPACE: u32 = 3;

/// Declares an enum whose variants each stand for one part of an intrinsic's name.
macro_rules! name_parts {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.name() == name)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

name_parts! {
    /// A fact about one dimension of the launch.
    RangeQuery {
        GlobalId = "global_id", LocalId = "local_id", GroupId = "group_id",
        LocalSize = "local_size", NumGroups = "num_groups", GlobalSize = "global_size",
        GlobalOffset = "global_offset", EnqueuedLocalSize = "enqueued_local_size",
    }
}

name_parts! {
    /// A fact about sub-groups.
    SubGroupQuery {
        MaxSize = "sub_group_max_size", Size = "sub_group_size", Id = "sub_group_id",
        LocalId = "sub_group_local_id", Count = "num_sub_groups",
    }
}

name_parts! {
    /// Who takes part in a collective: the whole work-group, or a sub-group's active lanes.
    Scope { Group = "group", SubGroup = "sub_group" }
}

name_parts! {
    /// Whose values make a work-item's result: all, those up to its own, or those before it.
    Scan { Reduce = "reduce", Inclusive = "inclusive", Exclusive = "exclusive" }
}

name_parts! {
    /// How a collective combines two values.
    Combiner {
        Add = "add", Mul = "mul", SMin = "smin", SMax = "smax", UMin = "umin", UMax = "umax",
        And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FMul = "fmul", FMin = "fmin", FMax = "fmax",
    }
}

name_parts! {
    /// The type of a collective's value. Its name is LLVM's.
    Element {
        I8 = "i8", I16 = "i16", I32 = "i32", I64 = "i64",
        Half = "half", Float = "float", Double = "double",
    }
}

name_parts! {
    /// How a product reads its two operands. Of mixed ones, the unsigned comes first.
    Signs { Unsigned = "uu", Mixed = "us", Signed = "ss" }
}

impl Combiner {
    pub fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FMul | Self::FMin | Self::FMax)
    }
}

impl Element {
    pub fn bits(self) -> u32 {
        match self {
            Self::I8 => 8,
            Self::I16 | Self::Half => 16,
            Self::I32 | Self::Float => 32,
            Self::I64 | Self::Double => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    pub fn ty(self) -> Type {
        let kind = if self.is_float() {
            Kind::Float
        } else {
            Kind::Int
        };
        Type::scalar(kind, self.bits())
    }
}

/// One intrinsic. It displays as its name, without the `@`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// `ptr ()`: the group's local memory, aligned to 128 bytes.
    LocalBase,
    /// `i64 (i32 dimension)`, where the dimension is a constant from 0 to 2.
    Range(RangeQuery),
    /// `i64 ()`.
    LocalLinearId,
    /// `i32 ()`.
    WorkDim,
    /// `i32 ()`.
    SubGroup(SubGroupQuery),
    /// `i32 (ptr)`: [`PRIVATE_SPACE`], [`GLOBAL_SPACE`] or [`LOCAL_SPACE`].
    AddressSpace,
    /// `void ()`.
    Barrier(Scope),
    /// `T (T)`. Over a work-group it is also a barrier.
    Collective(Scope, Scan, Combiner, Element),
    /// `T (T, i64 linear_local_id)`, over the work-group, and also a barrier.
    Broadcast(Element),
    /// `T (T, i32 lane)`. The lane is taken modulo the sub-group's largest size.
    Shuffle(Element),
    /// `i64 (i1)`: a bit for each active lane that passed true.
    Ballot,
    /// `i32 (i32, i32)`: the dot product of the words' bytes.
    ByteDot(Signs),
}

impl Intrinsic {
    /// Every intrinsic.
    pub fn all() -> Vec<Self> {
        let mut all = vec![
            Self::LocalBase,
            Self::LocalLinearId,
            Self::WorkDim,
            Self::AddressSpace,
            Self::Ballot,
        ];
        all.extend(RangeQuery::ALL.iter().copied().map(Self::Range));
        all.extend(SubGroupQuery::ALL.iter().copied().map(Self::SubGroup));
        all.extend(Scope::ALL.iter().copied().map(Self::Barrier));
        all.extend(Signs::ALL.iter().copied().map(Self::ByteDot));
        for &element in Element::ALL {
            all.extend([Self::Broadcast(element), Self::Shuffle(element)]);
            let combiners = Combiner::ALL.iter();
            for &combiner in combiners.filter(|c| c.is_float() == element.is_float()) {
                for &scope in Scope::ALL {
                    let collective = |&scan| Self::Collective(scope, scan, combiner, element);
                    all.extend(Scan::ALL.iter().map(collective));
                }
            }
        }
        all
    }

    /// The intrinsic of this name, given without the `@`.
    pub fn from_name(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<HashMap<String, Intrinsic>> = LazyLock::new(|| {
            let all = Intrinsic::all().into_iter();
            all.map(|each| (each.to_string(), each)).collect()
        });
        // Other threads would wait for ever for a table that was left half made.
        ursa_os::recover::uninterrupted(|| BY_NAME.get(name).copied())
    }

    /// Who meets at it, if it is a barrier or a collective.
    pub fn scope(self) -> Option<Scope> {
        match self {
            Self::Barrier(scope) | Self::Collective(scope, ..) => Some(scope),
            Self::Broadcast(_) => Some(Scope::Group),
            Self::Shuffle(_) | Self::Ballot => Some(Scope::SubGroup),
            _ => None,
        }
    }

    /// The types of its result and parameters.
    pub fn signature(self) -> (Type, Vec<Type>) {
        match self {
            Self::LocalBase => (Type::POINTER, vec![]),
            Self::Range(_) => (Type::ULONG, vec![Type::UINT]),
            Self::LocalLinearId => (Type::ULONG, vec![]),
            Self::WorkDim | Self::SubGroup(_) => (Type::UINT, vec![]),
            Self::AddressSpace => (Type::UINT, vec![Type::POINTER]),
            Self::Barrier(_) => (Type::VOID, vec![]),
            Self::Collective(.., element) => (element.ty(), vec![element.ty()]),
            Self::Broadcast(element) => (element.ty(), vec![element.ty(), Type::ULONG]),
            Self::Shuffle(element) => (element.ty(), vec![element.ty(), Type::UINT]),
            Self::Ballot => (Type::ULONG, vec![Type::BOOL]),
            Self::ByteDot(_) => (Type::UINT, vec![Type::UINT; 2]),
        }
    }

    /// Its `declare` line, with the attributes written out.
    pub fn declaration(self) -> impl fmt::Display {
        let attributes = match self {
            Self::Barrier(_) | Self::Broadcast(_) | Self::Collective(Scope::Group, ..) => {
                "convergent nounwind"
            }
            Self::Collective(..) | Self::Shuffle(_) | Self::Ballot => {
                "convergent nounwind memory(inaccessiblemem: readwrite)"
            }
            _ => "nounwind willreturn speculatable memory(none)",
        };
        let aligned = if self == Self::LocalBase {
            "align 128 "
        } else {
            ""
        };
        fmt::from_fn(move |f| {
            let (result, parameters) = self.signature();
            let parameters = list(&parameters);
            write!(
                f,
                "declare {aligned}{result} @{self}({parameters}) {attributes}"
            )
        })
    }
}

impl fmt::Display for Intrinsic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ursa.")?;
        match self {
            Self::LocalBase => f.write_str("local_base"),
            Self::Range(query) => query.fmt(f),
            Self::LocalLinearId => f.write_str("local_linear_id"),
            Self::WorkDim => f.write_str("work_dim"),
            Self::SubGroup(query) => query.fmt(f),
            Self::AddressSpace => f.write_str("address_space"),
            Self::Barrier(Scope::Group) => f.write_str("barrier"),
            Self::Barrier(Scope::SubGroup) => f.write_str("sub_group_barrier"),
            Self::Collective(scope, scan, combiner, element) => {
                write!(f, "{scope}.{scan}.{combiner}.{element}")
            }
            Self::Broadcast(element) => write!(f, "group.broadcast.{element}"),
            Self::Shuffle(element) => write!(f, "sub_group.shuffle.{element}"),
            Self::Ballot => f.write_str("sub_group.ballot"),
            Self::ByteDot(signs) => write!(f, "dot.{signs}.i32"),
        }
    }
}
