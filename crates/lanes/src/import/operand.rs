//! Reads operands: named values and constants.

use smallvec::smallvec;

use super::cursor::Cursor;
use super::{AbiType, Parts, Reader};
use crate::Result;
use crate::ir::{Op, Type, Value};

/// Larger values belong in memory, and LLVM's clean-up leaves them there.
const MOST_SCALARS: u64 = 4096;

/// The words that begin a constant expression.
const EXPRESSIONS: &[&str] = &[
    "getelementptr",
    "ptrtoint",
    "inttoptr",
    "bitcast",
    "add",
    "sub",
    "xor",
    "trunc",
];

pub fn starts_operand(token: &str) -> bool {
    token.starts_with(|c: char| "%@<[{-".contains(c) || c.is_ascii_digit())
        || token.starts_with("c\"")
        || [
            "true",
            "false",
            "null",
            "undef",
            "poison",
            "zeroinitializer",
            "splat",
        ]
        .contains(&token)
        || EXPRESSIONS.contains(&token)
}

impl<'a> Reader<'a> {
    /// The type of a value that is held in registers.
    pub(super) fn value_type(&mut self, cursor: &mut Cursor<'a>) -> Result<AbiType> {
        let layout = self.types.parse(cursor)?;
        if layout.scalar_count() > MOST_SCALARS {
            Err(cursor.unsupported())
        } else {
            Ok(layout)
        }
    }

    pub(super) fn typed(&mut self, cursor: &mut Cursor<'a>) -> Result<(AbiType, Parts)> {
        let layout = self.value_type(cursor)?;
        let parts = self.operand(cursor, &layout)?;
        Ok((layout, parts))
    }

    /// A comma, a type and an operand.
    pub(super) fn next_typed(&mut self, cursor: &mut Cursor<'a>) -> Result<Parts> {
        cursor.expect(",")?;
        Ok(self.typed(cursor)?.1)
    }

    /// An optional comma, and a typed operand that is a single scalar.
    pub(super) fn scalar(&mut self, cursor: &mut Cursor<'a>) -> Result<Value> {
        cursor.eat(",");
        match self.typed(cursor)?.1[..] {
            [value] => Ok(value),
            _ => Err(cursor.unsupported()),
        }
    }

    pub(super) fn operand(&mut self, cursor: &mut Cursor<'a>, layout: &AbiType) -> Result<Parts> {
        let start = *cursor;
        let token = cursor.next();
        match (token, layout) {
            _ if token.starts_with('%') => self
                .names
                .get(token)
                .cloned()
                .ok_or_else(|| cursor.unsupported()),
            ("undef" | "poison" | "zeroinitializer", _) => Ok(layout
                .scalars()
                .into_iter()
                .map(|(_, ty)| self.zero(ty))
                .collect()),
            (_, AbiType::Scalar(ty)) => {
                if EXPRESSIONS.contains(&token) {
                    cursor.flags(&["inbounds", "nusw", "nuw", "nsw"]);
                    cursor.skip_parentheses();
                }
                Ok(smallvec![self.scalar_constant(cursor.since(start), *ty)])
            }
            ("splat", AbiType::Vector(count, _)) => {
                cursor.expect("(")?;
                let element = self.scalar(cursor)?;
                cursor.expect(")")?;
                Ok(smallvec![element; *count as usize])
            }
            ("<" | "[" | "{", _) => {
                let packed = token == "<" && cursor.eat("{");
                let mut parts = Parts::new();
                while !matches!(cursor.peek(), ">" | "]" | "}") {
                    parts.extend(self.typed(cursor)?.1);
                    cursor.eat(",");
                }
                cursor.next();
                if packed {
                    cursor.expect(">")?;
                }
                Ok(parts)
            }
            _ => {
                let bytes = string_bytes(token).ok_or_else(|| cursor.unsupported())?;
                Ok(bytes
                    .into_iter()
                    .map(|b| self.function.int(Type::Int(8), b.into()))
                    .collect())
            }
        }
    }

    fn scalar_constant(&mut self, text: &str, ty: Type) -> Value {
        match (text, text.parse(), ty) {
            ("true", ..) => self.function.int(ty, 1),
            ("false", ..) => self.function.int(ty, 0),
            (_, Ok(value), Type::Int(_)) => self.function.int(ty, value),
            _ => self.function.add(Op::Literal(text.into()), ty, &[]),
        }
    }

    pub(super) fn zero(&mut self, ty: Type) -> Value {
        match ty {
            Type::Int(_) => self.function.int(ty, 0),
            _ => self
                .function
                .add(Op::Literal("zeroinitializer".into()), ty, &[]),
        }
    }
}

/// The bytes of a constant such as `c"a\0A"`.
fn string_bytes(token: &str) -> Option<Vec<u8>> {
    let mut rest = token.strip_prefix("c\"")?.strip_suffix('"')?;
    let mut bytes = Vec::new();
    while let Some(&first) = rest.as_bytes().first() {
        let (byte, length) = match first {
            b'\\' if rest.starts_with("\\\\") => (first, 2),
            b'\\' => (u8::from_str_radix(rest.get(1..3)?, 16).ok()?, 3),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = rest.get(length..)?;
    }
    Some(bytes)
}
