//! Defines the id intrinsics of the scalar IR from the two loop counters and the frame.
//!
//! It is linked in before LLVM's clean-up, which then folds whatever the variant knows.

use std::fmt::Write;

use crate::ir::Source;
use crate::variant::{LocalSize, Loops, Variant};
use crate::{KERNEL, SCALAR_KERNEL};
use ursa_ir::Field;

const PURE: &str = "memory(none) nounwind willreturn speculatable";

/// An LLVM module that defines the intrinsics, and [`KERNEL`] as a call of [`SCALAR_KERNEL`].
pub fn prelude(variant: &Variant) -> String {
    let mut prelude = Prelude {
        variant,
        text: String::new(),
        declarations: Vec::new(),
    };
    prelude.entry();
    prelude.sizes();
    match variant.loops {
        Loops::Groups(local) => prelude.group_ids(local),
        Loops::Flat { order, .. } => prelude.flat_ids(order),
    }
    prelude.declarations.sort();
    prelude.declarations.dedup();
    prelude.text + &prelude.declarations.concat()
}

/// Whether a kernel that calls the function `name` can tell one group from another.
pub fn reveals_groups(name: &str) -> bool {
    const BLIND: [&str; 4] = ["global_", "work_dim", "address_space", "sub_group_max_size"];
    const REVEALING: [&str; 5] = ["local_", "group", "num_", "sub_group", "barrier"];
    name.strip_prefix("ursa.").is_some_and(|name| {
        !BLIND.iter().any(|stem| name.starts_with(stem))
            && REVEALING.iter().any(|stem| name.starts_with(stem))
    })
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

struct Prelude<'a> {
    variant: &'a Variant,
    text: String,
    declarations: Vec<String>,
}

