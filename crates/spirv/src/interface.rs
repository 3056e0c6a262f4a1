//! What a caller tells the front end, and what it learns about a module.

use std::collections::BTreeMap;

use ursa_ir::debug::Detail;

/// How a module is to be specialised and translated.
#[derive(Clone, Debug)]
pub struct Options {
    /// Little-endian values of specialisation constants, by `SpecId`. Unknown ids are ignored.
    pub spec_values: BTreeMap<u32, Vec<u8>>,
    pub math: MathOptions,
    /// The target fuses multiply-adds in hardware. Without it nothing is contracted.
    pub has_fma: bool,
    /// How much of its debug information a translation has.
    pub detail: Detail,
    /// Tells the symbols of this module's unnamed things from those of modules linked with it.
    pub unit: usize,
    /// Runs some work on at most so many threads at once, and waits for them.
    pub on_threads: fn(usize, &(dyn Fn() + Sync)),
}

/// Options that grant nothing and specialise nothing.
impl Default for Options {
    fn default() -> Self {
        Self {
            spec_values: BTreeMap::new(),
            math: MathOptions::default(),
            has_fma: false,
            detail: Detail::None,
            unit: 0,
            on_threads: |_, work| work(),
        }
    }
}

/// What the `-cl-*` options grant to every floating-point instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MathOptions {
    /// `-cl-mad-enable`.
    pub mad: bool,
    /// `-cl-no-signed-zeros`.
    pub no_signed_zeros: bool,
    /// `-cl-finite-math-only`, or `-cl-fast-relaxed-math`.
    pub finite_only: bool,
    /// `-cl-unsafe-math-optimizations`, or `-cl-fast-relaxed-math`. Implies the first two.
    pub unsafe_math: bool,
}

/// A constant whose value may be set before the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpecConstant {
    pub id: u32,
    /// Bytes in its value; 1 for a boolean.
    pub size: usize,
}
