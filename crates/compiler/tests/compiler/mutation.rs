//! Seeded mutations of good input. Each is accepted or refused with a log, and whatever builds also
//! compiles to machine code. `COMPILER_TEST_SCALE` lengthens the runs, and `COMPILER_TEST_MODULES`
//! names a folder of more SPIR-V modules to start from.

use std::sync::Arc;

use fastrand::Rng;
use ursa_compiler::{Error, Program, Settings, Status};

use crate::harness::*;
use crate::programs::{COUNTER, counter};

/// Changes a few 32-bit words, mostly to values that ids, counts and opcodes have.
fn mutate(original: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut words = original.as_chunks::<4>().0.to_vec();
    for _ in 0..random.u32(1..4) {
        let [at, other] = [0; 2].map(|_| random.usize(..words.len()));
        let old = u32::from_le_bytes(words[at]);
        let new = match random.u32(..6) {
            0 => u32::from_le_bytes(words[other]),
            1 => old.wrapping_add_signed(random.i32(-3..4)),
            2 => old ^ 1 << random.u32(..32),
            3 => old & !0xffff | random.u32(..400),
            4 => random.u32(..40),
            _ => [0, u32::MAX, 1 << 31, 1 << 16][random.usize(..4)],
        };
        words[at] = new.to_le_bytes();
    }
    [words.as_flattened(), original.as_chunks::<4>().1].concat()
}

/// Whether the program builds. A refusal must be in the log, and code generation must not fail.
fn builds(program: Result<Program, Error>, seed: u64) -> bool {
    let Ok(mut program) = program else {
        return false;
    };
    if let Err(error) = program.build("") {
        assert!(
            program.log().contains(error.to_string().trim_end()),
            "seed {seed}"
        );
        assert!(!matches!(error, Error::Backend(_)), "seed {seed}: {error}");
        return false;
    }
    let executable = program.executable().unwrap();
    for info in executable.kernels().iter().take(2) {
        let result = executable.kernel(&info.name).unwrap().explain(None);
        assert!(
            !matches!(result, Err(Error::Backend(_))),
            "seed {seed}: {result:?}"
        );
    }
    true
}

/// Some of the mutants must build and some must not, or the run has shown nothing.
fn sweep(rounds: u64, mut round: impl FnMut(u64, &mut Rng) -> bool) {
    let rounds = rounds * scale();
    let accepted = (0..rounds)
        .filter(|&seed| round(seed, &mut Rng::with_seed(seed)))
        .count();
    println!("{accepted} of {rounds} accepted");
    assert!((1..rounds).contains(&(accepted as u64)));
}

#[test]
fn mutated_modules_are_refused_or_compile() {
    let mut modules = vec![COUNTER.clone()];
    if let Some(folder) = std::env::var_os("COMPILER_TEST_MODULES") {
        let mut paths: Vec<_> = std::fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
            .collect();
        paths.sort();
        modules.extend(paths.iter().map(|path| std::fs::read(path).unwrap()));
    }
    let settings = executors().map(Arc::new);
    sweep(1000, |seed, random| {
        let mutant = mutate(&modules[random.usize(..modules.len())], random);
        builds(
            Program::from_spirv(&mutant, settings[random.usize(..2)].clone()),
            seed,
        )
    });
}

#[test]
fn mutated_binaries_with_a_good_checksum_are_refused_or_compile() {
    let mut program = counter(reference());
    program.set_spec_constant(7, &[1; 4]).unwrap();
    let (binary, settings) = (built(program, "-DAB").binary(), Arc::new(reference()));
    let (container, module) = binary[..binary.len() - blake3::OUT_LEN]
        .split_at(binary.len() - blake3::OUT_LEN - COUNTER.len());
    sweep(1000, |seed, random| {
        let mut mutant = [&mutate(container, random), module].concat();
        mutant.extend(blake3::hash(&mutant).as_bytes());
        builds(Program::from_binary(&mutant, settings.clone()), seed)
    });
}

#[test]
fn random_options_are_accepted_or_named_in_the_log() {
    let pieces = [
        "-D", "-I", "-cl-std=", "CL3.0", "-cl-nv-", "-g", "-w", " ", " ", "\n", "'", "\"", "\\",
        "#", "é", "\0", "x",
    ];
    let mut program = counter(Settings::default());
    sweep(1000, |_, random| {
        let options: String = (0..random.u32(..8))
            .filter_map(|_| random.choice(pieces))
            .collect();
        let result = program.compile(&options, &[]);
        assert_eq!(
            (program.options(), program.status() == Status::Success),
            (&*options, result.is_ok())
        );
        assert!(
            matches!(result, Ok(()) | Err(Error::InvalidOptions(_))),
            "{options:?}"
        );
        assert!(result.is_ok() || program.log().contains('`'), "{options:?}");
        result.is_ok()
    });
}
