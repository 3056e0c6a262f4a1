//! `URSA_PROFILE=FILE`: a table of kernels by time at exit, and a trace that Perfetto opens.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use ursa_compiler::readable_name;

use crate::os::float_mode::KernelFloatMode;
use crate::os::{self, fork};
use crate::sync::Mutex;
use crate::{LazyLock, log};

/// Past this many, commands still count in the table but are left out of the trace.
const TRACE_SPANS: usize = 1 << 20;
/// Preparing a launch is this slow only if it compiles or loads code.
const COMPILATION_NANOS: u64 = 50_000;
/// The trace's track for builds. Queues are numbered from 1.
const COMPILER_TRACK: u64 = 0;

static TRACE_FILE: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::path::absolute(std::env::var_os("URSA_PROFILE")?).ok());

pub static RECORDS: Mutex<Records> = Mutex::new(Records::new());

pub struct Records {
    rows: Vec<Row>,
    row_of_name: Option<HashMap<String, usize>>,
    spans: Vec<Span>,
    left_out: u64,
}

#[derive(Default)]
struct Row {
    name: String,
    calls: u64,
    nanos: u64,
    longest_nanos: u64,
    compile_nanos: u64,
}

struct Span {
    row: usize,
    track: u64,
    started: u64,
    ended: u64,
}

impl Records {
    pub const fn new() -> Self {
        Self {
            rows: Vec::new(),
            row_of_name: None,
            spans: Vec::new(),
            left_out: 0,
        }
    }

    fn add(&mut self, track: u64, name: &str, started: u64, ended: u64) {
        let row_of_name = self.row_of_name.get_or_insert_default();
        let index = row_of_name.get(name).copied().unwrap_or_else(|| {
            row_of_name.insert(name.to_owned(), self.rows.len());
            self.rows.push(Row {
                name: name.to_owned(),
                ..Row::default()
            });
            self.rows.len() - 1
        });
        let (row, nanos) = (&mut self.rows[index], ended - started);
        if track == COMPILER_TRACK {
            row.compile_nanos += nanos;
        } else {
            row.calls += 1;
            row.nanos += nanos;
            row.longest_nanos = row.longest_nanos.max(nanos);
        }
        if self.spans.len() < TRACE_SPANS {
            self.spans.push(Span {
                row: index,
                track,
                started,
                ended,
            });
        } else {
            self.left_out += 1;
        }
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

    /// In the Trace Event format, with a track for each queue.
    fn trace(&self) -> impl Iterator<Item = Value> {
        let pid = std::process::id();
        let tracks: BTreeSet<u64> = self.spans.iter().map(|span| span.track).collect();
        let titles = tracks.into_iter().map(move |track| {
            let name = match track {
                COMPILER_TRACK => "compiler".to_owned(),
                queue => format!("queue {queue}"),
            };
            json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": track, "args": {"name": name}})
        });
        titles.chain(self.spans.iter().map(move |span| {
            let (start, duration) = (micros(span.started), micros(span.ended - span.started));
            let name = &self.rows[span.row].name;
            json!({"ph": "X", "name": name, "pid": pid, "tid": span.track, "ts": start, "dur": duration})
        }))
    }

    fn write_trace(&self, path: &Path) -> std::io::Result<()> {
        let mut file = std::io::BufWriter::new(std::fs::File::create(path)?);
        let mut separator = "{\"traceEvents\":[";
        for event in self.trace() {
            write!(file, "{}\n{event}", std::mem::replace(&mut separator, ","))?;
        }
        writeln!(file, "]}}")?;
        file.flush()
    }
}

fn micros(nanos: u64) -> f64 {
    nanos as f64 / 1e3
}

#[inline]
pub fn record_command(queue: u64, name: &str, started: u64, ended: u64) {
    if TRACE_FILE.is_some() {
        RECORDS.lock().add(queue, name, started, ended);
    }
}

pub fn time_build<T>(step: &str, build: impl FnOnce() -> T) -> T {
    time(&format!("[{step}]"), 0, build)
}

#[inline]
pub fn time_compilation<T>(kernel: &str, prepare: impl FnOnce() -> T) -> T {
    time(kernel, COMPILATION_NANOS, prepare)
}

#[inline]
fn time<T>(name: &str, least_nanos: u64, action: impl FnOnce() -> T) -> T {
    let started = TRACE_FILE.is_some().then(os::now);
    let result = action();
    if let Some((started, ended)) = started.map(|started| (started, os::now()))
        && ended - started >= least_nanos
    {
        record_command(COMPILER_TRACK, name, started, ended);
    }
    result
}

/// Prints the table and writes the trace. A forked child adds its process id to the file's name.
pub fn report() {
    let mut records = std::mem::replace(&mut *RECORDS.lock(), Records::new());
    let Some(mut path) = TRACE_FILE.clone().filter(|_| !records.rows.is_empty()) else {
        return;
    };
    if fork::generation() > 0 {
        path.add_extension(std::process::id().to_string());
    }
    let _no_traps = KernelFloatMode::enter();
    records
        .rows
        .iter_mut()
        .for_each(|row| row.name = readable_name(&row.name));
    log::print(format_args!("profile\n{}", records.table().trim_end()));
    let shown = path.display();
    match (records.write_trace(&path), records.left_out) {
        (Ok(()), 0) => log::print(format_args!("the trace is in {shown}")),
        (Ok(()), more) => log::print(format_args!(
            "the trace is in {shown}, less the last {more} spans"
        )),
        (Err(cause), _) => log::print(format_args!("cannot write the trace to {shown}: {cause}")),
    }
}
