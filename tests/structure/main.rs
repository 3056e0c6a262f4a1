//! Dependencies point one way: between crates, and between the modules of each.

mod modules;

use std::fs;
use std::path::{Path, PathBuf};

/// A crate depends only on those after it.
const ORDER: [&str; 11] = [
    ".",
    "crates/runtime",
    "crates/exec",
    "crates/compiler",
    "crates/lanes",
    "crates/spirv",
    "crates/opencl-c",
    "crates/builtins",
    "crates/llvm",
    "crates/ir",
    "crates/os",
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).unwrap();
    entries.map(|entry| entry.unwrap().path())
}

fn manifest(folder: &str) -> toml::Table {
    let text = fs::read_to_string(root().join(folder).join("Cargo.toml"));
    text.unwrap().parse().unwrap()
}

fn depends_on(folder: &str, name: &str) -> bool {
    let manifest = manifest(folder);
    let mut tables = ["dependencies", "build-dependencies"].into_iter();
    tables.any(|table| manifest.get(table).is_some_and(|it| it.get(name).is_some()))
}

#[test]
fn crates_depend_only_on_those_below_them() {
    for folder in entries(&root().join("crates")) {
        let is_listed = ORDER.iter().any(|listed| root().join(listed) == folder);
        assert!(is_listed, "{folder:?} has no place in the order");
    }
    for (place, upper) in ORDER.iter().enumerate() {
        let name = manifest(upper)["package"]["name"].clone();
        for lower in &ORDER[place..] {
            let name = name.as_str().unwrap();
            assert!(!depends_on(lower, name), "{lower} depends on {upper}");
        }
    }
}

#[test]
fn one_crate_links_llvm() {
    let linking = ORDER.into_iter().filter(|it| depends_on(it, "llvm-sys"));
    assert_eq!(linking.collect::<Vec<_>>(), ["crates/llvm"]);
}

#[test]
fn the_compiler_does_not_reach_the_system() {
    for folder in ["crates/compiler", "crates/lanes", "crates/builtins"] {
        for system in ["libc", "ursa-os"] {
            assert!(!depends_on(folder, system), "{folder} depends on {system}");
        }
    }
}

#[test]
fn modules_form_no_circle() {
    let crates = ORDER.iter().map(|folder| root().join(folder));
    let circles: Vec<String> = crates
        .chain(entries(&root().join("tools")))
        .filter_map(|folder| Some(format!("{folder:?}: {}", modules::circle(&folder)?)))
        .collect();
    assert!(circles.is_empty(), "{circles:#?}");
}

#[test]
fn a_circle_is_found_through_re_exports_and_children() {
    let folder = tempfile::tempdir().unwrap();
    let write = |file, text| fs::write(folder.path().join("src").join(file), text).unwrap();
    fs::create_dir_all(folder.path().join("src/b")).unwrap();
    write("lib.rs", "mod a; mod b; pub use a::A;");
    write("a.rs", "pub struct A(super::b::B);");
    write("b/mod.rs", "mod c; pub struct B;");
    write("b/c.rs", "use super::B;");
    assert_eq!(modules::circle(folder.path()), None);
    write("b/c.rs", "use crate::{A as Other};");
    assert_eq!(modules::circle(folder.path()).unwrap(), "a -> b -> a");
}
