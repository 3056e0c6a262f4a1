//! A slot's thread, and the word on which it waits while it is idle.

use std::io;
use std::sync::Arc;

use crate::os::thread::{self, Thread};
use crate::os::{CpuSet, futex};
use crate::schedule::tree::HOST_SLOT;
use crate::sync::{AtomicU32, Mutex, Ordering};

/// The thread will see a call without help from the system.
const AWAKE: u32 = 0;
const CALLED: u32 = 1;
/// Or not yet started. Only a holder of the thread's lock ends this state.
const ASLEEP: u32 = 2;

/// A call only makes the thread look at the run queues, whose locks order all else. So one too many
/// does no harm.
pub struct Parker {
    slot: usize,
    /// Where the thread may run.
    cpus: Arc<CpuSet>,
    state: AtomicU32,
    thread: Mutex<Option<Thread>>,
}

impl Parker {
    pub fn new(slot: usize, cpus: Arc<CpuSet>) -> Self {
        Self {
            slot,
            cpus,
            state: AtomicU32::new(ASLEEP),
            thread: Mutex::new(None),
        }
    }

    /// Calls the thread, or starts it with what `body` gives. That is tried once.
    pub fn call<F: FnOnce() + Send + 'static>(&self, body: impl FnOnce() -> F) -> io::Result<()> {
        if self.call_if_awake() {
            return Ok(());
        }
        let mut thread = self.thread.lock();
        if self.call_if_awake() {
            return Ok(());
        }
        if let Some(thread) = &*thread {
            if self.slot != HOST_SLOT {
                thread.steer_away();
            }
            self.state.store(CALLED, Ordering::Release);
            futex::wake_one(&self.state);
            return Ok(());
        }
        self.state.store(AWAKE, Ordering::Relaxed);
        let name = format!("ursa-{}", self.slot);
        *thread = Some(Thread::spawn(name, &self.cpus, body())?);
        Ok(())
    }

    fn call_if_awake(&self) -> bool {
        self.change(AWAKE, CALLED) != Err(ASLEEP)
    }

    fn change(&self, from: u32, to: u32) -> Result<u32, u32> {
        (self.state).compare_exchange(from, to, Ordering::Release, Ordering::Relaxed)
    }

    /// Returns once the thread has been called. It sleeps if that takes longer than `spin_nanos`.
    pub fn wait(&self, spin_nanos: u64) {
        let is_called = || self.state.load(Ordering::Acquire) == CALLED;
        let came_soon = spin_nanos > 0 && thread::spin_until(spin_nanos, is_called);
        if !came_soon && self.change(AWAKE, ASLEEP).is_ok() {
            while !is_called() {
                futex::wait(&self.state, ASLEEP);
            }
            self.cpus.confine_this_thread();
        }
        self.state.store(AWAKE, Ordering::Relaxed);
    }
}
