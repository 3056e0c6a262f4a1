//! Debug information: the lines of an explanation, and code for a debugger. `tests/clients` runs gdb.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use ursa_exec::{Debugging, Listings, Program, Settings};
use ursa_fuzz::mutate;

use crate::harness::*;
use crate::mutation::sweep;

static SCATTER: LazyLock<Vec<u8>> = LazyLock::new(|| assemble(include_str!("debugged.spvasm")));

const SOURCE: &str = "kernel void k(global int *out, global const int *in) {
  local int tile[16];
  int i = get_global_id(0);
  int found = in[in[i] & 15];
  tile[get_local_id(0)] = found;
  barrier(CLK_LOCAL_MEM_FENCE);
  while (found > 1)
    found = found % 2 ? 3 * found + 1 : found / 2;
  if (in[i] % 3)
    out[15 - in[i]] = found + tile[0];
}";

fn debugged(folder: &Path) -> Settings {
    let debugging = Some(Debugging {
        source_folder: folder.into(),
        is_forced: false,
    });
    Settings {
        debugging,
        ..fast()
    }
}

fn in_lanes() -> Settings {
    Settings {
        width: Some(8),
        ..fast()
    }
}

fn facts(program: &Program, name: &str, start: &str) -> Vec<String> {
    let facts = kernel(program, name).explain(None).unwrap().facts;
    facts
        .into_iter()
        .filter(|it| it.starts_with(start))
        .collect()
}

/// What the kernel of [`SOURCE`] writes, and whether it ran on the reference executor.
fn result(program: &Program) -> (Vec<i32>, bool) {
    let input = Buffer::from(&Vec::from_iter((0..16).map(|n| (n + 5) % 16)));
    let out = Buffer::<i32>::zeroed(16);
    let launch = run(program, "k", &[16], Some(&[16]), &[out.arg(), input.arg()]);
    (out.to_vec(), launch.is_reference())
}

#[test]
fn an_explanation_says_what_each_line_costs() {
    let expected = [
        "Line 4: gathers, makes a value that is kept across a barrier.",
        "Line 6: keeps 4 bytes of values for each item across its barrier.",
        "Line 7: diverges, loops until the slowest lane is done.",
        "Line 9: diverges.",
        "Line 10: scatters.",
    ];
    let program = build_source(SOURCE, "-g", in_lanes());
    assert_eq!(facts(&program, "k", "Line"), expected);
}

#[test]
fn code_from_a_librarys_header_has_the_line_of_its_call() {
    let program = build_spirv(&SCATTER, in_lanes());
    assert_eq!(
        facts(&program, "scatter", "/"),
        ["/work/scatter.cl:7: scatters."]
    );
}

#[test]
fn debug_information_changes_no_code_unless_a_debugger_is_there() {
    let listings = Listings {
        ir: false,
        assembly: true,
    };
    for settings in [fast(), in_lanes()] {
        let [plain, with_lines] = ["", "-g"].map(|options| {
            let program = build_source(SOURCE, options, settings.clone());
            let text = kernel(&program, "k").explanation(listings).unwrap();
            (
                text.split_once("\n\n").unwrap().1.to_owned(),
                result(&program),
            )
        });
        assert!(plain.0.contains("ursa.run:"));
        assert_eq!(plain, with_lines);
    }
}

#[test]
fn only_kernels_with_debug_information_are_compiled_for_a_debugger() {
    let folder = tempfile::tempdir().unwrap();
    let [(expected, is_plain_slow), (got, is_slow)] =
        ["", "-g"].map(|options| result(&build_source(SOURCE, options, debugged(folder.path()))));
    assert_eq!((got, is_plain_slow, is_slow), (expected, false, true));
}

#[test]
fn the_cache_keeps_code_for_a_debugger_apart() {
    let folder = tempfile::tempdir().unwrap();
    let cache_dir = Some(folder.path().join("cache"));
    let are_slow = [fast(), debugged(folder.path()), fast()].map(|settings| {
        let settings = Settings {
            cache_dir: cache_dir.clone(),
            ..settings
        };
        result(&build_source(SOURCE, "-g", settings)).1
    });
    assert_eq!(are_slow, [false, true, false]);
}

#[test]
fn a_binary_brings_its_source_for_the_debugger_to_list() {
    let binary = build_source(SOURCE, "-g", fast()).binary();
    let folder = tempfile::tempdir().unwrap();
    let program = Program::from_binary(&binary, Arc::new(debugged(folder.path())));
    result(&built(program.unwrap(), ""));
    let mut folders = std::fs::read_dir(folder.path()).unwrap();
    let read = |it: std::fs::DirEntry| std::fs::read_to_string(it.path().join("source.cl")).ok();
    assert_eq!(folders.find_map(|it| read(it.ok()?)).unwrap(), SOURCE);
}

#[test]
fn opencls_set_gives_variables_types_and_inlined_calls() {
    let folder = tempfile::tempdir().unwrap();
    let program = build_spirv(&SCATTER, debugged(folder.path()));
    let ir = kernel(&program, "scatter").scalar_ir().unwrap();
    for expected in [
        "!DILocalVariable(name: \"x\", arg: 1,",
        "!DISubrange(count: 2)",
        "DW_TAG_member, name: \"next\"",
        "size: 64, offset: 64",
        "distinct !DILocation(line: 7,",
        "!DIExpression(DW_OP_LLVM_fragment, 0, 32)",
        "#dbg_value(i32 21,",
        "#dbg_declare(ptr %",
    ] {
        assert!(ir.contains(expected), "{expected}\n{ir}");
    }
    let out = Buffer::from(&[1, 0]);
    assert!(run(&program, "scatter", &[1], None, &[out.arg()]).is_reference());
    assert_eq!(out.to_vec(), [1, 42]);
}

#[test]
fn damaged_debug_information_fails_no_compilation() {
    let folder = tempfile::tempdir().unwrap();
    let settings = [fast(), debugged(folder.path())].map(Arc::new);
    sweep(300, |random| {
        let module = mutate::module(&SCATTER, random);
        let Ok(mut program) =
            Program::from_spirv(&module, random.choice(&settings).unwrap().clone())
        else {
            return false;
        };
        let is_built = program.build("").is_ok();
        if let Ok(kernel) = program.executable().and_then(|it| it.kernel("scatter")) {
            kernel.explain(None).unwrap();
        }
        is_built
    });
}
