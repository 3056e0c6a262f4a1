//! Types, as far as a debugger needs them to show a value: without methods or template parameters.

use ursa_ir::debug::Node;
use ursa_ir::{Quoted, list};

use super::nodes::Nodes;
use super::records::{Kind, LONGEST_CHAIN, Record, Set};

const FORWARD_DECLARATION: u32 = 1 << 4;
const STATIC_MEMBER: u32 = 1 << 9;
const REFERENCE: u32 = 1 << 11;
const RVALUE_REFERENCE: u32 = 1 << 12;
const ENUM_CLASS: u32 = 1 << 14;
const UNKNOWN: &str = "!DIBasicType(tag: DW_TAG_unspecified_type, name: \"unknown\")";

/// The type behind any aliases and qualifiers, or `Err` if those go round in a circle.
fn plain(mut record: Record) -> Result<Option<Record>, ()> {
    for _ in 0..LONGEST_CHAIN {
        let base = match record.kind() {
            Some(Kind::DebugTypedef) => record.record(1),
            Some(Kind::DebugTypeQualifier) => record.record(0),
            _ => return Ok(Some(record)),
        };
        match base {
            Some(base) => record = base,
            None => return Ok(None),
        }
    }
    Err(())
}

/// The size of a type, if it is known.
pub(super) fn bits(record: Record) -> Option<u64> {
    let (mut record, mut count) = (record, 1u64);
    for _ in 0..LONGEST_CHAIN {
        record = plain(record).ok()??;
        let bits = match record.kind()? {
            Kind::DebugTypeBasic => record.constant(1),
            Kind::DebugTypePointer => Some(64),
            Kind::DebugTypeEnum => record.constant(6),
            Kind::DebugTypeComposite => record.constant(7),
            Kind::DebugTypeArray | Kind::DebugTypeVector => {
                let is_vector = record.kind() == Some(Kind::DebugTypeVector);
                for length in lengths(record) {
                    let padding = u64::from(is_vector && length == Some(3));
                    count = count.checked_mul(length? + padding)?;
                }
                record = record.record(0)?;
                continue;
            }
            _ => None,
        };
        return bits?.checked_mul(count).filter(|&bits| bits > 0);
    }
    None
}

/// Of each dimension of an array or a vector.
fn lengths(record: Record) -> Vec<Option<u64>> {
    if record.kind() == Some(Kind::DebugTypeVector) {
        return vec![record.number(1).map(u64::from)];
    }
    let length = |position| match record.record(position).filter(|it| it.is_subrange()) {
        Some(subrange) => subrange.constant(2),
        None => record.constant(position),
    };
    let is_sane = |&length: &u64| length < u32::MAX.into();
    let positions = 1..record.operands.len();
    let mut lengths = Vec::from_iter(positions.map(|n| length(n).filter(is_sane)));
    // LLVM's translator goes on with a lower bound for each.
    let half = lengths.len() / 2;
    let are_bounds = lengths[half..].iter().all(|it| it.unwrap_or(0) == 0);
    if record.set != Set::Shader200 && lengths.len() % 2 == 0 && are_bounds {
        lengths.truncate(half);
    }
    lengths
}

fn encoding(number: u32) -> Option<&'static str> {
    let names = [
        "address",
        "boolean",
        "float",
        "signed",
        "signed_char",
        "unsigned",
        "unsigned_char",
        "complex_float",
    ];
    names.get((number as usize).checked_sub(1)?).copied()
}

impl<'m> Nodes<'m> {
    /// For a variable, a member or an element, which must have one. `depth` types have led to it.
    pub fn type_of_value(&mut self, record: Option<Record<'m>>, depth: usize) -> Node {
        let is_void = record.is_none_or(|it| !matches!(plain(it), Ok(Some(_))));
        let node = self.type_node(record.filter(|_| !is_void), depth);
        node.unwrap_or_else(|| self.metadata.share(UNKNOWN.into()))
    }

    pub fn type_or_void(&mut self, record: Option<Record<'m>>, depth: usize) -> String {
        let node = self.type_node(record, depth);
        node.map_or("null".into(), |node| node.to_string())
    }

