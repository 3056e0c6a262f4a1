//! Turns a case, one paragraph of a table, into a module.
//!
//! A case is SPIR-V assembly for a kernel's body. Declarations, decorations and whole functions may
//! stand anywhere in it, and move to their sections. It has these shorthands:
//!
//! | Text | Meaning |
//! |---|---|
//! | `%i32`, `%v4f32`, `%Function_i32` | A type, or a pointer to one, declared on first use |
//! | `i32=5` | A constant |
//! | `i32:5\|6` | A value loaded from a buffer, so that nothing folds |
//! | `&i32:5\|6` | The work-item's pointer to such a value |
//! | `OpIAdd a b => i32:3` | The instruction, with that result type, and its expected result |
//! | `%x => i32:3` | The expected value of an id |
//! | `std.fabs` | An OpenCL.std instruction |
//! | `Op6116` | An instruction by number, for those that `spirv-as` may not know |
//! | `range 8,2 local 4,1 offset 0,3` | The launch, which is otherwise 19 work-items |
//! | `options ...`, `specialise 7 i32:5` | How it is built |
//! | `refused ...` | The build must fail, with this in its log |
//! | `ir ...`, `no-ir ...` | Text that the scalar IR must have, or must lack |

use std::collections::HashSet;
use std::fmt::Write as _;

use spirv::Op;

use super::values::{Type, Values};
use super::{bytes, instructions, words};
use crate::harness::assemble;

/// The kernel's parameters. `%local` is 1024 bytes of local memory.
const PARAMETERS: [(&str, &str); 8] = [
    ("data", "CrossWorkgroup_i8"),
    ("local", "Workgroup_i32"),
    ("sampler", "Sampler"),
    ("image1d", "Image1d"),
    ("image1d_array", "Image1dArray"),
    ("image2d", "Image2d"),
    ("image2d_array", "Image2dArray"),
    ("image3d", "Image3d"),
];

const HEADER: &str = "OpCapability Kernel\n%std = OpExtInstImport \"OpenCL.std\"\n";
const MODEL: &str = "OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %kernel \"test\"\n";
const OPAQUE_TYPES: &str = "%void = OpTypeVoid
%Sampler = OpTypeSampler
%Image1d = OpTypeImage %void 1D 0 0 0 0 Unknown ReadWrite
%Image1dArray = OpTypeImage %void 1D 0 1 0 0 Unknown ReadWrite
%Image2d = OpTypeImage %void 2D 0 0 0 0 Unknown ReadWrite
%Image2dArray = OpTypeImage %void 2D 0 1 0 0 Unknown ReadWrite
%Image3d = OpTypeImage %void 3D 0 0 0 0 Unknown ReadWrite
";

/// An array in the buffer, with an element for each work-item.
pub struct Column<'a> {
    pub values: Values<'a>,
    pub offset: usize,
    /// The line that expects these values, unless they are an input.
    pub expected_by: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum Section {
    Extensions,
    Modes,
    Annotations,
    Declarations,
    Functions,
    Inputs,
    Body,
}

#[derive(Default)]
pub struct Case<'a> {
    pub global: Vec<u64>,
    pub local: Option<Vec<u64>>,
    pub offset: Vec<u64>,
    pub columns: Vec<Column<'a>>,
    pub buffer_bytes: usize,
    /// The lines that are not assembly, by their first word.
    directives: Vec<(&'a str, &'a str)>,
    sections: [String; 7],
    declared: HashSet<String>,
    in_function: bool,
    temporaries: usize,
}

