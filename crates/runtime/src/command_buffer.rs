//! Command buffers: lists of commands, recorded once and enqueued many times.
//!
//! A sync point can only name an earlier command, so running the commands one after another honours
//! them all. Each still has every core.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{Command, Device, Error, Event, Kernel, NdRange, Queue, Result, Status};

/// One entry of a command buffer. An API adds what it remembers to a [`Recorded`].
pub trait Step {
    /// Enqueues it behind `previous`.
    fn enqueue(&self, queue: &Queue, previous: Event) -> Result<Event>;
}

/// A checked command, as a command buffer keeps it.
pub struct Recorded {
    /// For a launch, this only keeps its memory objects alive.
    command: Command,
    launch: Option<(Kernel, NdRange)>,
}

impl From<Command> for Recorded {
    fn from(command: Command) -> Self {
        Self {
            command,
            launch: None,
        }
    }
}

impl Recorded {
    /// A launch of `kernel` with the arguments that it has.
    ///
    /// # Safety
    /// As for [`Command::launch`].
    pub unsafe fn launch(kernel: Kernel, range: NdRange, device: &Arc<Device>) -> Result<Self> {
        Ok(Self {
            // SAFETY: the caller's promise.
            command: unsafe { Command::launch(&kernel, &range, device) }?,
            launch: Some((kernel, range)),
        })
    }

    /// What a launch was made from.
    pub fn as_launch(&self) -> Option<&(Kernel, NdRange)> {
        self.launch.as_ref()
    }

    pub fn enqueue_after(&self, queue: &Queue, waits: &[Event]) -> Result<Event> {
        let command = match &self.launch {
            // A launch is prepared anew, so that one which is replayed often gets tuned code.
            // SAFETY: the promise made to `launch`.
            Some((kernel, range)) => unsafe { Command::launch(kernel, range, queue.device()) }?,
            None => self.command.clone(),
        };
        queue.enqueue(command, waits)
    }
}

impl Step for Recorded {
    fn enqueue(&self, queue: &Queue, previous: Event) -> Result<Event> {
        self.enqueue_after(queue, &[previous])
    }
}

pub struct CommandBuffer<S> {
    /// A sync point is an index into this.
    steps: Vec<S>,
    is_final: bool,
    /// The end of the latest submission, which the next one waits for.
    latest: Option<Event>,
}

/// One run of a command buffer.
pub struct Submission {
    pub first: Event,
    pub last: Event,
}

impl<S> Default for CommandBuffer<S> {
    fn default() -> Self {
        Self {
            steps: Vec::new(),
            is_final: false,
            latest: None,
        }
    }
}

impl<S: Step> CommandBuffer<S> {
    pub fn is_final(&self) -> bool {
        self.is_final
    }

    pub fn has_sync_points(&self, points: &[u32]) -> bool {
        (points.iter()).all(|&point| (point as usize) < self.steps.len())
    }

    /// The sync point that the next step will have, if there may be one.
    pub fn next_sync_point(&self) -> Result<u32> {
        let cause = "a finalised command buffer takes no more commands";
        require(!self.is_final, cause).map(|()| self.steps.len() as u32)
    }

    /// Gives the step's sync point.
    pub fn append(&mut self, step: S) -> Result<u32> {
        self.next_sync_point().inspect(|_| self.steps.push(step))
    }

    pub fn finalise(&mut self) -> Result<()> {
        let was_final = std::mem::replace(&mut self.is_final, true);
        require(!was_final, "the command buffer is already finalised")
    }

    /// A step to change for later submissions.
    pub fn step_to_update(&mut self, point: u32) -> Result<&mut S> {
        let cause = "only a finalised command buffer can be updated";
        require(self.is_final, cause).map(|()| &mut self.steps[point as usize])
    }

    /// Submissions run one after another.
    pub fn submit(&mut self, queue: &Queue, waits: &[Event]) -> Result<Submission> {
        require(self.is_final, "the command buffer has not been finalised")?;
        // An earlier submission's failure is not this one's.
        let earlier = (self.latest.take()).filter(|it| !matches!(it.status(), Status::Failed(_)));
        let waits: SmallVec<[Event; 4]> = waits.iter().cloned().chain(earlier).collect();
        let first = queue.enqueue(Command::nothing(), &waits)?;
        let last = (self.steps.iter()).try_fold(first.clone(), |previous, step| {
            step.enqueue(queue, previous)
        })?;
        self.latest = Some(last.clone());
        Ok(Submission { first, last })
    }
}

fn require(rule: bool, otherwise: &'static str) -> Result<()> {
    rule.then_some(()).ok_or(Error::InvalidOperation(otherwise))
}
