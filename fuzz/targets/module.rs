//! SPIR-V modules, through to machine code.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use ursa_fuzz::{module, mutate};

fuzz_target!(|input: &[u8]| {
    module::check(input);
});

fuzz_mutator!(
    |input: &mut [u8], size: usize, capacity: usize, seed: u32| {
        let mutant = mutate::module(&input[..size], &mut fastrand::Rng::with_seed(seed.into()));
        let size = mutant.len().min(capacity);
        input[..size].copy_from_slice(&mutant[..size]);
        size
    }
);