impl<'a> Case<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut case = Self {
            global: vec![19],
            ..Self::default()
        };
        case.begin_kernel();
        for line in text
            .lines()
            .map(str::trim)
            .filter(|line| !line.starts_with('#'))
        {
            match line.split_once(' ') {
                Some(("range", _)) => case.set_range(line),
                Some(pair @ ("options" | "specialise" | "refused" | "ir" | "no-ir", _)) => {
                    case.directives.push(pair);
                }
                _ => match line.split_once(" => ") {
                    Some((source, expected)) => case.expect(line, source, expected),
                    None => case.statement(line),
                },
            }
        }
        case.add(Section::Body, "OpReturn\nOpFunctionEnd");
        case
    }

    pub fn items(&self) -> usize {
        self.global.iter().product::<u64>() as usize
    }

    pub fn directives(&self, kind: &str) -> impl Iterator<Item = &'a str> {
        self.directives
            .iter()
            .filter(move |pair| pair.0 == kind)
            .map(|pair| pair.1)
    }

    pub fn assemble(&self) -> Vec<u8> {
        let (extensions, rest) = (&self.sections[0], self.sections[1..].concat());
        let words = words(&assemble(&format!("{HEADER}{extensions}{MODEL}{rest}")));
        // An `OpKill` stops `spirv-as` from taking a numbered instruction for more operands.
        let kept = instructions(&words).filter(|each| each[0] & 0xffff != Op::Kill as u32);
        bytes(
            &[&words[..5]]
                .into_iter()
                .chain(kept)
                .collect::<Vec<_>>()
                .concat(),
        )
    }

    fn begin_kernel(&mut self) {
        self.add(Section::Declarations, OPAQUE_TYPES);
        let types = PARAMETERS.map(|(_, ty)| format!("%{ty}")).join(" ");
        self.place(&format!("%Kernel = OpTypeFunction %void {types}"));
        self.statement("OpDecorate %linear_id BuiltIn GlobalLinearId");
        self.statement("%linear_id = OpVariable %Input_i64 Input");
        self.add(Section::Inputs, "%kernel = OpFunction %void None %Kernel");
        for (name, ty) in PARAMETERS {
            self.add(
                Section::Inputs,
                &format!("%{name} = OpFunctionParameter %{ty}"),
            );
        }
        self.add(
            Section::Inputs,
            "%entry = OpLabel\n%item = OpLoad %i64 %linear_id",
        );
    }

    fn set_range(&mut self, line: &str) {
        let words: Vec<&str> = line.split(' ').collect();
        for pair in words.chunks(2) {
            let sizes = pair[1]
                .split(',')
                .map(|size| size.parse().unwrap())
                .collect();
            match pair[0] {
                "range" => self.global = sizes,
                "local" => self.local = Some(sizes),
                _ => self.offset = sizes,
            }
        }
    }

    fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("%temporary{}", self.temporaries)
    }

    /// Adds an instruction that has a result, and gives that.
    fn compute(&mut self, section: Section, instruction: &str) -> String {
        let result = self.temporary();
        self.add(section, &format!("{result} = {instruction}"));
        result
    }

    /// Makes room for `values`, and gives the work-item's pointer to its own.
    fn column(&mut self, values: Values<'a>, expected_by: Option<&'a str>) -> String {
        let offset = self.buffer_bytes;
        self.buffer_bytes += (values.ty.size() * self.items()).next_multiple_of(128);
        self.columns.push(Column {
            values,
            offset,
            expected_by,
        });
        let pointer = format!("%CrossWorkgroup_{}", values.ty.stored());
        let mut input = |instruction: String| self.compute(Section::Inputs, &instruction);
        let bytes = input(format!(
            "OpPtrAccessChain %CrossWorkgroup_i8 %data i64={offset}"
        ));
        let array = input(format!("OpBitcast {pointer} {bytes}"));
        input(format!("OpInBoundsPtrAccessChain {pointer} {array} %item"))
    }

    /// Replaces each value that comes from the buffer by its id.
    fn load_inputs(&mut self, line: &'a str) -> String {
        let load = |token: &'a str| {
            let Some(values) = Values::parse(token.trim_start_matches('&'), ':') else {
                return token.to_string();
            };
            let pointer = self.column(values, None);
            if token.starts_with('&') {
                return pointer;
            }
            let (name, stored) = (values.ty.name, values.ty.stored());
            let value = self.compute(Section::Inputs, &format!("OpLoad %{stored} {pointer}"));
            if name == stored {
                return value;
            }
            self.compute(
                Section::Inputs,
                &format!("OpINotEqual %{name} {value} {stored}=0"),
            )
        };
        line.split(' ').map(load).collect::<Vec<_>>().join(" ")
    }

    fn expect(&mut self, line: &'a str, source: &'a str, expected: &'a str) {
        let values = Values::parse(expected, ':').expect(line);
        let (name, stored) = (values.ty.name, values.ty.stored());
        let mut result = self.load_inputs(source);
        if let Some((op, operands)) = result.split_once(' ') {
            let instruction = format!("{op} %{name} {operands}");
            result = self.compute(section_of(op, operands), &instruction);
        }
        if name != stored {
            let select = format!("OpSelect %{stored} {result} {stored}=1 {stored}=0");
            result = self.compute(Section::Body, &select);
        }
        let pointer = self.column(values, Some(line));
        self.add(Section::Body, &format!("OpStore {pointer} {result}"));
    }

    fn place(&mut self, line: &str) {
        let instruction = line.split_once(" = ").map_or(line, |pair| pair.1);
        let (op, operands) = instruction.split_once(' ').unwrap_or((instruction, ""));
        self.in_function |= op == "OpFunction";
        let section = match section_of(op, operands) {
            Section::Body if self.in_function => Section::Functions,
            section => section,
        };
        self.in_function &= op != "OpFunctionEnd";
        self.add(section, line);
    }

    fn statement(&mut self, line: &'a str) {
        let line = self.load_inputs(line);
        self.place(&line);
    }

    /// Expands the remaining shorthands.
    fn add(&mut self, section: Section, text: &str) {
        for line in text.lines() {
            let mut words: Vec<String> = line.split(' ').map(|word| self.declare(word)).collect();
            let at = if words.get(1).is_some_and(|word| word == "=") {
                2
            } else {
                0
            };
            if let Some(name) = words[at].strip_prefix("std.") {
                let name = format!("%std {name}");
                words[at] = "OpExtInst".into();
                words.insert(at + 2, name);
            } else if let Ok(opcode) = words[at].trim_start_matches("Op").parse::<usize>() {
                if at > 0 {
                    words.insert(4, words[0].clone());
                    words.drain(..2);
                }
                words[0] = format!("OpKill !{}", words.len() << 16 | opcode);
            }
            writeln!(self.sections[section as usize], "{}", words.join(" ")).unwrap();
        }
    }

    /// Declares the type or constant that a word stands for, if it does, and gives its id.
    fn declare(&mut self, word: &str) -> String {
        let (id, declaration) = match Values::parse(word, '=') {
            Some(values) => constant(values),
            None => match word.strip_prefix('%').and_then(type_declaration) {
                Some(declaration) => (word.into(), declaration),
                None => return word.into(),
            },
        };
        if self.declared.insert(id.clone()) {
            self.add(Section::Declarations, &format!("{id} = {declaration}"));
        }
        id
    }
}

