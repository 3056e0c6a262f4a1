//! The command line.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use lexopt::Arg::{Long, Short, Value};
use lexopt::ValueExt;
use regex_lite::Regex;
use ursa_lanes::{
    Form, LocalSize, Loops, MAX_WIDTH, Machine, Strategy, Tactics, Tier, Variant, inspect,
};

const USAGE: &str = "\
Usage: ursa-opt [OPTION...] [STEP...] FILE

Takes each kernel of a .ll, .cl or .spv file through the steps, and prints the result.

Options:
  --cpu NAME       x86-64-v2, x86-64-v3 (the default), x86-64-v4 or neon
  --width N        Force the number of lanes
  --strategy LIST  Force lanes, own-vectors, interleaved or sieve, a width and any tactics:
                   lanes,8,loop-unrolling
  --tier NAME      quick, hot (the default) or tuned
  --loops SHAPE    Groups of XxYxZ items (by default 64x1x1), packed-XxYxZ, row, any or flat
  --items N        The least number of items in the launch
  --only REGEX     Print only the lines that match
";

/// These run the whole pipeline, and so go with no other step.
const OUTPUTS: [&str; 3] = ["summary", "strategies", "emit"];

pub fn help() -> String {
    let [passes, analyses] = inspect::names().map(|names| names.join(" "));
    let outputs = OUTPUTS.join(" ");
    format!("{USAGE}\nPasses: {passes}\nAnalyses: {analyses}\nOutputs: {outputs}\n")
}

pub struct Options {
    pub file: PathBuf,
    pub steps: Vec<String>,
    pub output: Option<&'static str>,
    pub machine: Machine,
    pub variant: Variant,
    pub only: Option<Regex>,
}

impl Options {
    /// `None` if the user asks for help.
    pub fn parse() -> Result<Option<Self>> {
        let mut variant = Variant {
            loops: loops("64x1x1")?,
            ids: ursa_lanes::Ids::Small,
            tier: Tier::Hot,
            least_items: 0,
            scalars: Vec::new(),
            sub_group_size: 16,
            largest_group: 1024,
            width: None,
            strategy: None,
            verifies: true,
        };
        let (mut cpu, mut only) = ("x86-64-v3".to_owned(), None);
        let (mut parser, mut steps) = (lexopt::Parser::from_env(), Vec::new());
        while let Some(argument) = parser.next()? {
            match argument {
                Short('h') | Long("help") => return Ok(None),
                Long("cpu") => cpu = parser.value()?.string()?,
                Long("width") => variant.width = Some(parser.value()?.parse_with(width)?),
                Long("strategy") => variant.strategy = Some(parser.value()?.parse_with(strategy)?),
                Long("tier") => variant.tier = parser.value()?.parse_with(tier)?,
                Long("loops") => variant.loops = parser.value()?.parse_with(loops)?,
                Long("items") => variant.least_items = parser.value()?.parse()?,
                Long("only") => only = Some(parser.value()?.parse()?),
                Value(word) => steps.push(word.string()?),
                _ => return Err(argument.unexpected().into()),
            }
        }
        let file = steps.pop().context("no file is named; see --help")?.into();
        let is_named = |name: &&str| steps.iter().any(|step| step == name);
        let output = OUTPUTS.into_iter().find(is_named);
        let known = inspect::names().concat();
        match (
            output,
            steps.iter().find(|it| !known.contains(&it.as_str())),
        ) {
            (Some(output), _) => ensure!(steps.len() == 1, "`{output}` goes with no other step"),
            (None, Some(step)) => bail!("no step is named `{step}`; --help lists them"),
            (None, None) => ensure!(variant.strategy.is_none(), "--strategy needs an output"),
        }
        Ok(Some(Options {
            file,
            steps,
            output,
            machine: machine(&cpu)?,
            variant,
            only,
        }))
    }
}

/// Nothing here comes from the host, so every host prints the same.
fn machine(cpu: &str) -> Result<Machine> {
    let (vector_bits, vector_registers) = match cpu {
        "x86-64-v2" => (128, 16),
        "x86-64-v3" => (256, 16),
        "x86-64-v4" => (512, 32),
        "neon" => (128, 32),
        _ => bail!("no CPU is named `{cpu}`; --help lists them"),
    };
    Ok(Machine {
        vector_bits,
        vector_registers,
        has_mask_registers: vector_bits == 512,
        has_masked_memory: vector_bits >= 256,
        masks_stores_quickly: true,
        has_avx2: vector_bits >= 256,
        gathers_quickly: vector_bits == 512,
        has_streaming_stores: cpu != "neon",
    })
}

fn width(text: &str) -> Result<u32> {
    let width: u32 = text.parse()?;
    let is_valid = width.is_power_of_two() && width <= MAX_WIDTH;
    ensure!(is_valid, "a width is a power of two up to {MAX_WIDTH}");
    Ok(width)
}

fn strategy(text: &str) -> Result<Strategy> {
    let mut words = text.split(',');
    let form = match words.next() {
        Some("lanes") => Form::Lanes,
        Some("own-vectors") => Form::OwnVectors,
        Some("interleaved") => Form::Interleaved,
        Some("sieve") => Form::Sieve,
        _ => bail!("a strategy starts with lanes, own-vectors, interleaved or sieve"),
    };
    let width = width(words.next().context("a width must follow")?)?;
    let tactics = words.map(|word| {
        let tactic = Tactics::from_name(&word.to_uppercase().replace('-', "_"));
        tactic.with_context(|| format!("`{word}` is none of {}", Tactics::all()))
    });
    Ok(Strategy {
        form,
        width,
        tactics: tactics.collect::<Result<_>>()?,
    })
}

fn tier(text: &str) -> Result<Tier> {
    Ok(match text {
        "quick" => Tier::Quick,
        "hot" => Tier::Hot,
        "tuned" => Tier::Tuned,
        _ => bail!("a tier is quick, hot or tuned"),
    })
}

fn loops(text: &str) -> Result<Loops> {
    let flat = |packed| Loops::Flat {
        order: [0, 1, 2],
        multiple: 1,
        longest: MAX_WIDTH,
        packed,
    };
    if let Some(groups) = text.strip_prefix("packed-")
        && let Loops::Groups(LocalSize::Known(size)) = loops(groups)?
    {
        return Ok(flat(Some(size)));
    }
    let sides = text.split('x').map(|side| side.parse().ok());
    Ok(match (text, &sides.collect::<Vec<_>>()[..]) {
        ("row", _) => Loops::Groups(LocalSize::Row),
        ("any", _) => Loops::Groups(LocalSize::Any),
        ("flat", _) => flat(None),
        (_, &[Some(x @ 1..=1024), Some(y @ 1..=1024), Some(z @ 1..=1024)]) => {
            Loops::Groups(LocalSize::Known([x, y, z]))
        }
        _ => bail!(
            "loops are row, any, flat, or XxYxZ or packed-XxYxZ with each side from 1 to 1024"
        ),
    })
}
