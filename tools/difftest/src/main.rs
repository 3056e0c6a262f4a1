//! The differential tester's command line.

use lexopt::prelude::*;
use std::error::Error;
use std::mem::discriminant;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use ursa_difftest::emit::Language;
use ursa_difftest::kernel::Case;
use ursa_difftest::run::Config;
use ursa_difftest::sweep::{Generate, check_apart, sweep};
use ursa_difftest::{emit, generate, model, shrink};

const USAGE: &str = "\
usage: ursa-difftest COMMAND [--from LANGUAGE] [--fast-math] [--on CONFIG]... [--save FOLDER]

  sweep FIRST COUNT   check COUNT seeds, each on a sampled configuration and every tenth on the reference too
  replay CASE         check one case on every configuration
  shrink CASE         make a failing case small, and list it
  show CASE           list a case

CASE is a seed or a saved .json file. --save writes a case's .json, .spv, .cl and .txt to FOLDER.
LANGUAGE is spirv, the default, or opencl-c, in which a case is then listed too.
--fast-math gives a seed a kernel with inexact arithmetic, whose floats must come out as they do on its
first code.
CONFIG is all, reference, switching, checked, memory-checked, opencl, or PICK-generic or PICK-specialised
with an optional -old for an old CPU. PICK is a width of 1, 4, 8, 16, 32 or 64; auto,
the first strategy in rank; or rival1 to rival8, those after it, which are only specialised.";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Default)]
struct Options {
    words: Vec<String>,
    language: Language,
    fast_math: bool,
    configs: Vec<Config>,
    save: Option<PathBuf>,
}

fn main() -> ExitCode {
    match parse().and_then(|options| options.run()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::from(2)
        }
    }
}

fn parse() -> Result<Options> {
    let (mut options, mut parser) = (Options::default(), lexopt::Parser::from_env());
    while let Some(arg) = parser.next()? {
        match arg {
            Long("on") => match parser.value()? {
                all if all == "all" => options.configs.extend(Config::all()),
                name => options.configs.push(name.parse()?),
            },
            Long("from") => options.language = parser.value()?.parse()?,
            Long("fast-math") => options.fast_math = true,
            Long("save") => options.save = Some(parser.value()?.into()),
            Value(word) => options.words.push(word.string()?),
            _ => return Err(USAGE.into()),
        }
    }
    Ok(options)
}

impl Options {
    fn generator(&self) -> Generate {
        match self.fast_math {
            true => generate::fast_math_case,
            false => generate::case,
        }
    }

    fn load(&self, name: &str) -> Result<Case> {
        if let Ok(seed) = name.parse() {
            return Ok(self.generator()(seed).0);
        }
        let text = std::fs::read(name).map_err(|cause| format!("{name}: {cause}"))?;
        Ok(serde_json::from_slice(&text).map_err(|cause| format!("{name}: {cause}"))?)
    }

    /// Whether all went well.
    fn run(&self) -> Result<bool> {
        match self.words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["sweep", first, count] => self.sweep(first.parse()?, count.parse()?),
            ["replay", name] => self.replay(&self.load(name)?),
            ["shrink", name] => self.shrink(name),
            ["show", name] => self.show(name, &self.load(name)?).map(|()| true),
            _ => Err(USAGE.into()),
        }
    }

    fn configs_or(&self, default: Vec<Config>) -> Vec<Config> {
        if self.configs.is_empty() {
            default
        } else {
            self.configs.clone()
        }
    }

    fn sweep(&self, first: u64, count: u64) -> Result<bool> {
        let (sample, flag): (fn(_) -> _, _) = match self.fast_math {
            true => (Config::sample_for_fast_math, " --fast-math"),
            false => (Config::sample, ""),
        };
        let totals = sweep(
            first..first.saturating_add(count),
            self.generator(),
            self.language,
            |seed| self.configs_or(sample(seed)),
            |seed, config, failure| {
                println!(
                    "{seed}{flag} --from {} --on {config}: {failure}",
                    self.language
                )
            },
        )?;
        println!("{totals}");
        Ok(totals.failures == 0)
    }

    fn replay(&self, case: &Case) -> Result<bool> {
        let (footprints, mut passed) = (model::run_all(case)?, true);
        for config in self.configs_or(Config::all()) {
            let outcome = check_apart(case, &footprints, self.language, config)?;
            passed &= outcome.is_ok();
            match outcome.map(|ran| ran.declined) {
                Ok(None) => println!("{config}: right"),
                Ok(Some(reason)) => println!("{config}: right, but declined: {reason}"),
                Err(failure) => println!("{config}: {failure}"),
            }
        }
        Ok(passed)
    }

    fn shrink(&self, name: &str) -> Result<bool> {
        let case = self.load(name)?;
        let footprints = model::run_all(&case)?;
        for config in self.configs_or(Config::all()) {
            let Err(first) = check_apart(&case, &footprints, self.language, config)? else {
                continue;
            };
            let mut last = first.clone();
            let small = shrink::shrink(case, |case, footprints| {
                match check_apart(case, footprints, self.language, config) {
                    Ok(Err(failure)) if discriminant(&failure) == discriminant(&first) => {
                        last = failure;
                        true
                    }
                    _ => false,
                }
            });
            self.show(name, &small)?;
            println!("{config}: {last}");
            return Ok(true);
        }
        Err(format!("{name} does not fail").into())
    }

    fn show(&self, name: &str, case: &Case) -> Result<()> {
        let source = emit::opencl_c(&case.kernel);
        print!("{case}");
        if self.language == Language::OpenClC {
            print!("\n{source}");
        }
        if let Some(folder) = &self.save {
            std::fs::create_dir_all(folder)?;
            let path = folder.join(Path::new(name).file_name().unwrap_or_default());
            std::fs::write(path.with_extension("json"), serde_json::to_vec(case)?)?;
            std::fs::write(path.with_extension("spv"), emit::spirv(&case.kernel))?;
            std::fs::write(path.with_extension("cl"), source)?;
            std::fs::write(path.with_extension("txt"), case.to_string())?;
        }
        Ok(())
    }
}
