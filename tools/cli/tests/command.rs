//! The `ursa` command, run from a tree of its own with an awkward name.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

const DOUBLE: &str = "kernel void twice(global int *v) { v[get_global_id(0)] *= FACTOR; }";

struct Tree(TempDir);

#[derive(Debug)]
struct Outcome {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Tree {
    fn new() -> Self {
        Self::named("it's a tree")
    }

    fn named(name: &str) -> Self {
        let tree = Self(TempDir::with_prefix_in(name, env!("CARGO_TARGET_TMPDIR")).unwrap());
        let command = Path::new(env!("CARGO_BIN_EXE_ursa"));
        let engine = command.with_file_name("deps/libursa.so");
        let clang = command.with_file_name("ursa-clang");
        for (built, place) in [
            (command, "bin/ursa"),
            (&engine, "lib/libursa.so.0"),
            (&clang, "lib/ursa-clang"),
        ] {
            fs::create_dir_all(tree.path(place).parent().unwrap()).unwrap();
            fs::hard_link(built, tree.path(place)).expect("the whole workspace is built");
        }
        tree
    }

    fn path(&self, inside: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(inside)
    }

    /// Runs shell commands in the tree, where `bin/ursa` is the command.
    fn shell(&self, script: &str) -> Outcome {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.path(""));
        command.env("XDG_STATE_HOME", self.path("state"));
        let output = command.env("URSA_CACHE_DIR", "cache").output().unwrap();
        Outcome {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn prints(&self, script: &str) -> String {
        let outcome = self.shell(script);
        assert_eq!(outcome.status, Some(0), "{script}: {outcome:?}");
        outcome.stdout
    }

    fn fails(&self, script: &str, status: i32, cause: &str) {
        let outcome = self.shell(script);
        assert_eq!(outcome.status, Some(status), "{script}: {outcome:?}");
        assert!(outcome.stderr.contains(cause), "{script}: {outcome:?}");
    }
}

#[test]
fn run_and_env_offer_only_the_engine() {
    let tree = Tree::new();
    let before = "export ONEAPI_DEVICE_SELECTOR=cuda:0 SYCL_DEVICE_ALLOWLIST=x \
                  OCL_ICD_VENDORS=/other OCL_ICD_FILENAMES=other.so";
    let show = r#"sh -c 'env | grep -E "^(UR_|OCL_ICD_F|SYCL_|ONEAPI_)" | sort
                         cat "$OCL_ICD_VENDORS"/*.icd'"#;
    let engine = tree.path("lib/libursa.so.0");
    let engine = engine.display();
    let expected = format!("SYCL_DEVICE_ALLOWLIST=\nUR_ADAPTERS_FORCE_LOAD={engine}\n{engine}\n");
    for through in ["bin/ursa run --", "eval \"$(bin/ursa env)\";"] {
        assert_eq!(
            tree.prints(&format!("{before}; {through} {show}")),
            expected
        );
    }
}

#[test]
fn openmp_is_sent_to_the_device_unless_the_user_chose() {
    let tree = Tree::new();
    let show = "printenv LIBOMPTARGET_PLUGIN LIBOMPTARGET_DEVICETYPE";
    for through in ["bin/ursa run --", "eval \"$(bin/ursa env)\";"] {
        assert_eq!(tree.prints(&format!("{through} {show}")), "opencl\ncpu\n");
        let chosen = format!("export LIBOMPTARGET_PLUGIN=x86_64; {through} {show}");
        assert_eq!(tree.prints(&chosen), "x86_64\ncpu\n");
    }
}

#[test]
fn the_device_is_a_gpu_only_on_request() {
    let tree = Tree::new();
    let info = |flags| tree.prints(&format!("bin/ursa run {flags} -- bin/ursa info"));
    assert!(!info("").contains("Ursa GPU"));
    for line in [
        "Device       Ursa GPU\n",
        "up to 1024 items and 64 KiB of local memory\n",
        "Sub-groups   8, 16, 32 items\n",
    ] {
        assert!(info("--gpu").contains(line), "{line}");
    }
    for flags in ["--devices 3", "--gpu --devices=3", "--devices 3 --gpu"] {
        assert!(info(flags).contains("3 × Ursa GPU"), "{flags}");
    }
    for through in ["bin/ursa run --gpu", "URSA_GPU=2 bin/ursa run"] {
        let script = format!("{through} printenv LIBOMPTARGET_DEVICETYPE");
        assert_eq!(tree.prints(&script), "gpu\n");
    }
    for count in ["0", "65", "two"] {
        let script = format!("bin/ursa run --devices {count} true");
        tree.fails(&script, 2, "--devices takes a number from 1 to 64");
    }
    let cause = "URSA_GPU=yes is not usable";
    tree.fails("URSA_GPU=yes bin/ursa info", 1, cause);
}

#[test]
fn run_names_the_engine_itself_when_it_has_nowhere_to_write() {
    let tree = Tree::new();
    let script = "XDG_STATE_HOME=/dev/null bin/ursa run printenv OCL_ICD_VENDORS OCL_ICD_FILENAMES";
    let line = format!("{}\n", tree.path("lib/libursa.so.0").display());
    assert_eq!(tree.prints(script), line.repeat(2));
}

#[test]
fn run_passes_on_the_arguments_and_the_exit_status() {
    let tree = Tree::new();
    assert_eq!(
        tree.prints("bin/ursa run printf %s, --help -- 'a b'"),
        "--help,--,a b,"
    );
    assert_eq!(
        tree.shell("bin/ursa run -- sh -c 'exit 42'").status,
        Some(42)
    );
}

#[test]
fn a_check_sums_up_for_every_process() {
    let tree = Tree::new();
    let fault = r#"printf '00\toverrun\t%s\n' "$1" >>"$URSA_CHECK_FINDINGS""#;
    fs::write(tree.path("fault"), fault).unwrap();
    for (script, status, found) in [
        ("bin/ursa info; bin/ursa info", 0, "no faults"),
        ("bin/ursa info; exit 42", 42, "no faults"),
        (
            "sh fault a; sh fault a; sh fault b; bin/ursa info",
            1,
            "2 × overrun",
        ),
        ("sh fault a; exit 42", 42, "1 × overrun"),
        (
            "bin/ursa run --check sh fault a 2>&1; true",
            1,
            "1 × overrun",
        ),
    ] {
        let outcome = tree.shell(&format!("bin/ursa run --check sh -c '{script}'"));
        let summary = format!("ursa: the check found {found}\n");
        assert_eq!((outcome.status, outcome.stderr), (Some(status), summary));
    }
    tree.fails("bin/ursa run --check ./absent", 127, "cannot run ./absent");
    tree.fails(
        "bin/ursa run --report no/such touch ran",
        1,
        "cannot write the report to no/such",
    );
    assert!(!tree.path("ran").exists());
}

#[test]
fn a_checked_command_gets_the_signals_and_its_end_is_the_runs() {
    let tree = Tree::new();
    let start = |script: &str| {
        let mut run = Command::new(tree.path("bin/ursa"));
        run.args(["run", "--check", "sh", "-c", script]);
        run.env("XDG_STATE_HOME", tree.path("state"));
        let mut run = run.stdout(Stdio::piped()).spawn().unwrap();
        // The script closes the pipe when it is ready.
        std::io::read_to_string(run.stdout.take().unwrap()).unwrap();
        tree.prints(&format!("kill -TERM {}", run.id()));
        run.wait().unwrap()
    };
    let idle = "exec >&-; while :; do sleep 0.1; done";
    assert_eq!(start(idle).signal(), Some(libc::SIGTERM));
    assert_eq!(
        start(&format!("trap 'exit 7' TERM; {idle}")).code(),
        Some(7)
    );
}

#[test]
fn run_gives_the_profile_a_whole_path() {
    let tree = Tree::new();
    let file = tree.prints("bin/ursa run --profile trace.json -- printenv URSA_PROFILE");
    assert_eq!(Path::new(file.trim_end()), tree.path("trace.json"));
}

#[test]
fn mistakes_are_named() {
    let tree = Tree::new();
    tree.fails("bin/ursa launch", 2, "unknown command 'launch'");
    tree.fails("bin/ursa run", 2, "needs a command");
    tree.fails("bin/ursa run --fast -- true", 2, "--fast");
    tree.fails("bin/ursa cache purge", 2, "purge");
    tree.fails("bin/ursa build", 2, "needs a file");
    tree.fails("bin/ursa run -- ./absent", 127, "cannot run ./absent");
    tree.fails("bin/ursa run -- ./lib", 126, "cannot run ./lib");
    tree.fails("bin/ursa build absent.cl", 1, "cannot read absent.cl");
    tree.fails("echo text >a.spv; bin/ursa explain a.spv", 1, "SPIR-V");
    tree.fails("URSA_WIDTH=3 bin/ursa info", 1, "URSA_WIDTH=3");
    tree.fails("rm lib/*; bin/ursa info", 1, "libursa.so.0 is missing");
    Tree::named("a:b").fails("bin/ursa run true", 1, "move Ursa elsewhere");
}

#[test]
fn info_follows_the_settings() {
    let info = Tree::new().prints("URSA_THREADS=3 URSA_WIDTH=4 URSA_CACHE_DIR= bin/ursa info");
    for expected in ["Threads      3\n", " 4 lanes\n", "Cache        off\n"] {
        assert!(info.contains(expected), "{info}");
    }
}

#[test]
fn a_build_fails_even_if_nobody_reads_its_log() {
    let tree = Tree::new();
    fs::write(tree.path("bad.cl"), "not OpenCL C").unwrap();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut build = Command::new(tree.path("bin/ursa"));
    build.arg("build").arg(tree.path("bad.cl")).stderr(writer);
    assert_eq!(build.status().unwrap().code(), Some(1));
}

#[test]
fn a_built_binary_loads_and_is_explained() {
    let tree = Tree::new();
    fs::write(tree.path("twice.cl"), DOUBLE).unwrap();
    tree.prints("cp twice.cl LOUD.CL; bin/ursa build LOUD.CL --options -DFACTOR=77");
    tree.prints("bin/ursa build twice.cl --options -DFACTOR=77");
    let report = tree.prints("URSA_WIDTH=8 bin/ursa explain --ir twice.bin");
    assert!(report.starts_with("twice: runs "), "{report}");
    assert!(report.contains(", 77"), "{report}");
    let report = tree.prints("bin/ursa explain twice.bin --assembly");
    assert!(
        report.contains("\nursa.run:") && !report.contains("define"),
        "{report}"
    );
}

#[test]
fn explain_runs_what_follows_two_dashes() {
    let tree = Tree::new();
    let show = "-- printenv URSA_EXPLAIN";
    assert_eq!(tree.prints(&format!("bin/ursa explain {show}")), "1\n");
    assert_eq!(
        tree.prints(&format!("bin/ursa explain --assembly --ir {show}")),
        "ir,assembly\n"
    );
    tree.fails("bin/ursa explain --", 2, "needs a command");
    tree.fails("URSA_EXPLAIN=all bin/ursa info", 1, "URSA_EXPLAIN=all");
}

#[test]
fn a_failed_build_prints_its_log_and_harms_no_file() {
    let tree = Tree::new();
    fs::write(tree.path("twice.cl"), DOUBLE).unwrap();
    tree.fails("echo old >out; bin/ursa build twice.cl -o out", 1, "FACTOR");
    tree.fails(
        "bin/ursa build twice.cl -o ./twice.cl",
        2,
        "would replace the input",
    );
    assert_eq!(tree.prints("cat out twice.cl"), format!("old\n{DOUBLE}"));
}

#[test]
fn source_needs_the_clang_that_came_with_the_engine() {
    let tree = Tree::new();
    let build = "echo 'kernel void k() {}' > k.cl; bin/ursa build k.cl";
    tree.fails("lib/ursa-clang 0123", 2, "another build");
    tree.prints("mv lib/ursa-clang .");
    tree.fails(build, 1, "lib/ursa-clang: No such file");
    tree.prints(
        "printf '#!/bin/sh\\nexec ./ursa-clang 0123' > lib/ursa-clang; chmod +x lib/ursa-clang",
    );
    tree.fails(build, 1, "lib/ursa-clang: it belongs to another build");
    tree.prints(&format!("mv ursa-clang lib; {build}"));
}
