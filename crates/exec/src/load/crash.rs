//! Names the kernel in which the process faults.
//!
//! The address of the instruction is all that is needed, so a launch does nothing for this.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use ursa_os::fault::{self, Fault, Turn, Verdict};
use ursa_os::fork::Shared;

use super::lines::Lines;

/// The faulting thread may itself hold the lock, if the heap is damaged.
const TRIES: u32 = 1000;
const NAP_NANOS: u64 = 1_000_000;

static KNOWN: Shared<Known> = Shared::new(Known {
    by_start: BTreeMap::new(),
    has_spoken: false,
});

struct Known {
    by_start: BTreeMap<usize, Code>,
    /// All threads of a launch may fault, and a program's handler may mend one fault after another.
    has_spoken: bool,
}

struct Code {
    end: usize,
    name: String,
    lines: Lines,
}

/// A fault in its code is reported for as long as it lives.
#[derive(Debug)]
pub struct Watch {
    start: usize,
}

impl Watch {
    /// `name` is such as "kernel sum".
    pub fn new(Range { start, end }: Range<usize>, name: String, lines: Lines) -> Self {
        fault::watch(Turn::Last, report);
        (KNOWN.lock().by_start).insert(start, Code { end, name, lines });
        Self { start }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        KNOWN.lock().by_start.remove(&self.start);
    }
}

fn report(fault: &Fault) -> Verdict {
    let try_lock = |_| {
        let guard = KNOWN.try_lock();
        if guard.is_none() {
            ursa_os::thread::nap(NAP_NANOS);
        }
        guard
    };
    // Holding it keeps the other threads from ending the process before the line is out.
    let Some(mut known) = (0..TRIES).find_map(try_lock) else {
        return Verdict::Unknown;
    };
    let find = |address: usize| {
        let (_, code) = known.by_start.range(..=address).next_back()?;
        (address < code.end).then_some((code, address))
    };
    let call = || find(fault.caller()?.checked_sub(1)?);
    let Some((code, address)) = find(fault.instruction).or_else(call) else {
        return Verdict::Unknown;
    };
    if !known.has_spoken {
        let place = fmt::from_fn(|f| match code.lines.at(address) {
            Some((file, line)) => write!(f, " at {file}:{line}"),
            None => Ok(()),
        });
        let cause = fmt::from_fn(|f| match (fault.signal, fault.address) {
            (libc::SIGILL, _) => write!(f, "reached an illegal instruction"),
            (_, Some(address)) => write!(f, "faulted on address {address:#x}"),
            (_, None) => write!(f, "faulted on a bad address"),
        });
        fault::print(format_args!(
            "{} {cause}{place}; `ursa run --check` can say why",
            code.name
        ));
    }
    known.has_spoken = true;
    Verdict::Reported
}
