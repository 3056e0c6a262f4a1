//! The checks of the fuzz targets, on seeded mutations of good input. `EXEC_TEST_SCALE`
//! lengthens the runs.

use std::fs;
use std::path::PathBuf;

use fastrand::Rng;
use ursa_fuzz::stored::{Cache, check_binary, without_checksum};
use ursa_fuzz::{module, mutate};

use crate::harness::*;
use crate::programs::{COUNTER, counter};
use crate::spirv::executed_modules;

/// Some of the mutants must be accepted and some must not, or the run has shown nothing.
pub fn sweep(rounds: u64, mut round: impl FnMut(&mut Rng) -> bool) {
    let rounds = rounds * scale();
    let accepted = (0..rounds)
        .filter(|&seed| round(&mut Rng::with_seed(seed)))
        .count();
    println!("{accepted} of {rounds} accepted");
    assert!((1..rounds).contains(&(accepted as u64)));
}

/// The counter's binary, with options and a specialisation constant.
fn binary() -> Vec<u8> {
    let mut program = counter(reference());
    program.set_spec_constant(7, &[1; 4]).unwrap();
    without_checksum(&built(program, "-DAB").binary()).to_vec()
}

#[test]
fn mutated_modules_are_refused_or_compile() {
    sweep(1000, |random| {
        module::check(&mutate::module(&COUNTER, random))
    });
}

#[test]
fn mutated_binaries_with_a_good_checksum_are_refused_or_compile() {
    let binary = binary();
    let (container, module) = binary.split_at(binary.len() - COUNTER.len());
    sweep(1000, |random| {
        check_binary(&[&mutate::words(container, random), module].concat())
    });
}

#[test]
fn mutated_cache_entries_with_a_good_checksum_are_refused_or_load() {
    let cache = Cache::new(&COUNTER);
    let entry = cache.contents();
    sweep(1000, |random| {
        cache.check_entry(&mutate::words(&entry, random))
    });
}

#[test]
#[ignore = "scripts/fuzz runs it, for the folder that FUZZ_CORPUS names"]
fn write_the_fuzzers_first_inputs() {
    let corpus = PathBuf::from(std::env::var_os("FUZZ_CORPUS").unwrap());
    let write = |name: &str, input: &[u8]| fs::write(corpus.join(name), input).unwrap();
    for (number, module) in executed_modules().iter().enumerate() {
        write(&format!("module/case-{number}"), module);
    }
    write("counter.spv", &COUNTER);
    write("module/counter", &COUNTER);
    write("stored/binary", &binary());
    write("stored/entry", &Cache::new(&COUNTER).contents());
}