fn section_of(op: &str, operands: &str) -> Section {
    let has = |parts: &[&str]| parts.iter().any(|part| op.contains(part));
    let program_scope = op == "OpVariable" && operands.split(' ').nth(1) != Some("Function");
    match op {
        "OpExtension" | "OpExtInstImport" => Section::Extensions,
        // These continue a struct type or a composite constant.
        "Op6090" | "Op6091" | "Op6092" => Section::Declarations,
        "OpEntryPoint" | "OpExecutionMode" | "OpExecutionModeId" => Section::Modes,
        _ if has(&["Decor", "Name", "OpString", "OpSource", "Processed"]) => Section::Annotations,
        _ if has(&["OpType", "Constant", "OpAlias", "OpAsmT", "OpAsmI"]) || program_scope => {
            Section::Declarations
        }
        _ => Section::Body,
    }
}

fn type_declaration(name: &str) -> Option<String> {
    if let Some((class, pointee)) = name.split_once('_') {
        let is_class = class.starts_with(char::is_uppercase);
        return is_class.then(|| format!("OpTypePointer {class} %{pointee}"));
    }
    let ty = Type::parse(name)?;
    Some(match (ty.lanes, &ty.scalar[..1]) {
        (1, "b") => "OpTypeBool".into(),
        (1, "i") => format!("OpTypeInt {} 0", ty.bits),
        (1, _) => format!("OpTypeFloat {}", ty.bits),
        (lanes, _) => format!("OpTypeVector %{} {lanes}", ty.scalar),
    })
}

/// A constant's id and declaration.
fn constant(values: Values) -> (String, String) {
    let Type { name, scalar, .. } = values.ty;
    let bits: Vec<u64> = values
        .components(0)
        .map(|text| values.ty.bits_of(text))
        .collect();
    let id = bits
        .iter()
        .fold(format!("%{name}"), |id, bits| format!("{id}_{bits:x}"));
    let declaration = match (name, &bits[..]) {
        ("bool", [0]) => "OpConstantFalse %bool".into(),
        ("bool", _) => "OpConstantTrue %bool".into(),
        (_, [bits]) if values.ty.bits > 32 => {
            format!("OpConstant %{name} !{} !{}", *bits as u32, bits >> 32)
        }
        (_, [bits]) => format!("OpConstant %{name} !{bits}"),
        _ => bits
            .iter()
            .fold(format!("OpConstantComposite %{name}"), |text, bits| {
                format!("{text} {scalar}={bits:#x}")
            }),
    };
    (id, declaration)
}
