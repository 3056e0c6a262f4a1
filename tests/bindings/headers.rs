//! Generates `include/ur_api.h` and `include/ur_ddi.h`, and holds the committed copies against
//! them.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

macro_rules! layout {
    ($($table:ident [$($function:ident)*])*) => {
        const TABLES: &[(&str, &[&str])] = &[$((stringify!($table), &[$(stringify!($function)),*])),*];
    };
}
include!("../../src/ur/tables/layout.rs");

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Every type of the API: unasked, cbindgen leaves out those that no signature mentions.
fn type_names() -> Vec<String> {
    let files = fs::read_dir(in_repository("src/ur/types")).unwrap();
    let sources = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    let declared = |line: &str| {
        let name = line.strip_prefix("pub ")?.split(' ').nth(1)?;
        name.ends_with("_t").then(|| name.to_owned())
    };
    let mut names = Vec::new();
    sources.for_each(|source| names.extend(source.lines().filter_map(declared)));
    names.sort();
    names
}

/// Ends each enum with the enumerator that makes it 32 bits wide, and that Rust has no use for.
fn with_sentinels(header: &str) -> String {
    let mut output = String::new();
    let mut open_enum = None;
    for line in header.lines() {
        if let Some(name) = line.strip_prefix("typedef enum ") {
            open_enum = name.strip_suffix("_t {").map(str::to_uppercase);
        } else if let Some(name) = open_enum.take_if(|_| line.starts_with('}')) {
            writeln!(output, "  {name}_FORCE_UINT32 = 0x7fffffff,").unwrap();
        }
        writeln!(output, "{line}").unwrap();
    }
    output
}

fn api_header() -> String {
    let mut config = cbindgen::Config::from_file(in_repository("cbindgen.toml")).unwrap();
    config.export.include = type_names();
    let builder = cbindgen::Builder::new().with_config(config);
    let bindings = builder.with_src(in_repository("src/ur/mod.rs")).generate();
    let mut text = Vec::new();
    bindings.unwrap().write(&mut text);
    let end = "#ifdef __cplusplus\n}";
    let unsupported = include_str!("../../src/ur/unsupported.h");
    with_sentinels(&String::from_utf8(text).unwrap()).replace(end, &format!("{unsupported}\n{end}"))
}

/// The parameter list of `function` in the API header, on one line.
fn parameters(api: &str, function: &str) -> String {
    let (_, rest) = api.split_once(&format!(" {function}(")).expect(function);
    let (list, _) = rest.split_once(");").unwrap();
    list.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `ur_usm_p2p_exp_dditable_t` for `UsmP2PExp`.
fn table_type(table: &str) -> String {
    let mut name = String::from("ur");
    for letter in table.replace("USM", "Usm").replace("P2P", "P2p").chars() {
        if letter.is_uppercase() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name + "_dditable_t"
}

fn table_declarations(api: &str, table: &str, functions: &[&str]) -> String {
    let (mut pointers, mut fields) = (String::new(), String::new());
    for &function in functions {
        let Some(name) = function.strip_prefix("ur") else {
            writeln!(fields, "  void *{function};").unwrap();
            continue;
        };
        let list = parameters(api, function);
        writeln!(pointers, "typedef ur_result_t (*ur_pfn{name}_t)({list});").unwrap();
        let field = name.strip_prefix(table.trim_end_matches("Exp")).unwrap();
        writeln!(fields, "  ur_pfn{name}_t pfn{field};").unwrap();
    }
    let (name, getter) = (table_type(table), format!("Get{table}ProcAddrTable"));
    let list = format!("ur_api_version_t version, {name} *pDdiTable");
    format!(
        "{pointers}\ntypedef struct {name} {{\n{fields}}} {name};\n\n\
         ur_result_t ur{getter}({list});\n\
         typedef ur_result_t (*ur_pfn{getter}_t)({list});\n\n"
    )
}

fn ddi_header(api: &str) -> String {
    let (mut tables, mut members) = (String::new(), String::new());
    for (table, functions) in TABLES {
        tables += &table_declarations(api, table, functions);
        writeln!(members, "  {} {table};", table_type(table)).unwrap();
    }
    format!(
        include_str!("ur_ddi.h.in"),
        tables = tables,
        members = members
    )
}

#[test]
fn committed_headers_are_current() {
    let api = api_header();
    let ddi = ddi_header(&api);
    for (name, generated) in [("include/ur_api.h", api), ("include/ur_ddi.h", ddi)] {
        let path = in_repository(name);
        if std::env::var_os("UPDATE_HEADERS").is_some() {
            fs::write(&path, &generated).unwrap();
        }
        assert!(
            fs::read_to_string(path).unwrap() == generated,
            "{name} is stale: run `UPDATE_HEADERS=1 cargo test -p ursa headers`"
        );
    }
}
