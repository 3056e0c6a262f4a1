//! Keeps a program's own functions from hiding the built-ins of the same name.
//!
//! Clang declares a built-in only when it finds nothing else by that name. Its header declares
//! them all, but takes five times as long as a small build, so it is read only where it may matter.

use crate::options::Options;
use crate::process::Output;
use ursa_ir::{Error, Result};
use ursa_llvm::Module;

/// How clang's errors start when a declaration cannot stand beside the header's.
const CLASHES: [&str; 4] = [
    "error: redefinition of '",
    "error: redeclaration of '",
    "error: conflicting types for '",
    "error: static declaration of '",
];

/// The header declares some extensions' functions only under these, which OpenCL C 1.2 lacks.
const FEATURES: [&str; 6] = [
    "images",
    "integer_dot_product_input_4x8bit",
    "integer_dot_product_input_4x8bit_packed",
    "kernel_clock_scope_device",
    "kernel_clock_scope_sub_group",
    "kernel_clock_scope_work_group",
];

/// The header has these for `read_only` images by mistake.
const LEFT_OUT: &str = "#ifdef cl_intel_subgroups_short
void __attribute__((overloadable, convergent))
    intel_sub_group_block_write_ui(write_only image2d_t, int2, uint);
void __attribute__((overloadable, convergent))
    intel_sub_group_block_write_ui2(write_only image2d_t, int2, uint2);
void __attribute__((overloadable, convergent))
    intel_sub_group_block_write_ui4(write_only image2d_t, int2, uint4);
void __attribute__((overloadable, convergent))
    intel_sub_group_block_write_ui8(write_only image2d_t, int2, uint8);
#endif
";

/// Compiles `source` with `clang`. `has_overloads` says that it may need the header, whatever it calls.
pub fn compile(
    source: &[u8],
    options: &Options,
    has_overloads: bool,
    clang: impl Fn(&[u8]) -> Result<Output>,
) -> Result<Output> {
    let plain = match clang(source) {
        Ok(output) if !has_overloads && !calls_namesake(&output.bitcode)? => return Ok(output),
        Ok(output) => Some(output),
        Err(Error::Compile(_)) => None,
        Err(other) => return Err(other),
    };
    let mut result = clang(&with_header(source, options, &[]));
    // A type called `step`, say, takes the name over.
    if let Err(Error::Compile(log)) = &result {
        let names = CLASHES.iter().flat_map(|start| log.split(start).skip(1));
        let taken: Vec<_> = names.filter_map(|rest| identifier(rest)).collect();
        if !taken.is_empty() {
            result = clang(&with_header(source, options, &taken));
        }
    }
    match result {
        // A call that fits no overload best goes to the program's own.
        Err(Error::Compile(log)) => plain.ok_or(Error::Compile(log)),
        result => result,
    }
}

/// Whether the module calls a function that has a built-in's name, and is not that built-in.
fn calls_namesake(bitcode: &[u8]) -> Result<bool> {
    let module = match Module::parse(bitcode) {
        // The check that follows words that error.
        Err(Error::Backend(_)) => return Ok(false),
        module => module?,
    };
    Ok(module.functions().filter(|f| f.is_used()).any(|function| {
        let symbol = function.name();
        let is_built_in = function.is_declaration() && ursa_builtins::defines(&symbol);
        !is_built_in && ursa_builtins::is_opencl_c_name(unmangled(&symbol).unwrap_or(&symbol))
    }))
}

fn unmangled(symbol: &str) -> Option<&str> {
    let rest = symbol.strip_prefix("_Z")?.trim_start_matches('L');
    let (length, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    rest.get(..length.parse().ok()?)
}

/// The identifier that `text` starts with.
fn identifier(text: &str) -> Option<&str> {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words
        .next()
        .filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// The source, after declarations of all built-ins but those in `taken`.
fn with_header(source: &[u8], options: &Options, taken: &[&str]) -> Vec<u8> {
    // `-D x=1` is not meant for the header's parameters, though `-D cl_khr_x` is for its tests.
    let defined = (options.for_clang.iter())
        .filter_map(|word| identifier(word.strip_prefix("-D")?))
        .filter(|name| !name.starts_with("cl_") && !name.starts_with("__"));
    let (mut before, mut after) = (String::new(), String::new());
    for name in defined.chain(taken.iter().copied()) {
        before += &format!("#pragma push_macro(\"{name}\")\n#undef {name}\n");
        if taken.contains(&name) {
            before += &format!("#define {name} __hidden_{name}\n");
        }
        after += &format!("#pragma pop_macro(\"{name}\")\n");
    }
    for name in FEATURES.map(|feature| format!("__opencl_c_{feature}")) {
        before += &format!("#pragma push_macro(\"{name}\")\n#undef {name}\n#define {name} 1\n");
        after += &format!("#pragma pop_macro(\"{name}\")\n");
    }
    let folder = env!("CLANG_HEADER_FOLDER");
    let prelude = format!("{before}#include \"{folder}/opencl-c.h\"\n{LEFT_OUT}{after}#line 1\n");
    let source = source.strip_prefix("\u{feff}".as_bytes()).unwrap_or(source);
    [prelude.as_bytes(), source].concat()
}
