//! Program binaries and cache entries. `FUZZ_MODULE` names the module whose entry is replaced.
#![no_main]

use std::sync::LazyLock;

use ursa_fuzz::stored::{Cache, check_binary};

static CACHE: LazyLock<Cache> = LazyLock::new(|| {
    let path = std::env::var_os("FUZZ_MODULE").expect("FUZZ_MODULE is set");
    Cache::new(&std::fs::read(path).unwrap())
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    match input.starts_with(b"URSA") {
        true => check_binary(input),
        false => CACHE.check_entry(input),
    };
});
