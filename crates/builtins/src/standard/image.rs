//! Image reads, writes and queries. The texel arithmetic is in `library/image.hpp`.

use std::mem::offset_of;

use ursa_ir::{Type, Writer};

use crate::image::Descriptor;
use crate::standard::convert::widen_half;
use crate::{Value, library};

/// `read_image_SHAPE`, `write_image_SHAPE` and `get_image_PROPERTY`.
pub(super) fn emit(f: &Writer, name: &str, result: Type, operands: &[Value]) -> Option<Value> {
    match (name.split_once("_image_")?, operands) {
        (("get", property), &[image]) => Some(f.cast(query(f, property, image)?, result)),
        (("read", shape), &[image, place]) => read(
            f,
            Shape::parse(shape)?,
            result,
            [image, f.int(Type::INT, 0), place],
        ),
        (("read", shape), &[image, sampler, place]) => {
            read(f, Shape::parse(shape)?, result, [image, sampler, place])
        }
        (("write", shape), &[image, place, texel]) => {
            write(f, Shape::parse(shape)?, image, place, texel)
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Shape {
    dimensions: u32,
    arrayed: bool,
}

impl Shape {
    fn parse(name: &str) -> Option<Self> {
        let dimensions = match name {
            "1d" | "1d_array" => 1,
            "2d" | "2d_array" => 2,
            "3d" => 3,
            _ => return None,
        };
        Some(Self {
            dimensions,
            arrayed: name.ends_with("array"),
        })
    }

    /// The library's coordinates: x, y, z and layer, with zero for those that the shape lacks.
    fn coordinates(self, f: &Writer, place: Value) -> [Value; 4] {
        let (ty, zero) = if place.ty.is_float() {
            (Type::FLOAT, f.float(Type::FLOAT, 0.0))
        } else {
            (Type::INT, f.int(Type::INT, 0))
        };
        let lane = |present, index| {
            if present {
                f.cast(f.lane(place, index), ty)
            } else {
                zero
            }
        };
        let axis = |index| lane(index < self.dimensions, index);
        [
            axis(0),
            axis(1),
            axis(2),
            lane(self.arrayed, self.dimensions),
        ]
    }
}

fn query(f: &Writer, property: &str, image: Value) -> Option<Value> {
    let offset = match property {
        "width" => offset_of!(Descriptor, width),
        "height" => offset_of!(Descriptor, height),
        "depth" => offset_of!(Descriptor, depth),
        "array_size" => offset_of!(Descriptor, array_size),
        "channel_order" => offset_of!(Descriptor, order),
        "channel_data_type" => offset_of!(Descriptor, data_type),
        _ => return None,
    };
    let field = f.index(image, Type::UCHAR, Value::ulong(offset as u64));
    Some(f.load(Type::INT, field))
}

fn read(f: &Writer, shape: Shape, result: Type, operands: [Value; 3]) -> Option<Value> {
    let [image, sampler, place] = operands;
    let [x, y, z, layer] = shape.coordinates(f, place);
    let dimensions = f.int(Type::INT, shape.dimensions);
    let computed = if result.is_float() {
        Type::FLOAT
    } else {
        Type::INT
    }
    .with_lanes(4);
    let arguments = [image, sampler, dimensions, x, y, z, layer];
    let texel = library::call(f, "texel_read", computed, &arguments)?;
    let wanted: Vec<_> = (0..result.lanes)
        .map(|channel| f.lane(texel, channel))
        .collect();
    Some(f.cast(f.vector(&wanted), result))
}

fn write(f: &Writer, shape: Shape, image: Value, place: Value, texel: Value) -> Option<Value> {
    let [x, y, z, layer] = shape.coordinates(f, place);
    // The image's format has no more channels than the texel, so the padding is never stored.
    let mut channels = f.lanes(widen_half(f, texel));
    channels.resize(4, channels[0]);
    library::call(
        f,
        "texel_write",
        Type::VOID,
        &[image, x, y, z, layer, f.vector(&channels)],
    )
}
