//! Messages for the user: on standard error as `URSA_LOG` asks, and to a sink that the host sets.

use std::fmt::Arguments;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};

/// Prints a line on standard error whatever the level: for what the user asked for or must know.
pub use ursa_os::print;

use crate::LazyLock;
use crate::sync::Mutex;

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
    LazyLock::new(|| parse(&std::env::var("URSA_LOG").unwrap_or_default()));

fn parse(setting: &str) -> Level {
    match setting {
        "" | "0" => Level::Quiet,
        "error" => Level::Error,
        "warning" => Level::Warning,
        "info" => Level::Info,
        _ => Level::Debug,
    }
}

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
