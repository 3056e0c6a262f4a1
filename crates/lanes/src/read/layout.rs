//! LLVM's types, with their sizes and offsets on a 64-bit host.

use std::fmt::{self, Display};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use crate::Result;
use crate::ir::Type;

#[derive(Clone, Debug)]
pub enum Layout {
    Scalar(Type),
    Vector(u64, Type),
    Array(u64, Rc<Layout>),
    Struct(Rc<Struct>),
}

#[derive(Debug)]
pub struct Struct {
    spelling: String,
    pub fields: Vec<(u64, Layout)>,
    bytes: u64,
    align: u64,
}

impl Layout {
    pub fn align(&self) -> u64 {
        match self {
            Layout::Scalar(ty) => u64::from(ty.bytes()).next_power_of_two().min(16),
            Layout::Vector(..) => self.bytes(),
            Layout::Array(_, element) => element.align(),
            Layout::Struct(record) => record.align,
        }
    }

    /// The distance between the elements of an array of this type.
    pub fn bytes(&self) -> u64 {
        match self {
            Layout::Scalar(ty) => u64::from(ty.bytes()).next_multiple_of(self.align()),
            Layout::Vector(n, ty) => (n * u64::from(ty.bits())).div_ceil(8).next_power_of_two(),
            Layout::Array(count, element) => count.wrapping_mul(element.bytes()),
            Layout::Struct(record) => record.bytes,
        }
    }

    pub fn scalar_count(&self) -> u64 {
        match self {
            Layout::Scalar(ty) => u64::from(*ty != Type::Void),
            Layout::Vector(count, _) => *count,
            Layout::Array(count, element) => count.saturating_mul(element.scalar_count()),
            Layout::Struct(record) => {
                let counts = record.fields.iter().map(|(_, field)| field.scalar_count());
                counts.fold(0, u64::saturating_add)
            }
        }
    }

    /// The offset and type of each direct member.
    pub fn members(&self) -> Vec<(u64, Layout)> {
        let repeat = |count, element: Layout| {
            (0..count)
                .map(|index| (index * element.bytes(), element.clone()))
                .collect()
        };
        match self {
            Layout::Scalar(_) => Vec::new(),
            Layout::Vector(count, ty) => repeat(*count, Layout::Scalar(*ty)),
            Layout::Array(count, element) => repeat(*count, Layout::clone(element)),
            Layout::Struct(record) => record.fields.clone(),
        }
    }

    /// The offset and type of each scalar inside.
    pub fn scalars(&self) -> Vec<(u64, Type)> {
        match self {
            Layout::Scalar(Type::Void) => Vec::new(),
            Layout::Scalar(ty) => vec![(0, *ty)],
            _ => (self.members().into_iter())
                .flat_map(|(start, member)| {
                    member
                        .scalars()
                        .into_iter()
                        .map(move |(offset, ty)| (start + offset, ty))
                })
                .collect(),
        }
    }

    /// The type of a scalar, or of a vector's elements.
    pub fn element(&self) -> Option<Type> {
        match self {
            Layout::Scalar(ty) | Layout::Vector(_, ty) => Some(*ty),
            _ => None,
        }
    }

    /// Whether it holds a vector whose elements are packed as bits in memory.
    pub fn has_packed_bits(&self) -> bool {
        match self {
            Layout::Vector(_, ty) => !ty.is_regular(),
            _ => self
                .members()
                .iter()
                .any(|(_, member)| member.has_packed_bits()),
        }
    }
}

impl Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Layout::Scalar(ty) => ty.fmt(f),
            Layout::Vector(count, ty) => write!(f, "<{count} x {ty}>"),
            Layout::Array(count, element) => write!(f, "[{count} x {element}]"),
            Layout::Struct(record) => f.write_str(&record.spelling),
        }
    }
}

/// A module's named types, parsed when first used.
pub struct Types<'a> {
    definitions: FxHashMap<&'a str, &'a str>,
    parsed: FxHashMap<&'a str, Layout>,
}

impl<'a> Types<'a> {
    pub fn new(module: &'a str) -> Self {
        let named = module.lines().filter(|line| line.starts_with('%'));
        let definitions = named
            .filter_map(|line| line.split_once(" = type "))
            .collect();
        Types {
            definitions,
            parsed: FxHashMap::default(),
        }
    }

    pub fn starts_type(token: &str) -> bool {
        matches!(token, "<" | "[" | "{") || token.starts_with('%') || scalar(token).is_some()
    }

    pub fn parse(&mut self, cursor: &mut Cursor<'a>) -> Result<Layout> {
        let token = cursor.peek();
        if !token.starts_with('%') {
            return self.parse_literal(cursor, None);
        }
        cursor.next();
        if let Some(known) = self.parsed.get(token) {
            return Ok(known.clone());
        }
        let definition = self
            .definitions
            .get(token)
            .ok_or_else(|| cursor.unsupported())?;
        let layout = self.parse_literal(&mut Cursor::new(definition), Some(token))?;
        self.parsed.insert(token, layout.clone());
        Ok(layout)
    }

    fn parse_literal(&mut self, cursor: &mut Cursor<'a>, name: Option<&str>) -> Result<Layout> {
        let start = *cursor;
        let token = cursor.next();
        let packed = token == "<" && cursor.eat("{");
        if token == "{" || packed {
            let (fields, bytes, align) = self.parse_fields(cursor, packed)?;
            let spelling = name.unwrap_or(cursor.since(start)).to_owned();
            return Ok(Layout::Struct(Rc::new(Struct {
                spelling,
                fields,
                bytes,
                align,
            })));
        }
        if token != "<" && token != "[" {
            return scalar(token)
                .map(Layout::Scalar)
                .ok_or_else(|| cursor.unsupported());
        }
        let count = cursor.number()?;
        cursor.expect("x")?;
        let element = self.parse(cursor)?;
        match (cursor.next(), element) {
            (">", Layout::Scalar(ty)) => Ok(Layout::Vector(count, ty)),
            ("]", element) => Ok(Layout::Array(count, Rc::new(element))),
            _ => Err(cursor.unsupported()),
        }
    }

    fn parse_fields(&mut self, cursor: &mut Cursor<'a>, packed: bool) -> Result<Fields> {
        let (mut fields, mut end, mut align) = (Vec::new(), 0u64, 1);
        while !cursor.eat("}") {
            let field = self.parse(cursor)?;
            let field_align = if packed { 1 } else { field.align() };
            let offset = end.next_multiple_of(field_align);
            (end, align) = (offset + field.bytes(), align.max(field_align));
            fields.push((offset, field));
            cursor.eat(",");
        }
        if packed {
            cursor.expect(">")?;
        }
        Ok((fields, end.next_multiple_of(align), align))
    }
}

/// A struct's fields, size and alignment.
type Fields = (Vec<(u64, Layout)>, u64, u64);

fn scalar(token: &str) -> Option<Type> {
    match token {
        "void" => Some(Type::Void),
        "half" => Some(Type::Half),
        "float" => Some(Type::Float),
        "double" => Some(Type::Double),
        "ptr" => Some(Type::Ptr),
        _ => token.strip_prefix('i')?.parse().ok().map(Type::Int),
    }
}
