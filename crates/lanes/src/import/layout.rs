use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use crate::Result;
use crate::ir::{AbiType, Struct, Type};

/// A module's named types, parsed when first used.
pub struct Types<'a> {
    definitions: FxHashMap<&'a str, &'a str>,
    parsed: FxHashMap<&'a str, AbiType>,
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

    pub fn parse(&mut self, cursor: &mut Cursor<'a>) -> Result<AbiType> {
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

    fn parse_literal(&mut self, cursor: &mut Cursor<'a>, name: Option<&str>) -> Result<AbiType> {
        let start = *cursor;
        let token = cursor.next();
        let packed = token == "<" && cursor.eat("{");
        if token == "{" || packed {
            let (fields, bytes, align) = self.parse_fields(cursor, packed)?;
            let spelling = name.unwrap_or(cursor.since(start)).to_owned();
            return Ok(AbiType::Struct(Rc::new(Struct {
                spelling,
                fields,
                bytes,
                align,
            })));
        }
        if token != "<" && token != "[" {
            return scalar(token)
                .map(AbiType::Scalar)
                .ok_or_else(|| cursor.unsupported());
        }
        let count = cursor.number()?;
        cursor.expect("x")?;
        let element = self.parse(cursor)?;
        match (cursor.next(), element) {
            (">", AbiType::Scalar(ty)) => Ok(AbiType::Vector(count, ty)),
            ("]", element) => Ok(AbiType::Array(count, Rc::new(element))),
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
type Fields = (Vec<(u64, AbiType)>, u64, u64);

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
