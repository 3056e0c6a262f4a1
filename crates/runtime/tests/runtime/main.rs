//! The runtime's tests, through its public API; and the scheduler's, under a model checker.

mod devices;
mod events;
mod graphs;
mod guest;
mod images;
mod kernels;
mod launching;
mod memory;
mod model;
mod processes;
mod programs;
mod rig;
mod tools;
mod transfers;

// The scheduler's own source, compiled again over the checker's threads, locks and atomics. It
// finds what it needs at the crate's root.
#[path = "../../src/error.rs"]
#[allow(dead_code, reason = "the scheduler uses few of the errors")]
mod error;
#[path = "../../src/schedule/mod.rs"]
#[allow(
    dead_code,
    unused_imports,
    reason = "some of it serves only the rest of the runtime"
)]
mod schedule;
use error::{Error, Result};
use model::{os, sync};
use ursa_runtime::{CompilerError, limits};
