//! Runs `client.rs` against the built engine, through bindings made from the committed header.
//!
//! The bindings are made here and not in a build script, so that building Ursa needs no libclang.

use std::path::{Path, PathBuf};
use std::process::Command;

fn run(command: &mut Command) {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(output.status.success(), "{command:?}:\n{stdout}{stderr}");
}

/// Cargo builds the library beside the tests.
fn engine() -> PathBuf {
    std::env::current_exe()
        .unwrap()
        .with_file_name("libursa.so")
}

#[test]
fn a_rust_client_passes_through_bindgen_and_the_loader() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = tempfile::tempdir().unwrap();
    let built = |name: &str| folder.path().join(name);

    let header = root.join("include/ur_api.h");
    let builder = bindgen::builder()
        .header(header.to_str().unwrap())
        .allowlist_item("ur.*|UR_.*");
    let bindings = builder
        .prepend_enum_name(false)
        .derive_default(true)
        .generate()
        .unwrap();
    bindings.write_to_file(built("ur_api.rs")).unwrap();

    std::os::unix::fs::symlink(engine(), built("libursa.so.0")).unwrap();
    run(Command::new(root.join("src/stub/link"))
        .arg("loader")
        .arg(engine())
        .arg(built("libur_loader.so.0")));
    for name in ["arithmetic", "state", "imports"] {
        let source = root.join(format!("tests/ur/kernels/{name}.spvasm"));
        run(Command::new("spirv-as")
            .args(["--target-env", "spv1.2", "-o"])
            .arg(built(name))
            .arg(source));
    }
    run(Command::new("rustc")
        .args([
            "--edition=2024",
            "--test",
            "-Dwarnings",
            "-ldylib:+verbatim=libur_loader.so.0",
            "-L",
        ])
        .arg(folder.path())
        .arg(root.join("tests/bindings/client.rs"))
        .arg("-o")
        .arg(built("client"))
        .env("BUILT", folder.path()));
    run(Command::new(built("client"))
        .env("LD_LIBRARY_PATH", folder.path())
        .env("URSA_CACHE_DIR", built("cache")));
}
