//! Types, laid out as OpenCL lays them out.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{AccessQualifier, Dim, Op, StorageClass};

use super::Index;
use crate::binary::{Id, Operands};
use crate::error::{Problem, Result, require};
use crate::expect::Expect;
use crate::{limits, wide};
use ursa_ir::{Access, Kind, Type, list};

pub(crate) struct Definition {
    pub ty: Type,
    /// Zero, like `align`, for a type that has no size.
    pub size: u64,
    pub align: u64,
    /// How many values it is made of, itself and those that nest included.
    pub elements: u64,
    depth: u64,
    pub detail: Detail,
}

pub(crate) enum Detail {
    Plain,
    /// A pointer that has so far only been announced.
    Forward,
    Pointer(Pointer),
    /// An array or a vector.
    Sequence {
        element: Id,
        length: u64,
    },
    /// Each member's type and offset.
    Struct(Vec<(Id, u64)>),
    Function(Signature),
    Image(ImageShape, Access),
}

/// A kind of image as the library's names spell it, and the queries that give its size.
pub(crate) type ImageShape = (&'static str, &'static [&'static str]);

#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    pub class: StorageClass,
    pub pointee: Id,
}

pub(crate) struct Signature {
    pub result: Type,
    pub parameters: Vec<Type>,
}

impl Signature {
    /// As LLVM spells a function's type.
    pub fn text(&self) -> String {
        format!("{} ({})", self.result, list(self.parameters.iter()))
    }
}

impl Definition {
    fn leaf(ty: Type, size: u64, detail: Detail) -> Self {
        Self {
            ty,
            size,
            align: size,
            elements: 1,
            depth: 0,
            detail,
        }
    }

    fn number(ty: Type, detail: Detail) -> Self {
        Self {
            align: wide::alignment(ty),
            ..Self::leaf(ty, wide::size(ty), detail)
        }
    }

    fn pointer(id: Id, detail: Detail) -> Self {
        Self::number(Type::POINTER.with_origin(id), detail)
    }

    /// How many members, elements or components it has.
    pub fn length(&self) -> Option<u64> {
        match &self.detail {
            Detail::Sequence { length, .. } => Some(*length),
            Detail::Struct(members) => Some(members.len() as u64),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Types(FxHashMap<Id, Definition>);

impl Types {
    pub fn get(&self, id: Id) -> Result<&Definition> {
        self.0.get(&id).ok_or(Problem::wrong_kind(id, "a type"))
    }

    pub fn sized(&self, id: Id) -> Result<&Definition> {
        let found = self.get(id)?;
        if found.align == 0 {
            return Err(Problem::wrong_kind(id, "a type with a size"));
        }
        Ok(found)
    }

    /// The type `id`, for a value or a function's result.
    pub fn of_value(&self, id: Id) -> Result<Type> {
        let found = self.get(id)?;
        limits::VALUE_ELEMENTS.admit(found.elements)?;
        (found.ty).expect_that(found.ty.kind != Kind::Opaque, "the type of a value")
    }

    pub fn pointer(&self, ty: Type) -> Result<Pointer> {
        match self.detail(ty) {
            Some(Detail::Pointer(pointer)) => Ok(*pointer),
            Some(Detail::Forward) => Err(Problem::Undefined(ty.origin)),
            _ => Err(ty.mismatch("a pointer")),
        }
    }

    /// The type that a pointer points at, which must have a size.
    pub fn pointee(&self, ty: Type) -> Result<&Definition> {
        self.sized(self.pointer(ty)?.pointee)
    }

    pub fn image(&self, ty: Type) -> Result<(ImageShape, Access)> {
        match self.detail(ty) {
            Some(&Detail::Image(shape, access)) => Ok((shape, access)),
            _ => Err(ty.mismatch("an image")),
        }
    }

    pub fn signature(&self, id: Id) -> Result<&Signature> {
        match &self.get(id)?.detail {
            Detail::Function(signature) => Ok(signature),
            _ => Err(Problem::wrong_kind(id, "a function type")),
        }
    }

    fn detail(&self, ty: Type) -> Option<&Detail> {
        match ty.kind {
            Kind::Pointer | Kind::Image => Some(&self.0.get(&ty.origin)?.detail),
            _ => None,
        }
    }

    /// The type and offset of one part of a composite type.
    pub fn part(&self, id: Id, index: u64) -> Result<(Id, u64)> {
        let part = match &self.get(id)?.detail {
            Detail::Struct(members) => members.get(index as usize).copied(),
            &Detail::Sequence { element, length } if index < length => {
                Some((element, index * self.get(element)?.size))
            }
            _ => None,
        };
        part.ok_or(Problem::Invalid("an index is outside its composite"))
    }

    /// The type of one part of a struct, array or vector value.
    pub fn part_of(&self, whole: Type, index: u64) -> Result<Type> {
        if whole.is_aggregate() {
            return Ok(self.get(self.part(whole.origin, index)?.0)?.ty);
        }
        let is_inside = index < whole.expect_vector()?.lanes.into();
        require(is_inside, "an index is outside its vector").map(|()| whole.element())
    }

    /// Fails unless `parts` are exactly those of a struct, array or vector of type `whole`.
    pub fn check_parts(
        &self,
        whole: Type,
        parts: impl ExactSizeIterator<Item = Type>,
    ) -> Result<()> {
        let complete = self.length_of(whole)? == parts.len() as u64;
        require(complete, "the composite has a different number of parts")?;
        (0..)
            .zip(parts)
            .try_for_each(|(index, part)| part.expect(self.part_of(whole, index)?))
    }

    pub fn length_of(&self, whole: Type) -> Result<u64> {
        match whole.is_aggregate() {
            true => Ok(self.get(whole.origin)?.length().unwrap_or(0)),
            false => Ok(whole.expect_vector()?.lanes.into()),
        }
    }

    /// How many scalars and composites a value of type `ty` is made of.
    pub fn elements_of(&self, ty: Type) -> Result<u64> {
        match ty.is_aggregate() {
            true => Ok(self.get(ty.origin)?.elements),
            false => Ok(ty.lanes.into()),
        }
    }

    /// Takes one index of an access chain into the type `id`.
    pub fn step(&self, id: Id, constant_index: Option<u64>) -> Result<(Id, Step)> {
        let whole = self.get(id)?;
        match whole.detail {
            Detail::Sequence { .. } if whole.ty.is(Kind::Bool) => {
                Err(Problem::unsupported("a pointer into a vector of booleans"))
            }
            Detail::Sequence { element, .. } => {
                Ok((element, Step::Stride(self.get(element)?.size)))
            }
            _ => {
                let complaint = "only an array or vector takes an index that is not constant";
                let index = constant_index.ok_or(Problem::Invalid(complaint))?;
                let (member, offset) = self.part(id, index)?;
                Ok((member, Step::Offset(offset)))
            }
        }
    }

    /// Defines the LLVM name of a struct or array, after those that it is made of.
    pub fn define(&self, id: Id, defined: &mut FxHashSet<String>, text: &mut String) -> Result<()> {
        let whole = self.get(id)?;
        if !whole.ty.is_aggregate() || !defined.insert(whole.ty.to_string()) {
            return Ok(());
        }
        let (prefix, parts) = match &whole.detail {
            Detail::Sequence { element, length } => (format!("{length} x "), vec![*element]),
            Detail::Struct(members) => (String::new(), members.iter().map(|m| m.0).collect()),
            _ => return Ok(()),
        };
        let mut types = Vec::new();
        for part in parts {
            self.define(part, defined, text)?;
            types.push(wide::member_type(self.get(part)?.ty));
        }
        let ((open, close), types) = (whole.ty.brackets(), list(types.iter()));
        let _ = writeln!(text, "{} = type {open}{prefix}{types}{close}", whole.ty);
        Ok(())
    }
}

/// How an index of an access chain moves the pointer.
pub(crate) enum Step {
    /// By this many bytes.
    Offset(u64),
    /// By the index times this many bytes.
    Stride(u64),
}

impl Index {
    pub(super) fn add_type(&mut self, op: Op, mut operands: Operands) -> Result<()> {
        let id = operands.word()?;
        let announced = matches!(
            self.types.get(id),
            Ok(Definition {
                detail: Detail::Forward,
                ..
            })
        );
        if !(announced && op == Op::TypePointer) {
            self.claim(id)?;
        }
        let plain = |ty, size| Definition::leaf(ty, size, Detail::Plain);
        let new = match op {
            Op::TypeVoid => plain(Type::VOID, 0),
            Op::TypeOpaque => plain(Type::of(Kind::Opaque), 0),
            Op::TypeBool => plain(Type::BOOL, 1),
            Op::TypeSampler => plain(Type::of(Kind::Sampler), 8),
            Op::TypeEvent => plain(Type::of(Kind::Event), 8),
            Op::TypeInt | Op::TypeFloat => {
                Definition::number(number_type(op, operands)?, Detail::Plain)
            }
            Op::TypeVector => self.vector_type(operands)?,
            Op::TypeArray | Op::TypeRuntimeArray => self.array_type(op, id, operands)?,
            Op::TypeStruct => self.struct_type(id, operands.rest())?,
            Op::TypeForwardPointer => Definition::pointer(id, Detail::Forward),
            Op::TypePointer => {
                Definition::pointer(id, Detail::Pointer(self.pointer_type(operands)?))
            }
            Op::TypeFunction => self.function_type(operands)?,
            Op::TypeImage => {
                Definition::number(Type::of(Kind::Image).with_origin(id), image_type(operands)?)
            }
            Op::TypeSampledImage => {
                let image = operands.word()?;
                self.types.image(self.types.get(image)?.ty)?;
                // Its origin is the image's type.
                let pair = plain(Type::of(Kind::SampledImage).with_origin(image), 16);
                Definition { align: 8, ..pair }
            }
            _ => return Err(Problem::UnsupportedInstruction),
        };
        limits::TYPE_NESTING.admit(new.depth)?;
        self.types.0.insert(id, new);
        Ok(())
    }

    fn vector_type(&self, mut operands: Operands) -> Result<Definition> {
        let [element, lanes] = operands.words()?;
        let ty = self.types.get(element)?.ty;
        let whole_bytes = matches!(ty.bits, 8 | 16 | 32 | 64);
        ty.expect_that(ty.is_plain() && !ty.is_vector(), "a scalar")?;
        if ty != Type::BOOL && !(ty.is_number() && whole_bytes) {
            return Err(Problem::Unsupported(format!("a vector of {ty}")));
        }
        if !(2..=64).contains(&lanes) {
            return Err(Problem::Unsupported(format!(
                "a vector of {lanes} components"
            )));
        }
        let length = lanes.into();
        let detail = Detail::Sequence { element, length };
        Ok(Definition {
            elements: length,
            ..Definition::number(ty.with_lanes(lanes), detail)
        })
    }

    fn array_type(&self, op: Op, id: Id, mut operands: Operands) -> Result<Definition> {
        let element = operands.word()?;
        let length = match op {
            Op::TypeArray => self.integer(operands.word()?)?,
            _ => 0,
        };
        let part = self.types.sized(element)?;
        Ok(Definition {
            ty: Type::named(Kind::Array, (length, part.ty.to_string())).with_origin(id),
            size: limits::TYPE_BYTES.admit(part.size.saturating_mul(length))?,
            align: part.align,
            elements: part.elements.saturating_mul(length).saturating_add(1),
            depth: part.depth + 1,
            detail: Detail::Sequence { element, length },
        })
    }

    fn struct_type(&self, id: Id, member_types: &[Id]) -> Result<Definition> {
        let packed = self.annotations.of(id).packed;
        let (mut size, mut align, mut elements, mut depth) = (0u64, 1, 0u64, 0);
        let (mut members, mut shape) = (Vec::new(), String::new());
        for &member in member_types {
            let part = self.types.sized(member)?;
            let part_align = if packed { 1 } else { part.align };
            let offset = size.next_multiple_of(part_align);
            self.annotations.check_offset(id, members.len(), offset)?;
            members.push((member, offset));
            let _ = write!(shape, "{},", part.ty);
            size = limits::TYPE_BYTES.admit(offset + part.size)?;
            align = align.max(part_align);
            elements = elements.saturating_add(part.elements);
            depth = depth.max(part.depth);
        }
        let kind = if packed {
            Kind::PackedStruct
        } else {
            Kind::Struct
        };
        Ok(Definition {
            ty: Type::named(kind, shape).with_origin(id),
            size: size.next_multiple_of(align),
            align,
            elements: elements.saturating_add(1),
            depth: depth + 1,
            detail: Detail::Struct(members),
        })
    }

    fn pointer_type(&self, mut operands: Operands) -> Result<Pointer> {
        let class = match operands.enumerant(StorageClass::from_u32, "storage class")? {
            StorageClass::DeviceOnlyALTERA | StorageClass::HostOnlyALTERA => {
                StorageClass::CrossWorkgroup
            }
            class @ (StorageClass::UniformConstant
            | StorageClass::Input
            | StorageClass::Workgroup
            | StorageClass::CrossWorkgroup
            | StorageClass::Function
            | StorageClass::Generic
            | StorageClass::CodeSectionINTEL) => class,
            class => return Err(Problem::Unsupported(format!("storage class {class:?}"))),
        };
        let pointee = operands.word()?;
        self.types.get(pointee)?;
        Ok(Pointer { class, pointee })
    }

    fn function_type(&self, mut operands: Operands) -> Result<Definition> {
        let result = self.types.of_value(operands.word()?)?;
        let parameter = |&id| self.types.sized(id).and_then(|_| self.types.of_value(id));
        let parameters: Vec<Type> = operands
            .rest()
            .iter()
            .map(parameter)
            .collect::<Result<_>>()?;
        limits::PARAMETERS.admit(parameters.len() as u64)?;
        let detail = Detail::Function(Signature { result, parameters });
        Ok(Definition::leaf(Type::of(Kind::Opaque), 0, detail))
    }
}

fn number_type(op: Op, mut operands: Operands) -> Result<Type> {
    match (op, operands.word()?) {
        (Op::TypeInt, bits @ 1..=wide::MOST_BITS) => Ok(Type::scalar(Kind::Int, bits)),
        (Op::TypeInt, bits) => Err(Problem::Unsupported(format!("an integer of {bits} bits"))),
        _ if !operands.is_empty() => Err(Problem::unsupported("a float that is not IEEE 754")),
        (_, bits @ (16 | 32 | 64)) => Ok(Type::scalar(Kind::Float, bits)),
        (_, bits) => Err(Problem::Unsupported(format!("a float of {bits} bits"))),
    }
}

fn image_type(mut operands: Operands) -> Result<Detail> {
    let _sampled_type = operands.word()?;
    let dim = operands.enumerant(Dim::from_u32, "image dimensionality")?;
    let [_depth, arrayed, multisampled, _sampled, _format] = operands.words()?;
    let shape: ImageShape = match (dim, arrayed != 0) {
        _ if multisampled != 0 => return Err(Problem::unsupported("a multisampled image")),
        (Dim::DimBuffer | Dim::Dim1D, false) => ("1d", &["width"]),
        (Dim::Dim1D, true) => ("1d_array", &["width", "array_size"]),
        (Dim::Dim2D, false) => ("2d", &["width", "height"]),
        (Dim::Dim2D, true) => ("2d_array", &["width", "height", "array_size"]),
        (Dim::Dim3D, false) => ("3d", &["width", "height", "depth"]),
        _ => return Err(Problem::Unsupported(format!("this kind of {dim:?} image"))),
    };
    let access = match operands.optional().and_then(AccessQualifier::from_u32) {
        None | Some(AccessQualifier::ReadOnly) => Access::ReadOnly,
        Some(AccessQualifier::WriteOnly) => Access::WriteOnly,
        Some(AccessQualifier::ReadWrite) => Access::ReadWrite,
    };
    Ok(Detail::Image(shape, access))
}
