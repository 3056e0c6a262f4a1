//! What every append to a command buffer does.

use ursa_runtime::{Argument, Command, NdRange, Recorded};

use super::{CommandBuffer, CommandHandle, Step, require_state};
use crate::boundary::{Object, Opaque, Ref, write_array};
use crate::ur::arguments::list;
use crate::ur::error::{Result, ensure};
use crate::ur::event::{Event, waited_events};
use crate::ur::kernel::Kernel;
use crate::ur::types::*;

/// Where an append's sync point, event and command handle go. Each may be null.
type Outputs = (
    *mut ur_exp_command_buffer_sync_point_t,
    *mut ur_event_handle_t,
    *mut ur_exp_command_buffer_command_handle_t,
);

/// The arguments that all appends share, checked.
pub(in crate::ur) struct Recording {
    buffer: Ref<CommandBuffer>,
    waits: Vec<Ref<Event>>,
    outputs: Outputs,
}

impl Recording {
    /// # Safety
    /// Each list is null or has its length, and each output is null or writable.
    pub unsafe fn new(
        buffer: ur_exp_command_buffer_handle_t,
        (point_count, points): (u32, *const ur_exp_command_buffer_sync_point_t),
        (event_count, events): (u32, *const ur_event_handle_t),
        outputs: Outputs,
    ) -> Result<Self> {
        let buffer = CommandBuffer::get(buffer)?;
        let cause = "a list of sync points is null when its length is 0, and only then";
        ensure(
            (point_count == 0) == points.is_null(),
            UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_WAIT_LIST_EXP,
            cause,
        )?;
        // SAFETY: the caller's promise.
        let (points, waits) = unsafe {
            (
                list(points, point_count, "pSyncPointWaitList")?,
                waited_events(event_count, events)?,
            )
        };
        let are_known = buffer.is_in_order || buffer.inner.lock().has_sync_points(points);
        let cause = "a sync point names no command of this command buffer";
        ensure(
            are_known,
            UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_SYNC_POINT_EXP,
            cause,
        )?;
        Ok(Self {
            buffer,
            waits: waits.collect::<Result<_>>()?,
            outputs,
        })
    }

    pub fn append(self, kind: ur_command_t, command: Command) -> Result<()> {
        self.append_step(kind, command.into(), Vec::new())
    }

    fn append_step(
        self,
        kind: ur_command_t,
        command: Recorded,
        choices: Vec<Ref<Kernel>>,
    ) -> Result<()> {
        let Self {
            buffer,
            waits,
            outputs: (point_out, event_out, handle_out),
        } = self;
        let mut inner = buffer.inner.lock();
        let point = inner.next_sync_point()?;
        let may_have_handle = buffer.is_updatable || handle_out.is_null();
        require_state(
            may_have_handle,
            "only an updatable command buffer gives command handles",
        )?;
        let owner = Opaque::new(buffer.handle().cast());
        let signal = (!event_out.is_null())
            .then(|| buffer.new_signal(kind))
            .transpose()?;
        let handle = (!handle_out.is_null()).then(|| {
            CommandHandle {
                buffer: owner,
                point,
            }
            .insert()
        });
        // SAFETY: `new` requires each output to be null or writable.
        unsafe {
            write_array(point_out, 1, [point]);
            write_array(event_out, 1, signal.clone().map(Ref::publish));
            write_array(handle_out, 1, handle.as_ref().map(Ref::handle));
        }
        inner.append(Step {
            command,
            kind,
            waits,
            signal,
            choices,
            _handle: handle,
        })?;
        Ok(())
    }

    /// Records the first of `choices`, with its present arguments overridden by `arguments`.
    pub fn append_launch<'a>(
        self,
        choices: Vec<Ref<Kernel>>,
        arguments: impl IntoIterator<Item = (usize, Argument<'a>)>,
        range: NdRange,
    ) -> Result<()> {
        let kernel = choices[0].detached();
        arguments
            .into_iter()
            .try_for_each(|(index, value)| kernel.set_argument(index, value))?;
        // SAFETY: as on any device, the application answers for what its kernels do.
        let command = unsafe { Recorded::launch(kernel, range, &self.buffer.device.inner) }?;
        self.append_step(UR_COMMAND_KERNEL_LAUNCH, command, choices)
    }
}

/// A kernel, then those that an update may put in its place.
///
/// # Safety
/// `alternatives` is null or has `count` handles.
pub(in crate::ur) unsafe fn kernel_choices(
    kernel: ur_kernel_handle_t,
    count: u32,
    alternatives: *const ur_kernel_handle_t,
) -> Result<Vec<Ref<Kernel>>> {
    const INVALID: ur_result_t = UR_RESULT_ERROR_INVALID_VALUE;
    let cause = "the list of alternatives is null when its length is 0, and only then";
    ensure((count == 0) == alternatives.is_null(), INVALID, cause)?;
    // SAFETY: the caller's promise.
    let alternatives = unsafe { list(alternatives, count, "phKernelAlternatives") }?;
    ensure(
        !alternatives.contains(&kernel),
        INVALID,
        "a kernel is not an alternative to itself",
    )?;
    [kernel]
        .iter()
        .chain(alternatives)
        .map(|&handle| Ok(Kernel::get(handle)?))
        .collect()
}