    fn type_node(&mut self, record: Option<Record<'m>>, depth: usize) -> Option<Node> {
        let record = record.filter(|&it| depth < LONGEST_CHAIN && plain(it).is_ok())?;
        let kinds = Kind::DebugTypeBasic as u32..=Kind::DebugTypeComposite as u32;
        record.kind().filter(|&it| kinds.contains(&(it as u32)))?;
        Some(*self.known.entry(record.id).or_insert_with(|| {
            let node = self.metadata.reserve();
            self.pending.push((record, node, depth + 1));
            node
        }))
    }

    /// Defines the types that have been named, and those that they name.
    pub fn define_types(&mut self) {
        while !self.pending.is_empty() {
            for (record, node, depth) in std::mem::take(&mut self.pending) {
                let text = self.type_text(record, node, depth);
                (self.metadata).define(node, text.as_deref().unwrap_or(UNKNOWN));
            }
        }
    }

    /// The namespace that something is in, with any classes between left out.
    pub fn namespace(&mut self, record: Record<'m>) -> String {
        let outside = record.scopes().skip(1);
        let blocks = outside.filter_map(|it| it.of_kind(Kind::DebugLexicalBlock)?.string(4));
        let names = Vec::from_iter(blocks);
        names.iter().rfold("null".into(), |scope, name| {
            let text = format!("!DINamespace(name: {}, scope: {scope})", Quoted(name));
            self.metadata.share(text).to_string()
        })
    }

    /// The fields of a type that has a name.
    fn named(&mut self, record: Record<'m>, depth: usize) -> String {
        let name = Quoted(record.string(0).unwrap_or_default());
        let has_top = record.scopes().count() < LONGEST_CHAIN;
        let class = (record.parent()).and_then(|it| it.of_kind(Kind::DebugTypeComposite));
        let scope = match self.type_node(class.filter(|_| has_top), depth) {
            Some(class) => class.to_string(),
            None => self.namespace(record),
        };
        let place = self.declared_at(record, 2);
        format!("name: {name}, scope: {scope}, {place}")
    }

    fn type_text(&mut self, record: Record<'m>, node: Node, depth: usize) -> Option<String> {
        let size = bits(record).unwrap_or(0);
        Some(match record.kind()? {
            Kind::DebugTypeBasic => {
                let (name, encoding) = (Quoted(record.string(0)?), encoding(record.number(2)?)?);
                format!("!DIBasicType(name: {name}, size: {size}, encoding: DW_ATE_{encoding})")
            }
            Kind::DebugTypePointer => {
                let tag = match record.number(2).unwrap_or(0) {
                    flags if flags & REFERENCE != 0 => "reference",
                    flags if flags & RVALUE_REFERENCE != 0 => "rvalue_reference",
                    _ => "pointer",
                };
                let base = self.type_or_void(record.record(0), depth);
                format!("!DIDerivedType(tag: DW_TAG_{tag}_type, baseType: {base}, size: 64)")
            }
            Kind::DebugTypeQualifier => {
                let tags = ["const", "volatile", "restrict", "atomic"];
                let tag = tags.get(record.number(1)? as usize)?;
                let base = self.type_or_void(record.record(0), depth);
                format!("!DIDerivedType(tag: DW_TAG_{tag}_type, baseType: {base})")
            }
            Kind::DebugTypedef => {
                let base = self.type_or_void(record.record(1), depth);
                let named = self.named(record, depth);
                format!("!DIDerivedType(tag: DW_TAG_typedef, {named}, baseType: {base})")
            }
            Kind::DebugTypeArray | Kind::DebugTypeVector => self.array(record, depth)?,
            Kind::DebugTypeFunction => {
                let result = self.type_or_void(record.record(1), depth);
                format!("!DISubroutineType(types: !{{{result}}})")
            }
            Kind::DebugTypeEnum => self.enumeration(record, depth),
            _ => self.composite(record, node, depth),
        })
    }

