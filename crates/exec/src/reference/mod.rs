//! The reference executor: the front end's scalar IR, run one work-item at a time.
//!
//! It shares no pass with the fast path, so it is that path's oracle, and its fallback. Ids are
//! calls into [`worker`]. If the kernel has barriers or collectives, or may wait, its work-items are
//! coroutines that [`meeting`] brings together; otherwise they are calls in a loop. Either way they run on
//! stacks in scratch memory that are sized from the compiled frames.

mod collective;
mod meeting;
mod stacks;
mod worker;

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

pub use meeting::symbol;
use stacks::Stacks;
use ursa_ir::intrinsics::KERNEL;
use worker::{Entry, Worker};

use ursa_compiler::Traits;
use ursa_ir::Result;
use ursa_os::isolated;

use crate::launch::{Prepared, Request};
use crate::load::Image;
use crate::range::Geometry;
use crate::settings::Executor;
use crate::source::{Source, Spare};

/// The group size that is aimed at when the caller leaves it open.
const PREFERRED_GROUP_SIZE: u64 = 64;
/// What the scheduler itself needs of the calling thread's stack.
const SCHEDULER_STACK_BYTES: usize = 16 << 10;

/// A kernel's code, once a launch has needed it.
#[derive(Default)]
pub struct Compiled {
    code: OnceLock<Function>,
    compiling: Mutex<()>,
}

struct Function {
    entry: Entry,
    frame_bytes: u64,
    image: Image,
}

/// What a launch needs in order to run, besides its geometry.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch {
    entry: Entry,
    sub_group_size: u32,
    local_bytes: usize,
    /// Whether the items of a group are coroutines.
    interleaves: bool,
    stacks: Stacks,
}

impl Compiled {
    pub fn prepare(
        &self,
        source: &Source,
        traits: Traits,
        request: &Request,
        spare: &mut Spare,
    ) -> Result<Prepared<Dispatch>> {
        let code = match self.code.get() {
            Some(code) => code,
            None => isolated(|| self.compile(source, spare))?,
        };
        let (callee_bytes, callee_synchronises, callee_polls) = match traits.calls_pointers {
            true => source.instance.callables.needs(),
            false => (0, false, false),
        };
        let (info, range) = (source.info(), &request.range);
        let preferred = PREFERRED_GROUP_SIZE.min(info.max_group_size);
        let geometry = range.cut(
            range
                .local
                .unwrap_or_else(|| range.dividing_local_size(preferred)),
        );
        let synchronises = traits.synchronises || callee_synchronises;
        let frame_bytes = code.frame_bytes.saturating_add(callee_bytes);
        let plan_stacks = |count, seldom_stop| {
            Stacks::plan(count, frame_bytes, traits.unbounded_stack, seldom_stop)
        };
        let may_wait = traits.may_wait && (traits.polls || callee_polls);
        // Items that cannot all be under way at once still run in turn.
        let waiting = may_wait.then(|| plan_stacks(geometry.group_size(), true).ok());
        let stacks = match waiting.flatten() {
            _ if synchronises => plan_stacks(geometry.group_size(), false)?,
            Some(stacks) => stacks,
            None => plan_stacks(1, false)?,
        };
        let dispatch = Dispatch {
            entry: code.entry,
            sub_group_size: info.sub_group_size,
            local_bytes: request.local_bytes as usize,
            interleaves: synchronises || stacks.count > 1,
            stacks,
        };
        Ok(Prepared {
            units: geometry.group_count(),
            is_ordered: may_wait,
            stack_bytes: SCHEDULER_STACK_BYTES + crate::host::STACK_BYTES,
            ..Prepared::new(geometry, dispatch)
        })
    }

    /// The memory that holds the code and its constants, once there is any.
    pub fn span(&self) -> Range<usize> {
        self.code.get().map_or(0..0, |code| code.image.span())
    }

    fn compile(&self, source: &Source, spare: &mut Spare) -> Result<&Function> {
        let _alone = self
            .compiling
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let Some(code) = self.code.get() {
            return Ok(code);
        }
        let settings = source.settings();
        let object = source.cached("reference", || {
            let is_oracle = settings.executor == Executor::Reference;
            ursa_compiler::reference::compile(source.scalar_ir(spare)?, &settings.target, is_oracle)
        })?;
        let image = source.load(&object)?;
        // SAFETY: that is the type of a kernel's entry.
        let entry = unsafe { std::mem::transmute::<usize, Entry>(image.symbol(KERNEL)?) };
        Ok(self.code.get_or_init(|| Function {
            entry,
            frame_bytes: object.frame_bytes,
            image,
        }))
    }
}

impl Dispatch {
    pub fn scratch_bytes(&self) -> usize {
        self.local_bytes + self.stacks.total_bytes()
    }

    /// # Safety
    /// As for [`Batch::run`](crate::Batch::run).
    pub unsafe fn run(
        &self,
        geometry: &Geometry,
        args: *const u8,
        scratch: *mut u8,
        groups: Range<u64>,
    ) -> Result<()> {
        // SAFETY: the stacks follow local memory in the scratch, which is this thread's alone.
        let stacks = unsafe { self.stacks.place(scratch as usize + self.local_bytes) };
        let worker = Worker::new(self, geometry, args, scratch, stacks.span());
        worker.while_current(|| match self.interleaves {
            // SAFETY: the caller vouches for the code and the arguments.
            true => unsafe { meeting::run_groups(&worker, &stacks, groups) },
            // SAFETY: likewise.
            false => unsafe { meeting::run_in_turn(&worker, &stacks, groups) },
        });
        match worker.has_overflowed.get() {
            true => Err(self.stacks.overflow()),
            false => Ok(()),
        }
    }
}
