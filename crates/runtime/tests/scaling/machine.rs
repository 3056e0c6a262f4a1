//! A simulated machine: a core for each thread, with a clock of its own, and caches that are kept
//! coherent a line at a time. The thread whose clock is earliest runs, so a run is repeatable.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};
use rustc_hash::FxHashMap;

const LINE_BYTES: usize = 64;
const STACK_BYTES: usize = 256 << 10;
/// These decide only how threads interleave.
const HIT_NANOS: u64 = 5;
const MISS_NANOS: u64 = 80;

/// What one thread has done.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub locks: u64,
    /// Writes to a line that another thread has used since this one last wrote it.
    pub shared_writes: u64,
    /// Reads of a line that another thread has written since this one last used it.
    pub shared_reads: u64,
}

pub struct Tally {
    pub threads: Vec<Counts>,
    /// The shared writes to the line that had the most.
    pub busiest_line: u64,
}

type Body = Coroutine<(), (), ()>;

#[derive(Default)]
struct Core {
    body: Option<Body>,
    yielder: Option<*const Yielder<(), ()>>,
    clock: u64,
    /// Tells its latest place in the order of events from earlier ones.
    turn: u64,
    /// While it polls, the lines that it has read.
    polled: Option<Vec<usize>>,
    counts: Counts,
}

#[derive(Default)]
struct Line {
    holders: BTreeSet<usize>,
    shared_writes: u64,
    /// Threads to go on at the next write, if it is still that turn of theirs.
    watchers: Vec<(usize, u64)>,
}

#[derive(Default)]
struct Machine {
    cores: Vec<Core>,
    running: usize,
    /// Times, threads and their turns.
    events: BinaryHeap<Reverse<(u64, usize, u64)>>,
    lines: FxHashMap<usize, Line>,
}

thread_local!(static MACHINE: RefCell<Machine> = RefCell::default());

fn with<T>(action: impl FnOnce(&mut Machine) -> T) -> T {
    MACHINE.with_borrow_mut(action)
}

impl Machine {
    fn core(&mut self) -> &mut Core {
        &mut self.cores[self.running]
    }

    fn next_body(&mut self) -> Body {
        loop {
            let Reverse((time, thread, turn)) = self.events.pop().expect("a deadlock");
            if self.cores[thread].turn == turn {
                self.running = thread;
                let core = self.core();
                (core.clock, core.turn) = (core.clock.max(time), turn + 1);
                return core.body.take().unwrap();
            }
        }
    }

    fn read(&mut self, line: usize) -> bool {
        let (thread, holders) = (
            self.running,
            &mut self.lines.entry(line).or_default().holders,
        );
        let is_shared = holders.insert(thread) && holders.len() > 1;
        let core = self.core();
        core.polled.iter_mut().for_each(|lines| lines.push(line));
        core.counts.shared_reads += u64::from(is_shared);
        is_shared
    }

    fn write(&mut self, line: usize) -> bool {
        let (thread, time) = (self.running, self.core().clock);
        let line = self.lines.entry(line).or_default();
        let is_shared = line.holders.iter().any(|&holder| holder != thread);
        line.holders = [thread].into();
        line.shared_writes += u64::from(is_shared);
        let watchers = line.watchers.drain(..);
        (self.events).extend(watchers.map(|(thread, turn)| Reverse((time, thread, turn))));
        self.core().counts.shared_writes += u64::from(is_shared);
        is_shared
    }
}

/// Runs `host` as thread 0 of a new machine. Other threads are abandoned when it ends.
pub fn run<T: 'static>(host: impl FnOnce() -> T + 'static) -> T {
    let outcome = std::rc::Rc::new(Cell::new(None));
    let result = outcome.clone();
    MACHINE.set(Machine::default());
    spawn(move || result.set(Some(host())));
    loop {
        let mut body = with(Machine::next_body);
        body.resume(());
        with(|machine| machine.core().body = Some(body));
        if let Some(outcome) = outcome.take() {
            for mut body in MACHINE.take().cores.into_iter().flat_map(|core| core.body) {
                // SAFETY: what its frames own is only leaked, and nothing else points into them.
                unsafe { body.force_reset() };
            }
            return outcome;
        }
    }
}

