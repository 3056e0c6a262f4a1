//! The program binary: a container of front-end input, which loads on any CPU and in any later
//! release. `docs/programs.md` gives the layout. A change to it needs a new version, a reader for
//! the old one, and a sample of each among the tests.

use bincode::Options as _;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use crate::front::{Format, Input};
use ursa_ir::{Error, Result};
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

#[derive(Serialize, Deserialize)]
struct Header {
    magic: [u8; 8],
    version: u64,
}

/// All that comes before the checksum.
#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    header: Header,
    kind: u64,
    #[serde(borrow)]
    modules: Vec<Module<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Module<'a> {
    format: u64,
    options: String,
    spec_values: Vec<(u64, &'a Bytes)>,
    #[serde(borrow)]
    code: &'a Bytes,
}

/// Numbers and lengths are 64-bit and little-endian.
fn encoding() -> impl bincode::Options {
    bincode::options().with_fixint_encoding()
}

pub fn encode<'a>(kind: BinaryType, inputs: impl Iterator<Item = &'a Input>) -> Vec<u8> {
    let module = |input: &'a Input| Module {
        format: code(&FORMATS, input.format),
        options: for_shell(&input.options),
        spec_values: (input.spec_values.iter())
            .map(|(&id, value)| (id.into(), Bytes::new(value)))
            .collect(),
        code: Bytes::new(&input.code),
    };
    let contents = Contents {
        header: Header {
            magic: *MAGIC,
            version: VERSION,
        },
        kind: code(&TYPES, kind),
        modules: inputs.map(module).collect(),
    };
    let mut binary = encoding()
        .serialize(&contents)
        .expect("every length is known");
    binary.extend(*blake3::hash(&binary).as_bytes());
    binary
}

pub fn decode(binary: &[u8]) -> Result<(BinaryType, Vec<Input>)> {
    if !binary.starts_with(MAGIC) {
        return Err(malformed("it was not made by Ursa"));
    }
    let header = encoding().allow_trailing_bytes().deserialize(binary);
    let Header { version, .. } = header.map_err(|_| malformed("it ends too early"))?;
    if version != VERSION {
        return Err(malformed(format!(
            "its format is {version}, and this Ursa reads up to {VERSION}"
        )));
    }
    let parts = binary.split_last_chunk::<{ blake3::OUT_LEN }>();
    let Some((body, _)) = parts.filter(|&(body, sum)| blake3::hash(body) == *sum) else {
        return Err(malformed(
            "its checksum does not match, so it is cut short or damaged",
        ));
    };
    let Contents { kind, modules, .. } = (encoding().deserialize(body))
        .map_err(|cause| malformed(format!("its fields do not fit its format: {cause}")))?;
    let inputs = modules.into_iter().map(read_input);
    Ok((from_code(&TYPES, kind)?, inputs.collect::<Result<_>>()?))
}

fn read_input(module: Module) -> Result<Input> {
    let spec_value = |(id, value): (u64, &Bytes)| {
        let id = u32::try_from(id).map_err(|_| malformed("an id is too large"))?;
        Ok((id, value.to_vec()))
    };
    Ok(Input {
        parsed: None,
        format: from_code(&FORMATS, module.format)?,
        code: module.code[..].into(),
        options: from_shell(&module.options)?,
        spec_values: module
            .spec_values
            .into_iter()
            .map(spec_value)
            .collect::<Result<_>>()?,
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

fn from_code<T: Copy>(values: &[T], code: u64) -> Result<T> {
    let value = values.get(code as usize).copied();
    value.ok_or_else(|| malformed(format!("it holds the unknown kind {code}")))
}

fn malformed(cause: impl Into<String>) -> Error {
    Error::InvalidBinary(cause.into())
}
