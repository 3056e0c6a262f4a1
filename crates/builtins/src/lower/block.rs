//! Intel's block reads and writes, in which a sub-group's lanes take consecutive elements.

use std::mem::offset_of;

use ursa_ir::intrinsics::SubGroupQuery;
use ursa_ir::{Type, Value, Writer, emit};

use super::work_item::sub_group;
use crate::image::Descriptor;

fn sub_group_wide(f: &Writer, query: SubGroupQuery) -> Value<'static> {
    f.cast(sub_group(f, query), Type::ULONG)
}

/// Where this lane's components lie in memory: each a whole sub-group after the one before.
fn places(f: &Writer, block: Value, ty: Type) -> Vec<Value<'static>> {
    let own = f.index(
        block,
        ty.element(),
        sub_group_wide(f, SubGroupQuery::LocalId),
    );
    let size = sub_group_wide(f, SubGroupQuery::MaxSize);
    let place = |n| f.index(own, ty.element(), f.binary_with("mul", size, n));
    (0..ty.lanes).map(place).collect()
}

pub fn read(f: &Writer, block: Value, ty: Type) -> Value<'static> {
    let load = |place| f.load(ty.element(), place);
    f.vector(&Vec::from_iter(places(f, block, ty).into_iter().map(load)))
}

pub fn write(f: &Writer, block: Value, data: Value) -> Value<'static> {
    for (component, place) in f.lanes(data).into_iter().zip(places(f, block, data.ty)) {
        f.store(component, place);
    }
    Value::VOID
}

/// This lane's part of a block of a 2-D image: the same bytes of a row for each component. The
/// format does not count.
pub struct ImageBlock {
    element: Type,
    /// The first byte within a row, which may lie outside it.
    x: Value<'static>,
    width: Value<'static>,
    log_pixel_bytes: Value<'static>,
    /// The start of the nearest row of the image, and whether that is the row itself.
    rows: Vec<(Value<'static>, Value<'static>)>,
}

const LONG: Type = Type::ULONG.with_sign(true);

impl ImageBlock {
    /// `corner` has a byte's position in its row, and the row. `ty` holds integers.
    pub fn new(f: &Writer, image: Value, corner: Value, ty: Type) -> Self {
        f.require(corner.ty == Type::INT.with_lanes(2) && ty.is_integer());
        let field =
            |ty, offset| f.load(ty, f.index(image, Type::UCHAR, Value::ulong(offset as u64)));
        let number = |ty, offset| f.cast(field(ty, offset), LONG);
        let [x, y] = [0, 1].map(|axis| f.cast(f.lane(corner, axis).with_sign(true), LONG));
        let base = field(Type::POINTER, offset_of!(Descriptor, base));
        let first = f.index(
            base,
            Type::UCHAR,
            number(LONG, offset_of!(Descriptor, skew)),
        );
        let pitch = number(LONG, offset_of!(Descriptor, row_pitch));
        let height = number(Type::UINT, offset_of!(Descriptor, height));
        let row = |n| {
            let wanted = f.binary_with("add", y, n);
            let row = nearest(f, wanted, height);
            let start = f.index(first, Type::UCHAR, f.binary("mul", row, pitch));
            (start, f.compare("eq", row, wanted))
        };
        let layout = number(LONG, Descriptor::LAYOUT);
        let lane = sub_group_wide(f, SubGroupQuery::LocalId);
        Self {
            element: ty.element(),
            x: f.binary("add", x, f.binary_with("mul", lane, ty.element().size())),
            width: number(Type::UINT, offset_of!(Descriptor, width)),
            log_pixel_bytes: Descriptor::log_pixel_bytes(f, layout),
            rows: (0..ty.lanes).map(row).collect(),
        }
    }

    /// Outside the image it gives the bytes of the nearest pixel.
    pub fn read(&self, f: &Writer) -> Value<'static> {
        let ty = self.element.with_lanes(self.rows.len() as u32);
        let column = |ty: Type, x| {
            let places = self.rows.iter().map(|row| f.index(row.0, Type::UCHAR, x));
            let loads = places.map(|place| emit!(f, ty, "load {ty}, {place}, align 1"));
            f.vector(&Vec::from_iter(loads))
        };
        let add_byte = |n, lower| {
            let (x, log) = (f.binary("add", self.x, n), self.log_pixel_bytes);
            let pixel = f.binary("ashr", x, log);
            let moved = f.binary("sub", nearest(f, pixel, self.width), pixel);
            let bytes = column(Type::UCHAR, f.binary("add", x, f.binary("shl", moved, log)));
            f.binary(
                "or",
                lower,
                f.binary("shl", f.cast(bytes, ty), shift(f, n, ty)),
            )
        };
        f.branch(
            self.is_inside(f, self.x, self.element.size()),
            || column(self.element, self.x),
            || f.repeat(self.bytes(), Value::zero(ty), add_byte),
        )
    }

    /// What falls outside the image is dropped.
    pub fn write(&self, f: &Writer, data: Value<'_>) -> Value<'static> {
        let column = |data: Value, x| {
            for (&(start, is_there), value) in self.rows.iter().zip(f.lanes(data)) {
                let place = f.index(start, Type::UCHAR, x);
                let store = || emit!(f, Type::VOID, "store {value}, {place}, align 1");
                f.branch(is_there, store, || Value::VOID);
            }
            Value::VOID
        };
        let store_byte = |n, nothing| {
            let x = f.binary("add", self.x, n);
            let bytes = f.cast_lanes(f.binary("lshr", data, shift(f, n, data.ty)), Type::UCHAR);
            f.branch(self.is_inside(f, x, 1), || column(bytes, x), || Value::VOID);
            nothing
        };
        let by_bytes = || {
            f.repeat(self.bytes(), Value::FALSE, store_byte);
            Value::VOID
        };
        let is_whole = self.is_inside(f, self.x, self.element.size());
        f.branch(is_whole, || column(data, self.x), by_bytes)
    }

    fn is_inside(&self, f: &Writer, x: Value, bytes: u64) -> Value<'static> {
        let end = f.binary("shl", self.width, self.log_pixel_bytes);
        let ends_inside = f.compare("sle", f.binary_with("add", x, bytes), end);
        f.binary("and", f.compare_with("sge", x, 0), ends_inside)
    }

    /// The bounds of a loop over an element's bytes.
    fn bytes(&self) -> [Value<'static>; 3] {
        [0, self.element.size(), 1].map(Value::ulong)
    }
}

fn nearest(f: &Writer, index: Value, count: Value) -> Value<'static> {
    let last = f.binary_with("sub", count, 1);
    f.llvm("smax", &[f.llvm("smin", &[index, last]), Value::ulong(0)])
}

/// The position of an element's byte `n`, in each lane of a `ty`.
fn shift(f: &Writer, n: Value, ty: Type) -> Value<'static> {
    f.splat(f.cast(f.binary_with("shl", n, 3), ty.element()), ty.lanes)
}
