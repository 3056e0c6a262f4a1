//! The program binary: a container of front-end input, which loads on any CPU and in any later
//! release. `docs/programs.md` gives the layout. A change to it needs a new version, a reader for
//! the old one, and a sample of each among the tests.

use crate::front::{Format, Input, SpecValues};
use crate::wire::{Reader, Writer, malformed};
use ursa_ir::Result;
use ursa_opencl_c::options;

/// What a program's binary holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryType {
    None,
    Object,
    Library,
    Executable,
}

const MAGIC: &[u8; 8] = b"URSAPROG";
const VERSION: u64 = 1;

/// The position of a value in its list is its code in the file.
const TYPES: [BinaryType; 3] = [
    BinaryType::Object,
    BinaryType::Library,
    BinaryType::Executable,
];
const FORMATS: [Format; 2] = [Format::Spirv, Format::Bitcode];

pub fn encode<'a>(kind: BinaryType, inputs: impl ExactSizeIterator<Item = &'a Input>) -> Vec<u8> {
    let mut out = Writer(MAGIC.to_vec());
    out.number(VERSION);
    out.number(code(&TYPES, kind));
    out.number(inputs.len() as u64);
    for input in inputs {
        write_input(&mut out, input);
    }
    let checksum = blake3::hash(&out.0);
    out.0.extend(checksum.as_bytes());
    out.0
}

fn write_input(out: &mut Writer, input: &Input) {
    out.number(code(&FORMATS, input.format));
    out.bytes(for_shell(&input.options).as_bytes());
    out.number(input.spec_values.len() as u64);
    for (&id, value) in &input.spec_values {
        out.number(id.into());
        out.bytes(value);
    }
    out.bytes(&input.code);
}

pub fn decode(binary: &[u8]) -> Result<(BinaryType, Vec<Input>)> {
    let Some(rest) = binary.strip_prefix(MAGIC) else {
        return Err(malformed("it was not made by Ursa"));
    };
    let mut reader = Reader(rest);
    let version = reader.number()?;
    if version != VERSION {
        return Err(malformed(format!(
            "its format is {version}, and this Ursa reads up to {VERSION}"
        )));
    }
    reader.0 = match reader.0.split_last_chunk::<{ blake3::OUT_LEN }>() {
        Some((body, sum)) if blake3::hash(&binary[..binary.len() - sum.len()]) == *sum => body,
        _ => {
            return Err(malformed(
                "its checksum does not match, so it is cut short or damaged",
            ));
        }
    };
    let kind = read_code(&mut reader, &TYPES)?;
    let inputs = (0..reader.number()?)
        .map(|_| read_input(&mut reader))
        .collect::<Result<_>>()?;
    match reader.0 {
        [] => Ok((kind, inputs)),
        _ => Err(malformed("it goes on after its last module")),
    }
}

fn read_input(reader: &mut Reader) -> Result<Input> {
    let format = read_code(reader, &FORMATS)?;
    let options = from_shell(reader.text()?)?;
    let mut spec_values = SpecValues::new();
    for _ in 0..reader.number()? {
        let id = u32::try_from(reader.number()?).map_err(|_| malformed("an id is too large"))?;
        spec_values.insert(id, reader.bytes()?.to_vec());
    }
    let code = reader.bytes()?.into();
    Ok(Input {
        parsed: None,
        format,
        code,
        options,
        spec_values,
    })
}

/// The file holds options as a shell would split them, which is not how a build does.
fn for_shell(text: &str) -> String {
    let words = options::split(text).filter(|words| shlex::split(text).as_ref() != Some(words));
    let quoted = words.and_then(|words| shlex::try_join(words.iter().map(String::as_str)).ok());
    quoted.unwrap_or_else(|| text.to_owned())
}

fn from_shell(text: &str) -> Result<String> {
    let words = shlex::split(text).ok_or_else(|| malformed("its options have an open quote"))?;
    Ok(match options::split(text).as_ref() == Some(&words) {
        true => text.to_owned(),
        false => options::join(&words),
    })
}

fn code<T: PartialEq>(values: &[T], value: T) -> u64 {
    values.iter().take_while(|&known| *known != value).count() as u64
}

fn read_code<T: Copy>(reader: &mut Reader, values: &[T]) -> Result<T> {
    let code = reader.number()?;
    let value = values.get(code as usize).copied();
    value.ok_or_else(|| malformed(format!("it holds the unknown kind {code}")))
}