pub fn spawn(body: impl FnOnce() + 'static) {
    let body = Body::with_stack(DefaultStack::new(STACK_BYTES).unwrap(), |yielder, ()| {
        with(|machine| machine.core().yielder = Some(yielder));
        body();
    });
    with(|machine| {
        let clock = (machine.cores.get(machine.running)).map_or(1, |parent| parent.clock);
        machine
            .events
            .push(Reverse((clock, machine.cores.len(), 0)));
        machine.cores.push(Core {
            body: Some(body),
            ..Core::default()
        });
    });
}

pub fn this_thread() -> usize {
    with(|machine| machine.running)
}

pub fn now() -> u64 {
    with(|machine| machine.core().clock)
}

/// Goes on at `deadline`, or when one of `lines` is written.
fn suspend(deadline: Option<u64>, lines: &[usize]) {
    let yielder = with(|machine| {
        let (thread, turn) = (machine.running, machine.core().turn);
        (machine.events).extend(deadline.map(|time| Reverse((time, thread, turn))));
        for &line in lines {
            let watchers = &mut machine.lines.entry(line).or_default().watchers;
            watchers.push((thread, turn));
        }
        machine.core().yielder.unwrap()
    });
    // SAFETY: it is the running coroutine's own, and lives as long as that.
    unsafe { &*yielder }.suspend(());
}

/// Spends time, during which other threads may run.
pub fn pass(nanos: u64) {
    let is_behind = with(|machine| {
        machine.core().clock += nanos;
        let (clock, is_polling) = (machine.core().clock, machine.core().polled.is_some());
        !is_polling && (machine.events.peek()).is_some_and(|Reverse((time, ..))| *time < clock)
    });
    if is_behind {
        suspend(Some(now()), &[]);
    }
}

fn line_of<T>(place: &T) -> usize {
    std::ptr::from_ref(place).addr() / LINE_BYTES
}

/// Does `action` to `place` in one step, which takes the line for writing if `writes`.
pub fn access<T, R>(place: &T, writes: bool, action: impl FnOnce(&T) -> R) -> R {
    let result = action(place);
    let is_miss = with(|machine| match writes {
        true => machine.write(line_of(place)),
        false => machine.read(line_of(place)),
    });
    pass(if is_miss { MISS_NANOS } else { HIT_NANOS });
    result
}

pub fn count_lock() {
    with(|machine| machine.core().counts.locks += 1);
}

/// Sleeps, without touching its line, until `place` is as `is_ready` wants.
pub fn block_until<T>(place: &T, is_ready: impl Fn(&T) -> bool) {
    while !is_ready(place) {
        suspend(None, &[line_of(place)]);
    }
}

/// Polls as a spinning thread does. Polls that would only hit the cache are skipped.
pub fn spin_until(nanos: u64, ready: impl Fn() -> bool) -> bool {
    let deadline = now() + nanos;
    loop {
        with(|machine| machine.core().polled = Some(Vec::new()));
        let is_ready = ready();
        let lines = with(|machine| machine.core().polled.take().unwrap());
        if is_ready || now() >= deadline {
            return is_ready;
        }
        suspend(Some(deadline), &lines);
    }
}

/// The counts since the last call.
pub fn tally() -> Tally {
    use std::mem::take;
    with(|machine| Tally {
        threads: Vec::from_iter(machine.cores.iter_mut().map(|it| take(&mut it.counts))),
        busiest_line: (machine.lines.values_mut())
            .map(|line| take(&mut line.shared_writes))
            .fold(0, u64::max),
    })
}