impl Prelude<'_> {
    fn entry(&mut self) {
        // LLVM forwards these stores to the kernel's loads, and the importer then drops them.
        let mut stores = String::new();
        for (index, (scalar, value)) in self.variant.scalars.iter().enumerate() {
            let (offset, bits) = (scalar.offset, 8 * scalar.bytes);
            let _ = writeln!(
                stores,
                "  %s{index} = getelementptr i8, ptr %args, i64 {offset}"
            );
            let _ = writeln!(stores, "  store i{bits} {value}, ptr %s{index}, align 1");
        }
        let _ = writeln!(
            self.text,
            "declare void @{SCALAR_KERNEL}(ptr)\n\
             define void @{KERNEL}(ptr noalias align 128 %args) convergent {{\n{stores}  \
             call void @{SCALAR_KERNEL}(ptr %args)\n  ret void\n}}"
        );
    }

    /// A call of a primitive whose result is at least `low` and less than `high`.
    fn primitive(&mut self, name: &str, low: u64, high: u64) -> String {
        let range = if high == u64::MAX {
            String::new()
        } else {
            format!("range(i64 {low}, {high})")
        };
        self.declarations
            .push(format!("declare {range} i64 @ursa.{name}() {PURE}\n"));
        format!("call i64 @ursa.{name}()")
    }

    fn field(&mut self, field: Field, low: u64, high: u64) -> String {
        self.primitive(&format!("frame.{}", field.index()), low, high)
    }

    /// The bound of every global id and size.
    fn limit(&self) -> u64 {
        if self.variant.is_small {
            1 << 31
        } else {
            u64::MAX
        }
    }

    /// Defines `name()` by instructions that leave the 64-bit result in `%r`.
    fn define(&mut self, name: &str, ty: &str, body: &[&str]) {
        let cast = if ty == "i64" { "bitcast" } else { "trunc" };
        let _ = writeln!(
            self.text,
            "define {ty} @ursa.{name}() alwaysinline {PURE} {{\n  {}\n  \
             %result = {cast} i64 %r to {ty}\n  ret {ty} %result\n}}",
            body.join("\n  ")
        );
    }

    /// Defines `name(dim)` by the instructions for each dimension.
    fn define_per_dimension(&mut self, name: &str, body: impl Fn(&mut Self, usize) -> String) {
        for dim in 0..3 {
            let body = body(self, dim);
            self.define(&format!("{name}.{dim}"), "i64", &[&body]);
        }
        let _ = writeln!(
            self.text,
            "define i64 @ursa.{name}(i32 %dim) alwaysinline {PURE} {{
  %x = call i64 @ursa.{name}.0()
  %y = call i64 @ursa.{name}.1()
  %z = call i64 @ursa.{name}.2()
  %is_x = icmp eq i32 %dim, 0
  %is_y = icmp eq i32 %dim, 1
  %yz = select i1 %is_y, i64 %y, i64 %z
  %r = select i1 %is_x, i64 %x, i64 %yz
  ret i64 %r\n}}"
        );
    }

    fn sizes(&mut self) {
        let work_dim = self.field(Field::WorkDim, 1, 4);
        self.define("work_dim", "i32", &[&format!("%r = {work_dim}")]);
        self.define(
            "sub_group_max_size",
            "i32",
            &[&constant(self.variant.sub_group_size)],
        );
        self.define_per_dimension("global_offset", |this, dim| match this.variant.is_small {
            true => constant(0),
            false => format!("%r = {}", this.field(Field::GlobalOffset(dim), 0, u64::MAX)),
        });
    }

    fn flat_ids(&mut self, order: [usize; 3]) {
        self.define_per_dimension("global_size", |this, dim| {
            let size = this.field(Field::GlobalSize(dim), 1, this.limit());
            let multiple = match this.variant.loops {
                Loops::Flat { multiple, .. } if dim == order[0] => i64::from(multiple),
                _ => 1,
            };
            // The mask changes nothing, but shows that a stride of this size keeps lanes aligned.
            format!("%size = {size}\n  %r = and i64 %size, {}", -multiple)
        });
        self.define_per_dimension("global_id", |this, dim| {
            let id = match order.iter().position(|&along| along == dim) {
                Some(0) => this.primitive("item", 0, this.limit() - u64::from(this.variant.is_small)),
                Some(1) => this.primitive("outer", 0, this.limit()),
                _ => this.field(Field::Fixed(dim), 0, this.limit()),
            };
            format!("%id = {id}\n  %offset = call i64 @ursa.global_offset.{dim}()\n  %r = add i64 %id, %offset")
        });
    }

    fn group_ids(&mut self, local: LocalSize) {
        let most_items = u64::from(self.variant.items().unwrap_or(self.variant.largest_group));
        let item = self.primitive("item", 0, most_items);
        self.define("local_linear_id", "i64", &[&format!("%r = {item}")]);
        self.define_per_dimension("local_size", |this, dim| match local {
            LocalSize::Known(size) => constant(size[dim]),
            LocalSize::Row if dim > 0 => constant(1),
            _ => format!(
                "%r = {}",
                this.field(Field::LocalSize(dim), 1, most_items + 1)
            ),
        });
        self.define_per_dimension("local_id", |_, dim| match (local, dim) {
            (LocalSize::Row, 0) => format!("%r = {item}"),
            (LocalSize::Row, _) => constant(0),
            _ => local_id(&item, dim),
        });
        self.define_per_dimension("num_groups", |this, dim| {
            format!(
                "%r = {}",
                this.field(Field::NumGroups(dim), 1, this.group_limit(dim, 1))
            )
        });
        self.define_per_dimension("group_id", |this, dim| {
            match (dim, this.group_limit(dim, 0)) {
                (0, limit) => format!("%r = {}", this.primitive("outer", 0, limit)),
                (_, limit) => format!("%r = {}", this.field(Field::Fixed(dim), 0, limit)),
            }
        });
        self.global_from_groups();
        self.sub_group_ids();
    }

    /// The bound of the group id, plus `extra`.
    fn group_limit(&self, dim: usize, extra: u64) -> u64 {
        let extent = match self.variant.loops {
            Loops::Groups(LocalSize::Known(size)) => u64::from(size[dim]),
            _ => 1,
        };
        if self.variant.is_small {
            (self.limit() - 1) / extent + extra
        } else {
            u64::MAX
        }
    }

    fn global_from_groups(&mut self) {
        let no_wrap = if self.variant.is_small { "nuw nsw" } else { "" };
        self.define_per_dimension("global_size", |_, dim| {
            format!(
                "%groups = call i64 @ursa.num_groups.{dim}()
  %size = call i64 @ursa.local_size.{dim}()
  %r = mul {no_wrap} i64 %groups, %size"
            )
        });
        self.define_per_dimension("global_id", |_, dim| {
            format!(
                "%group = call i64 @ursa.group_id.{dim}()
  %size = call i64 @ursa.local_size.{dim}()
  %local = call i64 @ursa.local_id.{dim}()
  %offset = call i64 @ursa.global_offset.{dim}()
  %first = mul {no_wrap} i64 %group, %size
  %id = add {no_wrap} i64 %first, %local
  %r = add i64 %id, %offset"
            )
        });
    }

    fn sub_group_ids(&mut self) {
        let size = self.variant.sub_group_size;
        let item = "%item = call i64 @ursa.local_linear_id()";
        let items = "%x = call i64 @ursa.local_size.0()
  %y = call i64 @ursa.local_size.1()
  %z = call i64 @ursa.local_size.2()
  %xy = mul nuw i64 %x, %y
  %items = mul nuw i64 %xy, %z";
        self.define(
            "sub_group_id",
            "i32",
            &[item, &format!("%r = udiv i64 %item, {size}")],
        );
        self.define(
            "sub_group_local_id",
            "i32",
            &[item, &format!("%r = urem i64 %item, {size}")],
        );
        let count = format!(
            "%up = add i64 %items, {}\n  %r = udiv i64 %up, {size}",
            size - 1
        );
        self.define("num_sub_groups", "i32", &[items, &count]);
        if !self.variant.has_tail(size) {
            return self.define("sub_group_size", "i32", &[&constant(size)]);
        }
        let left = format!(
            "%first = and i64 %item, -{size}
  %left = sub i64 %items, %first
  %r = call i64 @llvm.umin(i64 %left, i64 {size})"
        );
        self.define("sub_group_size", "i32", &[item, items, &left]);
    }
}

fn constant(value: u32) -> String {
    format!("%r = add i64 0, {value}")
}

/// One coordinate of the linear id that the call `item` gives. Narrow division is the quicker.
fn local_id(item: &str, dim: usize) -> String {
    let result = ["%in_row", "%row", "%plane"][dim];
    format!(
        "%item64 = {item}
  %x64 = call i64 @ursa.local_size.0()
  %y64 = call i64 @ursa.local_size.1()
  %item = trunc i64 %item64 to i32
  %x = trunc i64 %x64 to i32
  %y = trunc i64 %y64 to i32
  %in_row = urem i32 %item, %x
  %rows = udiv i32 %item, %x
  %row = urem i32 %rows, %y
  %plane = udiv i32 %rows, %y
  %r = zext i32 {result} to i64"
    )
}
