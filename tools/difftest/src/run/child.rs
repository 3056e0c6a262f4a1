//! Runs work in a child process, so that a crash or a hang is a result like any other.

use super::Failure;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{self, BufRead, BufReader, PipeWriter, Write};
use std::marker::PhantomData;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Seconds of CPU time, so that a busy machine causes no false alarm; and seconds on the clock, for
/// a child that hangs without computing.
type Limits = (libc::time_t, u32);
const BETWEEN_MESSAGES: Limits = (10, 600);
const FOR_A_LAUNCH: Limits = (2, 30);

static IS_CHILD: AtomicBool = AtomicBool::new(false);

pub struct Sender<T>(PipeWriter, PhantomData<T>);

impl<T: Serialize> Sender<T> {
    /// Also shows that the child is getting on.
    pub fn send(&mut self, message: &T) {
        let line = serde_json::to_string(message).expect("messages are plain data") + "\n";
        self.0
            .write_all(line.as_bytes())
            .expect("the parent is listening");
        restart_timers(BETWEEN_MESSAGES);
    }
}

/// Runs compiled code. In a child, that counts as hung much sooner than the compiler does.
pub fn briefly<T>(run: impl FnOnce() -> T) -> T {
    restart_timers(FOR_A_LAUNCH);
    let result = run();
    restart_timers(BETWEEN_MESSAGES);
    result
}

fn restart_timers((cpu_seconds, wall_seconds): Limits) {
    if !IS_CHILD.load(Relaxed) {
        return;
    }
    let seconds = |tv_sec| libc::timeval { tv_sec, tv_usec: 0 };
    let timer = libc::itimerval {
        it_interval: seconds(0),
        it_value: seconds(cpu_seconds),
    };
    // SAFETY: `timer` is valid for the call, and the old value is not asked for.
    unsafe {
        libc::syscall(libc::SYS_setitimer, libc::ITIMER_PROF, &timer, 0usize);
        libc::alarm(wall_seconds);
    }
}

/// Passes what `work` sends to `receive`, and gives the child's failure if it did not end well.
/// The calling process must have one thread.
pub fn in_child<T: Serialize + DeserializeOwned>(
    work: impl FnOnce(&mut Sender<T>),
    mut receive: impl FnMut(T),
) -> io::Result<Option<Failure>> {
    let (reader, writer) = io::pipe()?;
    // SAFETY: with one thread, the child inherits no lock that is held.
    let child = unsafe { libc::fork() };
    if child < 0 {
        return Err(io::Error::last_os_error());
    }
    if child == 0 {
        drop(reader);
        IS_CHILD.store(true, Relaxed);
        restart_timers(BETWEEN_MESSAGES);
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut Sender(writer, PhantomData))));
        // SAFETY: leaves at once, without the parent's destructors and exit handlers.
        unsafe { libc::_exit(outcome.is_err().into()) };
    }
    drop(writer);
    for line in BufReader::new(reader).lines() {
        receive(serde_json::from_str(&line?)?);
    }
    let mut status = 0;
    // SAFETY: `status` is valid for the call.
    if unsafe { libc::waitpid(child, &mut status, 0) } < 0 {
        return Err(io::Error::last_os_error());
    }
    let status = ExitStatus::from_raw(status);
    Ok(match status.signal() {
        _ if status.success() => None,
        Some(libc::SIGPROF | libc::SIGALRM) => Some(Failure::Hang),
        _ => Some(Failure::Crash(status.to_string())),
    })
}
