//! `URSA_PROFILE=FILE`: a table of kernels by time at exit, and a trace that Perfetto opens.

mod files;
mod trace;

use std::collections::HashMap;
use std::fmt::Write as _;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use files::Run;
use trace::Trace;
use ursa_exec::readable_name;

use crate::os::float_mode::KernelFloatMode;
use crate::os::fork::Shared;
use crate::os::settings::Variables;
use crate::os::{self, LazyLock, log};

/// Preparing a launch is this slow only if it compiles or loads code.
const COMPILATION_NANOS: u64 = 50_000;
/// Stands in for a queue in the records of builds. Queues are numbered from 1.
const COMPILER: u64 = 0;

static RUN: LazyLock<Option<Run>> = LazyLock::new(Run::from_env);

static EXPLAINS: LazyLock<bool> = LazyLock::new(|| Variables::read().explain.choice().is_some());

/// The time spent compiling, by where.
static BUILD_NANOS: AtomicU64 = AtomicU64::new(0);
static LAUNCH_NANOS: AtomicU64 = AtomicU64::new(0);
static BACKGROUND_NANOS: AtomicU64 = AtomicU64::new(0);

/// Empty until this process has something to record.
static RECORDS: Shared<Option<Records>> = Shared::with_reset(None, || *RECORDS.lock() = None);

struct Records {
    rows: Vec<Row>,
    row_of_name: HashMap<String, usize>,
    trace: Trace,
}

#[derive(Default)]
struct Row {
    name: String,
    calls: u64,
    nanos: u64,
    longest_nanos: u64,
    compile_nanos: u64,
}

impl Records {
    fn new(run: &Run) -> Self {
        Self {
            rows: Vec::new(),
            row_of_name: HashMap::new(),
            trace: Trace::begin(run),
        }
    }

    fn add(&mut self, queue: u64, name: &str, started: u64, ended: u64) {
        let index = self.row_of_name.get(name).copied().unwrap_or_else(|| {
            self.row_of_name.insert(name.to_owned(), self.rows.len());
            self.rows.push(Row {
                name: readable_name(name),
                ..Row::default()
            });
            self.rows.len() - 1
        });
        let (row, nanos) = (&mut self.rows[index], ended - started);
        if queue == COMPILER {
            row.compile_nanos += nanos;
        } else {
            row.calls += 1;
            row.nanos += nanos;
            row.longest_nanos = row.longest_nanos.max(nanos);
        }
        self.trace.add(queue, &row.name, started..ended);
    }

    fn table(&self) -> String {
        let mut rows: Vec<&Row> = self.rows.iter().collect();
        rows.sort_by_key(|row| std::cmp::Reverse((row.nanos, row.compile_nanos)));
        let all = rows.iter().map(|row| row.nanos).sum::<u64>().max(1) as f64;
        let mut table =
            "  total ms   share      calls    mean us     max us  compile ms  name\n".to_owned();
        for Row {
            name,
            calls,
            nanos,
            longest_nanos,
            compile_nanos,
        } in rows
        {
            let (total, share) = (*nanos as f64 / 1e6, *nanos as f64 / all * 100.0);
            let (mean, longest) = (micros(nanos / calls.max(&1)), micros(*longest_nanos));
            let compile = *compile_nanos as f64 / 1e6;
            let _ = writeln!(
                table,
                "{total:10.3} {share:6.1}% {calls:10} {mean:10.1} {longest:10.1} {compile:11.1}  {name}"
            );
        }
        table
    }
}

fn micros(nanos: u64) -> f64 {
    nanos as f64 / 1e3
}

#[inline]
pub fn record_command(queue: u64, name: &str, started: u64, ended: u64) {
    if let Some(run) = &*RUN {
        record(run, queue, name, started, ended);
    }
}

#[cold]
fn record(run: &Run, queue: u64, name: &str, started: u64, ended: u64) {
    let mut records = RECORDS.lock();
    (records.get_or_insert_with(|| Records::new(run))).add(queue, name, started, ended);
}

pub fn time_build<T>(step: &str, build: impl FnOnce() -> T) -> T {
    time(&format!("[{step}]"), &BUILD_NANOS, 0, build)
}

#[inline]
pub fn time_compilation<T>(kernel: &str, prepare: impl FnOnce() -> T) -> T {
    time(kernel, &LAUNCH_NANOS, COMPILATION_NANOS, prepare)
}

pub fn record_background_compilation(kernel: &str, nanos: Range<u64>) {
    BACKGROUND_NANOS.fetch_add(nanos.end - nanos.start, Relaxed);
    record_command(COMPILER, kernel, nanos.start, nanos.end);
}

#[inline]
fn time<T>(name: &str, total: &AtomicU64, least_nanos: u64, action: impl FnOnce() -> T) -> T {
    let started = (RUN.is_some() || *EXPLAINS).then(os::now);
    let result = action();
    if let Some((started, ended)) = started.map(|started| (started, os::now()))
        && ended - started >= least_nanos
    {
        total.fetch_add(ended - started, Relaxed);
        record_command(COMPILER, name, started, ended);
    }
    result
}

/// Prints the time spent compiling, the table, and where the trace is, as far as they were asked for.
pub fn report() {
    let totals = [&BUILD_NANOS, &LAUNCH_NANOS, &BACKGROUND_NANOS].map(|it| it.load(Relaxed));
    if totals != [0; 3] && *EXPLAINS {
        let [builds, launches, background] = totals.map(|nanos| nanos.div_ceil(1_000_000));
        log::print(format_args!(
            "compiling took {builds} ms in builds, {launches} ms while launches waited, \
             and {background} ms in the background"
        ));
    }
    let Some(records) = RECORDS.lock().take() else {
        return;
    };
    let _no_traps = KernelFloatMode::enter();
    log::print(format_args!("profile\n{}", records.table().trim_end()));
    log::print(format_args!("{}", records.trace.finish()));
}
