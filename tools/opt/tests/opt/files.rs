//! Runs the commands at the end of each file in `tests/files`, and compares what they print.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use similar::TextDiff;

use crate::opt;

const PROMPT: &str = "$ ursa-opt";

struct FileTest {
    path: PathBuf,
    text: String,
    /// What starts a comment in the file's language.
    comment: &'static str,
}

fn find(pattern: &str) -> Vec<PathBuf> {
    let folder = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    let paths = glob::glob(&format!("{folder}/{pattern}")).unwrap();
    paths.map(Result::unwrap).collect()
}

fn all() -> Vec<FileTest> {
    let paths = find("tests/files/**/*.*");
    paths.into_iter().map(FileTest::read).collect()
}

impl FileTest {
    fn read(path: PathBuf) -> Self {
        let is_source = path.extension().is_some_and(|end| end == "cl");
        FileTest {
            text: fs::read_to_string(&path).unwrap().replace("\r\n", "\n"),
            comment: if is_source { "//" } else { ";" },
            path,
        }
    }

    /// What follows each prompt.
    fn commands(&self) -> impl Iterator<Item = &str> {
        let prompt = format!("{} {PROMPT}", self.comment);
        (self.text.lines()).filter_map(move |line| line.strip_prefix(&prompt))
    }

    /// The file with today's output under each command.
    fn refreshed(&self) -> String {
        let (name, comment) = (self.path.display(), self.comment);
        let has_reason = self.text.starts_with(comment);
        assert!(has_reason, "{name} must begin by saying what it shows");
        let Some((input, output)) = self.text.split_once(&format!("\n{comment} {PROMPT}")) else {
            panic!("{name} has no line that starts with `{comment} {PROMPT}`");
        };
        let is_comment = |line: &str| line.is_empty() || line.starts_with(comment);
        let ends_in_output = output.lines().skip(1).all(is_comment);
        assert!(ends_in_output, "{name} has input after its first command");
        let mut text = input.to_owned();
        for command in self.commands() {
            text += &format!("\n{comment} {PROMPT}{command}\n");
            for line in opt(&arguments(command), &self.path).lines() {
                text += format!("{comment} {line}").trim_end();
                text += "\n";
            }
        }
        text
    }
}

fn arguments(command: &str) -> Vec<String> {
    shlex::split(command).unwrap_or_else(|| panic!("a quote is left open in `{command}`"))
}

#[test]
fn each_file_holds_what_its_commands_print() {
    let mut differences = String::new();
    for test in all() {
        let (refreshed, name) = (test.refreshed(), test.path.to_string_lossy());
        if refreshed == test.text {
            continue;
        }
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            fs::write(&test.path, refreshed).unwrap();
        } else {
            let diff = TextDiff::from_lines(&test.text, &refreshed);
            differences += &diff.unified_diff().header(&name, "now").to_string();
        }
    }
    assert!(
        differences.is_empty(),
        "\n{differences}\nIf each file's first lines still hold, run again with UPDATE_SNAPSHOTS=1."
    );
}

#[test]
fn each_step_of_the_driver_is_run_by_a_file() {
    let tests = all();
    let commands = tests.iter().flat_map(FileTest::commands);
    let used: BTreeSet<_> = commands.flat_map(arguments).collect();
    let help = opt(&["--help"], &tests[0].path);
    let lists = &help[help.find("Passes:").unwrap()..];
    for step in lists.split_whitespace().filter(|word| !word.ends_with(':')) {
        assert!(used.contains(step), "no file test runs `{step}`");
    }
}

#[test]
fn each_pass_analysis_and_part_of_the_emitter_has_a_folder_of_files() {
    const SOURCES: &str = "../../crates/lanes/src";
    for kind in ["passes", "analysis", "emit"] {
        let paths = |folder: &str, pattern: &str| {
            let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
            let found = find(&format!("{folder}/{kind}/**/{pattern}")).into_iter();
            found.map(move |path| path.strip_prefix(&root).unwrap().to_owned())
        };
        let folder_of = |path: PathBuf| path.parent().unwrap().to_owned();
        let module = |path: PathBuf| match path.ends_with("mod.rs") {
            true => folder_of(path),
            false => path.with_extension(""),
        };
        let modules: BTreeSet<_> = paths(SOURCES, "*.rs").map(module).collect();
        let folders: BTreeSet<_> = paths("tests/files", "*.*").map(folder_of).collect();
        assert!(!modules.is_empty());
        for module in &modules {
            let is_tested = folders.iter().any(|folder| folder.starts_with(module));
            let folder = module.display();
            assert!(is_tested, "tools/opt/tests/files/{folder} has no test");
        }
        let stray = folders.difference(&modules).next();
        assert_eq!(stray, None, "a folder of tests is named for no module");
    }
}
