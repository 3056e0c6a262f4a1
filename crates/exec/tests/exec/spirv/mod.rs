//! The SPIR-V front end. Most tests are tables in `cases/`, in the notation that `case` describes.

mod case;
mod damage;
mod folding;
mod grammar;
mod grid;
mod host;
mod interface;
mod limits;
mod refusals;
mod run;
mod values;

use case::Case;
use ursa_fuzz::mutate::{join as bytes, split as words};

/// Makes each table a test, and lists them all in `TABLES`.
macro_rules! tables {
    ($($test:ident: $file:literal,)*) => {
        const TABLES: &[&str] = &[$(include_str!($file)),*];
        $(
            #[test]
            fn $test() {
                run::check_all(paragraphs(include_str!($file)));
            }
        )*
    };
}

tables! {
    integer_instructions_give_their_values: "cases/integer.txt",
    wide_integers_give_their_values: "cases/wide.txt",
    float_instructions_give_their_values: "cases/float.txt",
    conversions_give_their_values: "cases/convert.txt",
    composites_and_constants_give_their_values: "cases/composite.txt",
    memory_and_atomics_give_their_values: "cases/memory.txt",
    declarations_may_precede_their_operands: "cases/forward.txt",
    empty_assembly_passes_its_operands_through: "cases/assembly.txt",
    branches_and_calls_give_their_values: "cases/flow.txt",
    ids_and_collectives_give_their_values: "cases/group.txt",
    standard_functions_give_their_values: "cases/standard.txt",
    images_give_their_values: "cases/image.txt",
}

#[test]
fn bad_modules_fail_the_build_with_their_cause() {
    run::check_all(paragraphs(include_str!("cases/refused.txt")));
}

fn paragraphs(table: &str) -> impl Iterator<Item = &str> {
    table.split("\n\n")
}

/// The module of each case that runs.
pub fn executed_modules() -> &'static [Vec<u8>] {
    static MODULES: std::sync::LazyLock<Vec<Vec<u8>>> = std::sync::LazyLock::new(|| {
        let cases = TABLES
            .iter()
            .flat_map(|table| paragraphs(table))
            .chain([host::PRINTF]);
        cases.map(|text| Case::parse(text).assemble()).collect()
    });
    &MODULES
}

/// Each instruction of a sound module, whole.
fn instructions(words: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut rest = &words[5..];
    std::iter::from_fn(move || rest.split_off(..(rest.first()? >> 16) as usize))
}

/// Checks a module with the front end alone.
fn check(module: &[u8]) -> Result<ursa_spirv::Module, ursa_spirv::Error> {
    let options = ursa_spirv::Options::default();
    ursa_spirv::Module::new(&ursa_spirv::Binary::parse(module)?, &options)
}
