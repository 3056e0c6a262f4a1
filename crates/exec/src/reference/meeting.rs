//! Work-items as coroutines, which stop at barriers and collectives until the others arrive.
//!
//! A work-group operation is served once every item of the group has stopped at one, or has
//! returned. So an item that leaves early never makes the others hang.
//!
//! A sub-group operation is served for the lanes that would be active in SIMD code. Each lane
//! carries its position in the program (see [`order`](ursa_ir::graph::order)), and those that are furthest
//! behind go first. Lanes that are ahead wait, so all that can meet again do.
//!
//! An item that keeps polling memory pauses, so that the one that it may be waiting for can run.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use corosensei::{Coroutine, Yielder};
use smallvec::SmallVec;
use ursa_ir::intrinsics::Scope;

use ursa_compiler::reference::{CHECK, ENTER, LEAVE, MEET, Operation, POLL};

use super::collective::{Arrival, apply};
use super::stacks::{ItemStack, Placed};
use super::worker::{Item, Worker};

const POLLS_PER_TURN: u32 = 64;

/// A stopped item's wish.
#[derive(Clone, Copy)]
struct Stop {
    operation: Operation,
    value: u64,
    source: u64,
}

/// The part of a lane that its own code uses.
#[derive(Default)]
struct Context {
    yielder: Cell<Option<*const Yielder<u64, Stop>>>,
    /// The position of each call that the item is in, outermost first.
    path: RefCell<SmallVec<[u64; 4]>>,
    /// The address that recursion must not take its stack below.
    floor: Cell<usize>,
    has_overflowed: Cell<bool>,
    polls: Cell<u32>,
    is_paused: Cell<bool>,
    /// Its items run one after another, and so meet nobody.
    is_alone: bool,
}

thread_local! {
    static CURRENT: Cell<*const Context> = const { Cell::new(std::ptr::null()) };
}

struct Lane<'a> {
    item: Item,
    context: &'a Context,
    coroutine: Coroutine<u64, Stop, (), ItemStack>,
    /// `None` once the item has returned.
    stop: Option<Stop>,
}

/// # Safety
/// As for [`Worker::run_item`], and there is a stack for each item of a group.
pub unsafe fn run_groups(worker: &Worker, stacks: &Placed, groups: Range<u64>) {
    let contexts: Vec<_> = (0..worker.geometry.group_size())
        .map(|_| Context::default())
        .collect();
    let mut lanes = Vec::with_capacity(contexts.len());
    let mut arrivals = Vec::with_capacity(contexts.len());
    let outer = CURRENT.get();
    for group in groups.take_while(|_| !worker.has_overflowed.get()) {
        worker.select_group(group);
        lanes.clear();
        // An item that returns without stopping leaves its stack to the next.
        let mut stack = 0;
        for (item, context) in worker.items().zip(&contexts) {
            context.floor.set(stacks.floor(stack));
            context.polls.set(0);
            // SAFETY: as the caller promises, and `finish_group` ends the lane.
            let mut lane =
                unsafe { Lane::new(item, context, stacks.get(stack), || worker.run_item()) };
            lane.resume(worker, 0);
            stack += usize::from(lane.stop.is_some());
            lanes.push(lane);
        }
        finish_group(worker, &mut lanes, &mut arrivals);
    }
    CURRENT.set(outer);
}

/// Runs groups whose items never wait for each other, all as one lane.
///
/// # Safety
/// As for [`Worker::run_item`].
pub unsafe fn run_in_turn(worker: &Worker, stacks: &Placed, groups: Range<u64>) {
    let context = Context {
        floor: stacks.floor(0).into(),
        is_alone: true,
        ..Context::default()
    };
    let outer = CURRENT.get();
    // SAFETY: as the caller promises. The lane never stops, so one turn ends it.
    let mut lane = unsafe {
        Lane::new(Item::default(), &context, stacks.get(0), || {
            worker.run_in_turn(groups)
        })
    };
    lane.resume(worker, 0);
    CURRENT.set(outer);
}

fn finish_group(worker: &Worker, lanes: &mut [Lane], arrivals: &mut Vec<Arrival>) {
    loop {
        for sub_group in lanes.chunks_mut(worker.sub_group_size as usize) {
            for lane in sub_group
                .iter_mut()
                .filter(|lane| lane.context.is_paused.take())
            {
                lane.resume(worker, 0);
            }
            while !has_paused(sub_group)
                && let Some((operation, last)) = furthest_behind(sub_group)
            {
                gather(
                    sub_group,
                    operation,
                    |lane| lane.context.path == last.path,
                    arrivals,
                );
                serve(worker, sub_group, operation, arrivals);
            }
        }
        if has_paused(lanes) {
            continue;
        }
        let Some(first) = lanes.iter().find_map(|lane| lane.stop) else {
            return;
        };
        // Only a faulty kernel has items at different operations; each kind then goes by itself.
        gather(lanes, first.operation, |_| true, arrivals);
        serve(worker, lanes, first.operation, arrivals);
    }
}

fn has_paused(lanes: &[Lane]) -> bool {
    lanes.iter().any(|lane| lane.context.is_paused.get())
}

