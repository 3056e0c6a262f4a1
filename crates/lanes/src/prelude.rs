//! Defines the id intrinsics of the scalar IR from the two loop counters and the frame.
//!
//! It is linked in before LLVM's clean-up, which then folds whatever the variant knows.

use ursa_ir::intrinsics::RangeQuery::{
    self, EnqueuedLocalSize, GlobalId, GlobalOffset, GlobalSize, GroupId, LocalId, NumGroups,
};
use ursa_ir::intrinsics::{Intrinsic, SubGroupQuery};
use ursa_ir::{Field, Type, Writer, emit};
use ursa_llvm::Module;

use crate::ir::Source;
use crate::variant::{Ids, LocalSize, Loops, Variant};
use crate::{KERNEL, SCALAR_KERNEL};

const PURE: &str = "memory(none) nounwind willreturn speculatable";

/// An LLVM module that defines the intrinsics that `module` uses, and [`KERNEL`] as a call of
/// [`SCALAR_KERNEL`].
pub fn prelude(module: &Module, variant: &Variant) -> String {
    let out = Writer::default();
    let prelude = Prelude { variant, out: &out };
    prelude.entry();
    let used = module.functions().filter(|function| function.is_used());
    for name in used.map(|function| function.name()) {
        let is_known = match variant.loops {
            Loops::Groups(_) => true,
            Loops::Flat { packed: None, .. } => !reveals_groups(&name),
            Loops::Flat { .. } => !joins_group(&name),
        };
        if let Some(intrinsic) = Intrinsic::from_name(&name).filter(|_| is_known) {
            prelude.define(intrinsic);
        }
    }
    out.finish()
}

/// Whether a kernel that calls the function `name` can tell one group from another.
pub fn reveals_groups(name: &str) -> bool {
    const BLIND: [&str; 4] = ["global_", "work_dim", "address_space", "sub_group_max_size"];
    const REVEALING: [&str; 6] = [
        "local_",
        "enqueued_",
        "group",
        "num_",
        "sub_group",
        "barrier",
    ];
    name.strip_prefix("ursa.").is_some_and(|name| {
        !BLIND.iter().any(|stem| name.starts_with(stem))
            && REVEALING.iter().any(|stem| name.starts_with(stem))
    })
}

/// Whether it also needs its group to be run as one, as for local memory or a barrier.
pub fn joins_group(name: &str) -> bool {
    let is_query = |it| matches!(it, Intrinsic::Range(_) | Intrinsic::LocalLinearId);
    reveals_groups(name) && !Intrinsic::from_name(name).is_some_and(is_query)
}

/// Whether the function `name` is an intrinsic that only the kernel itself can call.
pub fn needs_kernel(name: &str) -> bool {
    reveals_groups(name) || primitive(name).is_some() || name == "ursa.address_space"
}

/// What a call of `name` gives, if that is one of the functions from which the ids are defined.
pub fn primitive(name: &str) -> Option<Source> {
    Some(match name.strip_prefix("ursa.")? {
        "item" => Source::Item,
        "outer" => Source::Outer,
        "local_base" => Source::Local,
        rest => Source::Frame(Field::at(rest.strip_prefix("frame.")?.parse().ok()?)?),
    })
}

type Value = ursa_ir::Value<'static>;

struct Prelude<'a> {
    variant: &'a Variant,
    out: &'a Writer,
}