    fn array(&mut self, record: Record<'m>, depth: usize) -> Option<String> {
        let flags = match record.kind()? {
            // LLVM divides such a type among its elements.
            Kind::DebugTypeVector => bits(record).map(|_| "DIFlagVector")?,
            _ => "0",
        };
        let subrange = |length: Option<u64>| {
            format!("!DISubrange(count: {})", length.map_or(-1, |it| it as i64))
        };
        let subranges = Vec::from_iter(lengths(record).into_iter().map(subrange));
        Some(format!(
            "!DICompositeType(tag: DW_TAG_array_type, baseType: {}, size: {}, flags: {flags}, \
             elements: !{{{}}})",
            self.type_of_value(record.record(0), depth),
            bits(record).unwrap_or(0),
            list(&subranges)
        ))
    }

    fn enumeration(&mut self, record: Record<'m>, depth: usize) -> String {
        let base = record.record(1).and_then(|it| plain(it).ok()?);
        let base = base.and_then(|it| it.of_kind(Kind::DebugTypeBasic));
        let base_encoding = base.and_then(|it| encoding(it.number(2)?));
        let is_signed = base_encoding.is_none_or(|name| name.starts_with("signed"));
        let size = bits(record).unwrap_or(32);
        let enumerator = |position| {
            let (value, name) = (record.constant(position)?, record.string(position + 1)?);
            let value = match is_signed && size <= 32 {
                true => i64::from(value as i32),
                false => value as i64,
            };
            Some(format!(
                "!DIEnumerator(name: {}, value: {value})",
                Quoted(name)
            ))
        };
        let positions = (8..record.operands.len()).step_by(2);
        let enumerators = Vec::from_iter(positions.filter_map(enumerator));
        let flags = match record.number(7).unwrap_or(0) & ENUM_CLASS {
            0 => "0",
            _ => "DIFlagEnumClass",
        };
        format!(
            "!DICompositeType(tag: DW_TAG_enumeration_type, {}, baseType: {}, size: {size}, \
             flags: {flags}, elements: !{{{}}})",
            self.named(record, depth),
            self.type_or_void(base, depth),
            list(&enumerators)
        )
    }

    fn composite(&mut self, record: Record<'m>, node: Node, depth: usize) -> String {
        let tag = match record.number(1) {
            Some(0) => "class",
            Some(2) => "union",
            _ => "structure",
        };
        let flags = match record.number(8).unwrap_or(0) & FORWARD_DECLARATION {
            0 => "0",
            _ => "DIFlagFwdDecl",
        };
        let member = |position| self.member(record.record(position)?, node, depth);
        let members = Vec::from_iter((9..record.operands.len()).filter_map(member));
        format!(
            "distinct !DICompositeType(tag: DW_TAG_{tag}_type, {}, size: {}, flags: {flags}, \
             elements: !{{{}}})",
            self.named(record, depth),
            bits(record).unwrap_or(0),
            list(&members)
        )
    }

    /// Only OpenCL's set names the class in its members.
    fn member(&mut self, record: Record<'m>, class: Node, depth: usize) -> Option<String> {
        let shift = usize::from(record.set == Set::OpenCl);
        if record.kind()? == Kind::DebugTypeInheritance {
            let base = plain(record.record(shift)?).ok()??;
            let base = self.type_node(base.of_kind(Kind::DebugTypeComposite), depth)?;
            return Some(format!(
                "!DIDerivedType(tag: DW_TAG_inheritance, scope: {class}, baseType: {base}, \
                 offset: {}, flags: DIFlagPublic)",
                record.constant(1 + shift)?
            ));
        }
        let record = record.of_kind(Kind::DebugTypeMember)?;
        let (offset, size) = (record.constant(5 + shift)?, record.constant(6 + shift)?);
        record
            .number(7 + shift)
            .filter(|it| it & STATIC_MEMBER == 0)?;
        let flags = match record.record(1).and_then(bits) {
            Some(whole) if (1..whole).contains(&size) => {
                let storage = (offset - offset % whole) as i64;
                format!("DIFlagPublic | DIFlagBitField, extraData: i64 {storage}")
            }
            _ => "DIFlagPublic".into(),
        };
        Some(format!(
            "!DIDerivedType(tag: DW_TAG_member, name: {}, scope: {class}, baseType: {}, \
             size: {size}, offset: {offset}, flags: {flags})",
            Quoted(record.string(0).unwrap_or_default()),
            self.type_of_value(record.record(1), depth)
        ))
    }
}