fn furthest_behind<'a>(sub_group: &[Lane<'a>]) -> Option<(Operation, &'a Context)> {
    let stopped = sub_group
        .iter()
        .filter_map(|lane| Some((lane.stop?.operation, lane.context)));
    let waiting = stopped.filter(|(operation, _)| operation.scope() == Scope::SubGroup);
    waiting.min_by_key(|(_, context)| &context.path)
}

/// Lists the lanes that are `here` and have stopped for `operation`.
fn gather(
    lanes: &[Lane],
    operation: Operation,
    here: impl Fn(&Lane) -> bool,
    arrivals: &mut Vec<Arrival>,
) {
    arrivals.clear();
    for (index, lane) in lanes.iter().enumerate() {
        if let Some(Stop { value, source, .. }) = lane
            .stop
            .filter(|stop| stop.operation == operation && here(lane))
        {
            arrivals.push(Arrival {
                index,
                value,
                source,
                result: 0,
            });
        }
    }
}

fn serve(worker: &Worker, lanes: &mut [Lane], operation: Operation, arrivals: &mut [Arrival]) {
    apply(operation, arrivals, worker.sub_group_size);
    for arrival in arrivals {
        lanes[arrival.index].resume(worker, arrival.result);
    }
}

impl<'a> Lane<'a> {
    /// # Safety
    /// The lane is resumed until it has ended, and `work` holds nothing that must be dropped.
    unsafe fn new(item: Item, context: &'a Context, stack: ItemStack, work: impl FnOnce()) -> Self {
        let body = move |yielder: &Yielder<u64, Stop>, _| {
            context.yielder.set(Some(yielder));
            work()
        };
        Self {
            item,
            context,
            // SAFETY: it ends within what it borrows, as the caller promises.
            coroutine: unsafe { Coroutine::with_stack_unchecked(stack, body) },
            stop: None,
        }
    }

    /// Once any item has overflowed, this ends the lane where it is.
    fn resume(&mut self, worker: &Worker, result: u64) {
        if !worker.has_overflowed.get() {
            worker.select_item(self.item);
            CURRENT.set(self.context);
            self.stop = self.coroutine.resume(result).as_yield();
            worker.has_overflowed.set(self.context.has_overflowed.get());
        }
        if worker.has_overflowed.get() {
            // SAFETY: the stack holds the kernel's frames and ours, none of which owns anything.
            unsafe { self.coroutine.force_reset() };
            self.stop = None;
        }
    }
}

/// The address of a function that the executor's code imports.
pub fn symbol(name: &str) -> Option<usize> {
    Some(match name {
        MEET => meet as *const (),
        ENTER => enter as *const (),
        LEAVE => leave as *const (),
        POLL => poll as *const (),
        CHECK => check_depth as *const (),
        _ => return super::worker::symbol(name),
    } as usize)
}

/// `None` in a function that C calls through a pointer.
fn with_context<T>(work: impl FnOnce(&Context) -> T) -> Option<T> {
    // SAFETY: the pointer is set only while `run_groups` holds the context, further up this thread.
    unsafe { CURRENT.get().as_ref() }.map(work)
}

extern "C" fn meet(operation: u64, value: u64, source: u64) -> u64 {
    let operation = Operation::from_code(operation);
    match with_context(|context| context.yielder.get().filter(|_| !context.is_alone)).flatten() {
        // SAFETY: the yielder is that of the running coroutine.
        Some(yielder) => unsafe { &*yielder }.suspend(Stop {
            operation,
            value,
            source,
        }),
        None => {
            let mut alone = [Arrival {
                index: 0,
                value,
                source,
                result: 0,
            }];
            crate::host::guarded((), || apply(operation, &mut alone, 1));
            alone[0].result
        }
    }
}

impl Context {
    /// Stops the running item for the reason that `flag` gives the scheduler.
    fn interrupt(&self, flag: &Cell<bool>) {
        if let Some(yielder) = self.yielder.get() {
            flag.set(true);
            // SAFETY: the yielder is that of the running coroutine.
            unsafe { &*yielder }.suspend(Stop {
                operation: Operation::Barrier(Scope::Group),
                value: 0,
                source: 0,
            });
        }
    }
}

/// Leaves the running item for good, unless its stack has room for so many elements of that size.
extern "C" fn check_depth(count: usize, bytes: usize) {
    let address = (&raw const count)
        .addr()
        .saturating_sub(count.saturating_mul(bytes));
    with_context(|context| {
        if address < context.floor.get() {
            context.interrupt(&context.has_overflowed);
        }
    });
}

extern "C" fn poll() {
    with_context(|context| {
        context.polls.update(|polls| (polls + 1) % POLLS_PER_TURN);
        if context.polls.get() == 0 && !context.is_alone {
            context.interrupt(&context.is_paused);
        }
    });
}

extern "C" fn enter(position: u64) {
    with_context(|context| context.path.borrow_mut().push(position));
}

extern "C" fn leave() {
    with_context(|context| context.path.borrow_mut().pop());
}
