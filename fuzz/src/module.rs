//! A SPIR-V module, from its bytes to loaded machine code. Nothing is launched.

use std::sync::Arc;

use ursa_exec::Target;
use ursa_exec::check::Level;
use ursa_exec::{Error, Executor, NdRange, Program, Result, Settings, Specialise};

/// The byte of the header that picks how a module is compiled. It is part of the generator's
/// version, which means nothing to Ursa, so every input stays a plain module.
pub const CHOICE: usize = 8;

/// Whether the module builds.
pub fn check(module: &[u8]) -> bool {
    let choice = module.get(CHOICE).copied().unwrap_or(0);
    let range = match choice >> 3 & 3 {
        0 => None,
        1 => Some(NdRange::new(&[19], None)),
        2 => Some(NdRange::new(&[512, 512], Some(&[8, 4]))),
        _ => Some(NdRange::new(&[1 << 20, 1 << 20, 6], None)),
    };
    let options = ["", "-cl-fast-relaxed-math"][usize::from(choice >> 5 & 1)];
    let program = Program::from_spirv(module, Arc::new(settings(choice)));
    builds(program, options, range)
}

fn settings(choice: u8) -> Settings {
    let mut settings = Settings::default();
    match choice & 7 {
        1 => settings.executor = Executor::Reference,
        2 => settings.check = Some(Level::Full),
        3 => settings.check = Some(Level::Memory),
        4 => settings.specialise = Specialise::Always,
        5 => settings.width = Some(4),
        6 => settings.width = Some(16),
        _ => {}
    }
    if choice >> 6 == 3 {
        settings.target = Target::level("x86-64").unwrap_or_default();
    }
    settings
}

/// Whether the program builds. A refusal must be in the log, and code generation must not fail.
pub(crate) fn builds(program: Result<Program>, options: &str, range: Option<NdRange>) -> bool {
    let Ok(mut program) = program else {
        return false;
    };
    if let Err(error) = program.build(options) {
        assert!(program.log().contains(error.to_string().trim_end()));
        assert!(!matches!(error, Error::Backend(_)), "{error}");
        return false;
    }
    let executable = program.executable().unwrap();
    for info in executable.kernels().iter().take(2) {
        let kernel = executable.kernel(&info.name).unwrap();
        if let Err(error @ Error::Backend(_)) = kernel.explain(range.as_ref()) {
            panic!("{error}");
        }
    }
    true
}
