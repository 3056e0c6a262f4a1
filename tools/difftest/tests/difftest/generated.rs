//! The differential tester's quick run, through its command line.

use std::path::Path;
use std::process::Command;
use ursa_difftest::{emit, generate};

/// What the command prints. It has to succeed.
fn difftest(args: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_ursa-difftest"))
        .args(args)
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        output.status.success(),
        "ursa-difftest {}:\n{text}",
        args.join(" ")
    );
    text
}

#[test]
fn generated_kernels_are_right_in_every_configuration() {
    assert!(difftest(&["sweep", "0", "12", "--on", "all"]).contains("12 kernels, 276 runs"));
}

#[test]
fn more_generated_kernels_are_right_in_sampled_configurations() {
    assert!(difftest(&["sweep", "12", "200"]).contains("200 kernels, 220 runs"));
}

#[test]
fn generated_kernels_are_right_as_opencl_c() {
    let totals = difftest(&["sweep", "200", "150", "--from", "opencl-c"]);
    assert!(totals.contains("150 kernels, 165 runs"));
}

#[test]
fn generated_kernels_are_right_when_their_code_changes_in_mid_launch() {
    let totals = difftest(&["sweep", "400", "40", "--on", "switching"]);
    let changes = totals
        .lines()
        .find_map(|it| it.split_once(" changes of code"));
    assert!(changes.unwrap().0.parse::<u32>().unwrap() >= 20, "{totals}");
}

#[test]
fn fast_math_kernels_give_the_same_bits_on_all_their_code() {
    for (first, language) in [("0", "spirv"), ("25", "opencl-c")] {
        let totals = difftest(&["sweep", first, "25", "--fast-math", "--from", language]);
        assert!(totals.contains("25 kernels, 25 runs"), "{totals}");
    }
}

#[test]
fn checked_mode_reports_nothing_in_generated_kernels() {
    for (first, config) in [("0", "checked"), ("20", "memory-checked")] {
        assert!(difftest(&["sweep", first, "20", "--on", config]).contains("20 kernels, 20 runs"));
    }
}

#[test]
fn generated_modules_are_valid_spirv() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for seed in 0..120 {
        let (case, _) = match seed {
            ..100 => generate::case(seed),
            _ => generate::fast_math_case(seed),
        };
        std::fs::write(&file, emit::spirv(&case.kernel)).unwrap();
        let status = Command::new("spirv-val").arg(file.path()).status().unwrap();
        assert!(status.success(), "seed {seed}");
    }
}

#[test]
fn a_saved_case_replays_as_its_seed_does() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let listing = difftest(&["show", "7", "--save", &path("")]);
    assert_eq!(difftest(&["show", &path("7.json")]), listing);
    assert_eq!(
        difftest(&["replay", &path("7.json"), "--on", "reference"]),
        "reference: right\n"
    );
    let kernel = generate::case(7).0.kernel;
    assert_eq!(std::fs::read(path("7.spv")).unwrap(), emit::spirv(&kernel));
    assert_eq!(
        std::fs::read_to_string(path("7.cl")).unwrap(),
        emit::opencl_c(&kernel)
    );
}

/// Each file is a shrunk case that has caught a fault, called `BEHAVIOUR.CONFIG.json`.
#[test]
fn saved_cases_are_right() {
    let cases =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    for path in cases.map(|entry| entry.unwrap().path()) {
        let config = Path::new(path.file_stem().unwrap()).extension().unwrap();
        let (path, config) = (path.to_str().unwrap(), config.to_str().unwrap());
        for language in ["spirv", "opencl-c"] {
            assert!(
                difftest(&["replay", path, "--from", language, "--on", config]).contains("right")
            );
        }
    }
}
