//! Messages for the user: on standard error as `URSA_LOG` asks, and to a sink that the host sets.

use std::fmt::Arguments;
use std::fs::File;
use std::io::Write;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::settings::Variables;
use crate::{LazyLock, Mutex};

/// How much is said. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Quiet,
    Error,
    Warning,
    Info,
    /// Every API call.
    Debug,
}

pub type Sink = Arc<dyn Fn(Level, &str) + Send + Sync>;

static SINK: Mutex<Option<Sink>> = Mutex::new(None);
static SINK_LEVEL: AtomicU8 = AtomicU8::new(Level::Quiet as u8);
static STDERR_LEVEL: LazyLock<Level> =
    LazyLock::new(|| match Variables::read().log.choice().as_deref() {
        None => Level::Quiet,
        Some("error") => Level::Error,
        Some("warning") => Level::Warning,
        Some("info") => Level::Info,
        Some(_) => Level::Debug,
    });

/// Sends messages up to the level of [`set_level`] to `sink` too.
pub fn set_sink(sink: Option<Sink>) {
    *SINK.lock() = sink;
}

/// Sets how much the sink is told. Standard error follows `URSA_LOG` alone.
pub fn set_level(level: Level) {
    SINK_LEVEL.store(level as u8, Ordering::Relaxed);
}

/// Whether anybody would see a message of this level.
#[inline]
pub fn enabled(level: Level) -> bool {
    level <= *STDERR_LEVEL || sink_wants(level)
}

#[inline]
fn sink_wants(level: Level) -> bool {
    level as u8 <= SINK_LEVEL.load(Ordering::Relaxed)
}

pub fn write(level: Level, message: Arguments) {
    if level <= *STDERR_LEVEL {
        print(message);
    }
    if let Some(sink) = sink_wants(level).then(|| SINK.lock().clone()).flatten() {
        sink(level, &message.to_string());
    }
}

/// Says what the compiler does, at [`Level::Info`]. The sink is not told, as it may call the API
/// and the compiler holds locks.
pub fn note(message: Arguments) {
    if Level::Info <= *STDERR_LEVEL {
        print(message);
    }
}

/// Says, at [`Level::Error`], why Ursa cannot do what a program asks, where that might show only a
/// code. Each line is said once. From [`Level::Info`] on, every failed call is reported anyway.
pub fn explain_once(message: Arguments) {
    /// A program that keeps failing in new words is not to fill the screen, or the memory.
    const MOST_LINES: usize = 32;
    static SAID: Mutex<Vec<String>> = Mutex::new(Vec::new());
    if !(Level::Error..Level::Info).contains(&STDERR_LEVEL) {
        return;
    }
    let line = message.to_string();
    let mut said = SAID.lock();
    if said.len() < MOST_LINES && !said.contains(&line) {
        said.push(line);
        drop(said);
        print(message);
    }
}

/// Prints a line under Ursa's name, whatever the level: for what the user asked for or must know.
pub fn print(line: Arguments) {
    print_plain(&format!("ursa: {line}\n"));
}

/// In one write, and without the standard library's lock, which a `fork` could leave held.
pub fn print_plain(text: &str) {
    // SAFETY: the descriptor is only borrowed, as the file is never dropped.
    let mut stderr = ManuallyDrop::new(unsafe { File::from_raw_fd(libc::STDERR_FILENO) });
    // A closed standard error is no reason to fail a call.
    let _ = stderr.write_all(text.as_bytes());
}
