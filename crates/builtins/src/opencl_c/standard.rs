//! The functions that are another spelling of an `ursa.ocl.*` instruction.

use ursa_ir::{Kind, Type, Writer};

use super::Call;
use super::mangling::vector_lanes;
use crate::{Value, standard};

pub(super) fn emit(f: &Writer, call: Call<'_>) -> Option<Value> {
    let first = call.parameters.first()?;
    if let Some(image) = first.image {
        image_function(f, call, image)
    } else if let Some(rest) = call.name.strip_prefix("convert_") {
        let (target, modifiers) = rest.split_at(rest.find('_').unwrap_or(rest.len()));
        standard::emit(
            f,
            &format!("convert{modifiers}"),
            named_type(target)?,
            call.arguments,
        )
    } else if call.name.starts_with("vload") || call.name.starts_with("vstore") {
        memory_function(f, call)
    } else if call.name.starts_with("shuffle") {
        standard::emit(f, call.name, first.ty, call.arguments)
    } else {
        arithmetic(f, call)
    }
}

fn arithmetic(f: &Writer, call: Call<'_>) -> Option<Value> {
    // Overloads such as `min(float4, float)` repeat their scalars.
    let lanes = call
        .arguments
        .iter()
        .map(|argument| argument.ty.lanes)
        .max()?;
    let splat = |&x: &Value| {
        if x.ty.is_number() {
            f.splat(x, lanes)
        } else {
            x
        }
    };
    let operands: Vec<_> = call.arguments.iter().map(splat).collect();
    let ty = operands[0].ty;
    let name = match call.name {
        "max" if ty.is_float() => "fmax_common",
        "min" if ty.is_float() => "fmin_common",
        "clamp" if ty.is_float() => "fclamp",
        name => name,
    };
    let result = if name == "ilogb" {
        Type::INT.with_lanes(lanes)
    } else {
        ty
    };
    let value = standard::emit(f, name, result, &operands)?;
    Some(if name.starts_with("abs") {
        value.with_sign(false)
    } else {
        value
    })
}

/// Takes the length off a name such as `float4` or `vload_half`.
pub(super) fn split_lanes(name: &str) -> Option<(&str, u32)> {
    let (stem, digits) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    match digits {
        "" => Some((stem, 1)),
        _ => Some((stem, vector_lanes(digits)?)),
    }
}

fn named_type(name: &str) -> Option<Type> {
    let (element, lanes) = split_lanes(name)?;
    let (kind, bits) = match element.trim_start_matches('u') {
        "char" => (Kind::Int, 8),
        "short" => (Kind::Int, 16),
        "int" => (Kind::Int, 32),
        "long" => (Kind::Int, 64),
        "half" => (Kind::Float, 16),
        "float" => (Kind::Float, 32),
        "double" => (Kind::Float, 64),
        _ => return None,
    };
    let scalar = Type::scalar(kind, bits).with_sign(!element.starts_with('u'));
    Some(scalar.with_lanes(lanes))
}

fn memory_function(f: &Writer, call: Call<'_>) -> Option<Value> {
    let (name, rounding) = call
        .name
        .split_at(call.name.find("_rt").unwrap_or(call.name.len()));
    let (stem, lanes) = split_lanes(name)?;
    let loaded = if stem.ends_with("half") {
        Type::FLOAT
    } else {
        call.parameters.last()?.pointee
    };
    standard::emit(
        f,
        &format!("{stem}n{rounding}"),
        loaded.with_lanes(lanes),
        call.arguments,
    )
}

fn image_function(f: &Writer, call: Call<'_>, image: &str) -> Option<Value> {
    let shape = image.trim_end_matches("_depth").trim_end_matches("_buffer");
    let emit = |name: &str, result| standard::emit(f, name, result, call.arguments);
    let read = |channel: Type| {
        let channels = if image.ends_with("_depth") { 1 } else { 4 };
        emit(&format!("read_image_{shape}"), channel.with_lanes(channels))
    };
    match call.name {
        "read_imagef" => read(Type::FLOAT),
        "read_imageh" => read(Type::HALF),
        "read_imagei" | "read_imageui" => read(Type::INT),
        "write_imagef" | "write_imageh" | "write_imagei" | "write_imageui" => {
            emit(&format!("write_image_{shape}"), Type::VOID)
        }
        "get_image_array_size" => emit(call.name, Type::ULONG),
        "get_image_dim" => {
            let size = |axis| emit(&format!("get_image_{axis}"), Type::INT);
            let mut sizes = vec![size("width")?, size("height")?];
            if shape == "3d" {
                sizes.extend([size("depth")?, f.int(Type::INT, 0)]);
            }
            Some(f.vector(&sizes))
        }
        name => emit(name, Type::INT),
    }
}
