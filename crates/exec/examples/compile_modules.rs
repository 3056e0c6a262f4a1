//! Builds every SPIR-V module found inside the given files, and compiles each of its kernels to
//! machine code. Prints the failures, the share of kernels vectorised, and the time they took,
//! after each thousand modules and at the end.
//!
//! ```text
//! cargo run --release -p ursa-exec --example compile_modules -- [OPTION]... FILE...
//! ```
//!
//! The files may be modules, or programs and libraries that embed them. `--every N` and
//! `--from K` take a sample. Kernels are compiled for a large launch, which gets tuned code, unless
//! `--items N` gives a size; then one that requires a work-group size gets a single group.
//! The `URSA_*` variables apply, but the disk cache is never used.

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use spirv::Op;
use ursa_exec::{KernelInfo, NdRange, Program, Report, Settings};

/// The module at the start of `bytes`. Nothing gives its length, but it ends with a function.
fn module_at(bytes: &[u8]) -> Option<&[u8]> {
    let (mut position, mut end) = (20, None);
    while let Some(&word) = bytes.get(position..).and_then(<[u8]>::first_chunk) {
        let word = u32::from_le_bytes(word);
        let (op, length) = (Op::from_u32(word & 0xffff), 4 * (word >> 16) as usize);
        let may_follow = matches!(op, Some(Op::Function | Op::Line | Op::NoLine));
        if length == 0 || word == spirv::MAGIC_NUMBER || end == Some(position) && !may_follow {
            break;
        }
        position += length;
        if op == Some(Op::FunctionEnd) {
            end = Some(position);
        }
    }
    bytes.get(..end?)
}

fn modules_in(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let magic = spirv::MAGIC_NUMBER.to_le_bytes();
    let starts = bytes
        .windows(4)
        .enumerate()
        .filter(move |(_, window)| *window == magic);
    starts.filter_map(|(start, _)| module_at(&bytes[start..]))
}

/// The processor time of all this process's threads, which other load barely changes.
fn processor_time() -> Duration {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is a place for the answer.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// How to compile each module.
#[derive(Clone)]
struct Job {
    settings: Settings,
    items: Option<u64>,
}

impl Job {
    /// Each kernel's name, and how it runs.
    fn compile(&self, module: &[u8]) -> ursa_exec::Result<Vec<(String, Report)>> {
        let mut program = Program::from_spirv(module, Arc::new(self.settings.clone()))?;
        program.build("")?;
        let executable = program.executable()?;
        let explain = |info: &KernelInfo| {
            let sizes = |items| info.required_local_size.map_or(vec![items], Vec::from);
            let range = self.items.map(|items| NdRange::new(&sizes(items), None));
            let report = executable.kernel(&info.name)?.explain(range.as_ref())?;
            Ok((info.name.clone(), report))
        };
        executable.kernels().iter().map(explain).collect()
    }
}

#[derive(Default)]
struct Tally {
    failed: usize,
    kernels: usize,
    vectorised: usize,
    /// Kernels that run scalar because that is expected to be faster, but can be vectorised.
    scalar_by_choice: usize,
    /// For each module that compiled, the time from its bytes to its code, and its number.
    times: Vec<(Duration, usize)>,
}

impl Tally {
    fn add(&mut self, number: usize, module: &[u8], job: &Job) {
        let start = processor_time();
        let kernels = match job.compile(module) {
            Ok(kernels) => kernels,
            Err(error) => {
                self.failed += 1;
                return println!("module {number} failed: {error}");
            }
        };
        self.times.push((processor_time() - start, number));
        let is_vector = |report: &Report| report.width.is_some_and(|width| width > 1);
        let mut widened = None;
        for (position, (name, report)) in kernels.iter().enumerate() {
            self.kernels += 1;
            if is_vector(report) {
                self.vectorised += 1;
                continue;
            }
            let mut wide = job.clone();
            wide.settings.width = Some(8);
            match widened.get_or_insert_with(|| wide.compile(module)) {
                Ok(kernels) if is_vector(&kernels[position].1) => self.scalar_by_choice += 1,
                Ok(_) => println!("module {number}: {} {name}", report.facts.join(" ")),
                Err(error) => println!("module {number} failed at a width of 8: {error}"),
            }
        }
    }

    fn print(&mut self) {
        let Self {
            failed,
            kernels,
            vectorised,
            scalar_by_choice,
            times,
        } = self;
        let share =
            |count: usize| format!("{count} ({:.2}%)", 100.0 * count as f64 / *kernels as f64);
        println!("{} modules compiled, {failed} failed", times.len());
        println!("{} of {kernels} kernels vectorised", share(*vectorised));
        println!(
            "{} when a width is forced on the rest",
            share(*vectorised + *scalar_by_choice)
        );
        times.sort();
        if let Some((worst, number)) = times.last() {
            let median = times[times.len() / 2].0;
            println!("processor time: median {median:.1?}, worst {worst:.1?} (module {number})");
        }
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut every, mut from, mut items, mut files) = (1, 0, None, Vec::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut number = || arguments.next().unwrap_or_default().parse::<usize>();
        match argument.as_str() {
            "--every" => every = number()?.max(1),
            "--items" => items = Some(number()? as u64),
            "--from" => from = number()?,
            path => files.push(std::fs::read(path).map_err(|error| format!("{path}: {error}"))?),
        }
    }
    let settings = Settings {
        cache_dir: None,
        ..Settings::from_env()?
    };
    let job = Job { settings, items };
    let mut tally = Tally::default();
    let modules = files.iter().flat_map(|file| modules_in(file));
    let mut modules: Vec<_> = modules.enumerate().skip(from).step_by(every).collect();
    if modules.is_empty() {
        return Err("no SPIR-V module was found in the files given".into());
    }
    // Neighbours are alike. In this order, each tally on the way is of an even sample.
    modules.sort_by_key(|(number, _)| (number / every).reverse_bits());
    for batch in modules.chunks(1000) {
        for &(number, module) in batch {
            tally.add(number, module, &job);
        }
        tally.print();
    }
    Ok(ExitCode::from(u8::from(tally.failed > 0)))
}