impl Prelude<'_> {
    fn entry(&self) {
        let out = self.out;
        out.declare(format_args!("declare void @{SCALAR_KERNEL}(ptr)"));
        out.line(format_args!(
            "define void @{KERNEL}(ptr noalias align 128 %args) convergent {{"
        ));
        // LLVM forwards these stores to the kernel's loads, and the importer then drops them.
        for (scalar, value) in &self.variant.scalars {
            let (offset, bits) = (scalar.offset, 8 * scalar.bytes);
            let place = emit!(
                out,
                Type::POINTER,
                "getelementptr i8, ptr %args, i64 {offset}"
            );
            out.line(format_args!("store i{bits} {value}, {place}, align 1"));
        }
        out.line(format_args!(
            "call void @{SCALAR_KERNEL}(ptr %args)\nret void\n}}"
        ));
    }

    /// Leaves to the vectoriser any intrinsic that is no id or size.
    fn define(&self, intrinsic: Intrinsic) {
        let (result, parameters) = intrinsic.signature();
        let define = |body: &dyn Fn(&[Value]) -> Value| {
            let attributes = format!("alwaysinline {PURE}");
            let narrowed = |parameters: &[Value]| self.out.cast(body(parameters), result);
            self.out
                .define("", intrinsic, &parameters, &attributes, narrowed);
        };
        match intrinsic {
            Intrinsic::WorkDim => define(&|_| self.field(Field::WorkDim, 1, 4)),
            Intrinsic::LocalLinearId => define(&|_| self.linear_id()),
            Intrinsic::SubGroup(query) => define(&|_| self.sub_group(query)),
            Intrinsic::Range(query) => define(&|dim| {
                let [x, y, z] = [0, 1, 2].map(|dim| self.range(query, dim));
                let [is_x, is_y] = [0, 1].map(|it| self.out.compare_with("eq", dim[0], it));
                self.out.select(is_x, x, self.out.select(is_y, y, z))
            }),
            _ => {}
        }
    }

    /// A call of a primitive whose result is at least `low` and less than `high`.
    fn primitive(&self, name: &str, low: u64, high: u64) -> Value {
        let range = match high {
            u64::MAX => String::new(),
            _ => format!("range(i64 {low}, {high})"),
        };
        self.out
            .declare(format_args!("declare {range} i64 @ursa.{name}() {PURE}"));
        self.out.call(Type::ULONG, format_args!("ursa.{name}"), &[])
    }

    fn field(&self, field: Field, low: u64, high: u64) -> Value {
        self.primitive(&format!("frame.{}", field.index()), low, high)
    }

    /// `small` if the ids are bounded at all.
    fn bound(&self, small: u64) -> u64 {
        match self.variant.ids {
            Ids::Any => u64::MAX,
            _ => small,
        }
    }

    fn most_items(&self) -> u64 {
        (self.variant.items().unwrap_or(self.variant.largest_group)).into()
    }

    /// The linear id in a group.
    fn item(&self) -> Value {
        self.primitive("item", 0, self.most_items())
    }

    fn linear_id(&self) -> Value {
        let Loops::Flat { .. } = self.variant.loops else {
            return self.item();
        };
        (0..3).rev().fold(Value::ulong(0), |above, dim| {
            let rows = (self.out).binary("mul", above, self.range(RangeQuery::LocalSize, dim));
            self.out.binary("add", rows, self.range(LocalId, dim))
        })
    }

    /// In flat loops, the global id without its offset.
    fn place(&self, order: [usize; 3], dim: usize) -> Value {
        let limit = self.variant.ids.limit();
        match order.iter().position(|&along| along == dim) {
            Some(0) => self.primitive("item", 0, self.bound(limit - 1)),
            Some(1) => self.primitive("outer", 0, limit),
            _ => self.field(Field::Fixed(dim), 0, limit),
        }
    }

    fn range(&self, query: RangeQuery, dim: usize) -> Value {
        let limit = self.variant.ids.limit();
        match (query, self.variant.loops) {
            (GlobalOffset, _) if self.variant.ids == Ids::Small => Value::ulong(0),
            (GlobalOffset, _) => self.field(Field::GlobalOffset(dim), 0, limit),
            (GlobalId, Loops::Flat { order, .. }) => {
                let id = self.place(order, dim);
                self.out.binary("add", id, self.range(GlobalOffset, dim))
            }
            (
                GlobalSize,
                Loops::Flat {
                    order, multiple, ..
                },
            ) => {
                let size = self.field(Field::GlobalSize(dim), 1, limit);
                let multiple = if dim == order[0] { multiple } else { 1 };
                // The mask changes nothing, but shows that a stride of this size keeps lanes aligned.
                self.out.binary_with("and", size, -i64::from(multiple))
            }
            (_, Loops::Flat { order, packed, .. }) => {
                let side = packed.expect("the query reveals groups")[dim];
                match query {
                    LocalId => self.out.binary_with("urem", self.place(order, dim), side),
                    GroupId => self.out.binary_with("udiv", self.place(order, dim), side),
                    NumGroups => (self.out).binary_with("udiv", self.range(GlobalSize, dim), side),
                    _ => Value::ulong(side.into()),
                }
            }
            (_, Loops::Groups(local)) => self.in_groups(query, dim, local),
        }
    }

    fn in_groups(&self, query: RangeQuery, dim: usize, local: LocalSize) -> Value {
        let (out, get) = (self.out, |query| self.range(query, dim));
        let [mul, add] = match self.variant.ids {
            Ids::Any => ["mul", "add"],
            _ => ["mul nuw nsw", "add nuw nsw"],
        };
        let limit = self.variant.ids.limit();
        let most_groups = match local {
            LocalSize::Known(size) => (limit - 1) / u64::from(size[dim]),
            _ => limit - 1,
        };
        match (query, local, dim) {
            (RangeQuery::LocalSize | EnqueuedLocalSize, LocalSize::Known(size), _) => {
                Value::ulong(size[dim].into())
            }
            (RangeQuery::LocalSize | EnqueuedLocalSize, LocalSize::Row, 1..) => Value::ulong(1),
            (EnqueuedLocalSize, ..) => {
                self.field(Field::EnqueuedLocalSize(dim), 1, self.most_items() + 1)
            }
            (RangeQuery::LocalSize, ..) => {
                self.field(Field::LocalSize(dim), 1, self.most_items() + 1)
            }
            (LocalId, LocalSize::Row, 0) => self.item(),
            (LocalId, LocalSize::Row, _) => Value::ulong(0),
            (LocalId, ..) => self.local_id(dim),
            (NumGroups, ..) => self.field(Field::NumGroups(dim), 1, self.bound(most_groups + 1)),
            (GroupId, _, 0) => self.primitive("outer", 0, self.bound(most_groups)),
            (GroupId, ..) => self.field(Field::Fixed(dim), 0, self.bound(most_groups)),
            (GlobalSize, LocalSize::Known(_), _) => {
                out.binary(mul, get(NumGroups), get(RangeQuery::LocalSize))
            }
            (GlobalSize, ..) => self.field(Field::GlobalSize(dim), 1, limit),
            (GlobalId, ..) => {
                let parts = [GroupId, EnqueuedLocalSize, LocalId, GlobalOffset];
                let [group, size, local, offset] = parts.map(get);
                let id = out.binary(add, out.binary(mul, group, size), local);
                out.binary(add, id, offset)
            }
            (GlobalOffset, ..) => get(GlobalOffset),
        }
    }

    /// One coordinate of the linear id. Narrow division is the quicker.
    fn local_id(&self, dim: usize) -> Value {
        let (out, size) = (self.out, |dim| self.range(RangeQuery::LocalSize, dim));
        let [item, x, y] = [self.item(), size(0), size(1)].map(|it| out.cast(it, Type::UINT));
        let id = match dim {
            0 => out.binary("urem", item, x),
            1 => out.binary("urem", out.binary("udiv", item, x), y),
            _ => out.binary("udiv", out.binary("udiv", item, x), y),
        };
        out.cast(id, Type::ULONG)
    }

    fn sub_group(&self, query: SubGroupQuery) -> Value {
        let (out, size) = (self.out, self.variant.sub_group_size);
        let items = || {
            let [x, y, z] = [0, 1, 2].map(|dim| self.range(RangeQuery::LocalSize, dim));
            out.binary("mul nuw", out.binary("mul nuw", x, y), z)
        };
        match query {
            SubGroupQuery::Id => out.binary_with("udiv", self.item(), size),
            SubGroupQuery::LocalId => out.binary_with("urem", self.item(), size),
            SubGroupQuery::Count => {
                out.binary_with("udiv", out.binary_with("add", items(), size - 1), size)
            }
            SubGroupQuery::Size if self.variant.has_tail(size) => {
                let (item, items) = (self.item(), items());
                let first = out.binary_with("and", item, -i64::from(size));
                let left = out.binary("sub", items, first);
                out.llvm("umin", &[left, Value::ulong(size.into())])
            }
            SubGroupQuery::Size | SubGroupQuery::MaxSize => Value::ulong(size.into()),
        }
    }
}
