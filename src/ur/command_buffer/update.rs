//! Changing the steps of a finalised command buffer. Submissions already made are not affected.

use std::mem::MaybeUninit;

use ursa_runtime::{self as runtime, Argument, NdRange, Recorded};

use super::{CommandBuffer, CommandHandle, Step, require_state};
use crate::boundary::{Object, Ref, read_sizes};
use crate::ur::arguments::{check_not_empty, list, optional};
use crate::ur::error::{Result, ensure, entry, reject};
use crate::ur::event::waited_events;
use crate::ur::kernel::{HeldArgument, Kernel};
use crate::ur::types::*;

type LaunchUpdate = ur_exp_command_buffer_update_kernel_launch_desc_t;

const BAD_COMMAND: ur_result_t = UR_RESULT_ERROR_INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP;

fn change_step(
    command: &CommandHandle,
    change: impl FnOnce(&CommandBuffer, &mut Step) -> Result<()>,
) -> Result<()> {
    let buffer = CommandBuffer::get(command.buffer.get().cast())?;
    let mut inner = buffer.inner.lock();
    change(&buffer, inner.step_to_update(command.point)?)
}

/// A launch while it is being changed.
struct Launch {
    choices: Vec<Ref<Kernel>>,
    /// A copy of the first choice, with the step's own arguments.
    kernel: runtime::Kernel,
    range: NdRange,
}

impl Launch {
    fn choose(&mut self, kernel: &Ref<Kernel>) -> Result<()> {
        let index = self
            .choices
            .iter()
            .position(|choice| choice == kernel)
            .ok_or_else(|| {
                reject(
                    UR_RESULT_ERROR_INVALID_VALUE,
                    "the kernel was not recorded as an alternative",
                )
            })?;
        if index != 0 {
            self.choices.swap(0, index);
            self.kernel = kernel.detached();
        }
        Ok(())
    }

    /// # Safety
    /// The update's non-null sizes have `newWorkDim` entries.
    unsafe fn resize(&mut self, update: &LaunchUpdate) -> Result<()> {
        let dims = update.newWorkDim;
        let sizes = [
            update.pNewGlobalWorkOffset,
            update.pNewGlobalWorkSize,
            update.pNewLocalWorkSize,
        ];
        // SAFETY: the caller's promise.
        let [offset, global, local] = unsafe { read_sizes(dims, sizes.map(|it| it.cast_const())) }?;
        let is_complete = dims == self.range.dims || offset.is_some() && global.is_some();
        let cause = "a new number of dimensions needs a new global size and offset";
        ensure(is_complete, UR_RESULT_ERROR_INVALID_VALUE, cause)?;
        self.range = NdRange {
            dims,
            offset: offset.unwrap_or(self.range.offset),
            global: global.unwrap_or(self.range.global),
            local: local.or(self.range.local.filter(|_| global.is_none())),
        };
        Ok(())
    }

    /// # Safety
    /// The update's lists, and the values that they point to, are valid.
    unsafe fn set_arguments(&self, update: &LaunchUpdate) -> Result<()> {
        let set = |index: u32, value: Argument| self.kernel.set_argument(index as usize, value);
        // SAFETY: the caller's promise.
        unsafe {
            for new in list(
                update.pNewMemObjArgList,
                update.numNewMemObjArgs,
                "pNewMemObjArgList",
            )? {
                set(new.argIndex, HeldArgument::memory(new.hNewMemObjArg)?.get())?;
            }
            for new in list(
                update.pNewPointerArgList,
                update.numNewPointerArgs,
                "pNewPointerArgList",
            )? {
                let address = new.pNewPointerArg.cast::<*const u8>().as_ref();
                set(
                    new.argIndex,
                    Argument::Pointer(address.map_or(std::ptr::null(), |it| *it)),
                )?;
            }
            for new in list(
                update.pNewValueArgList,
                update.numNewValueArgs,
                "pNewValueArgList",
            )? {
                let value = HeldArgument::value(new.pNewValueArg, new.argSize);
                set(
                    new.argIndex,
                    value
                        .as_ref()
                        .map_or(Argument::Local(new.argSize), HeldArgument::get),
                )?;
            }
        }
        Ok(())
    }
}

/// A failure leaves the step as it was.
///
/// # Safety
/// Everything that `update` points to is valid.
unsafe fn update_launch(
    buffer: &CommandBuffer,
    step: &mut Step,
    update: &LaunchUpdate,
) -> Result<()> {
    let before = step.command.as_launch().cloned();
    let (kernel, range) =
        before.ok_or_else(|| reject(BAD_COMMAND, "the command is not a launch"))?;
    let mut launch = Launch {
        choices: step.choices.clone(),
        kernel,
        range,
    };
    if let Some(kernel) = optional::<Kernel>(update.hNewKernel)? {
        launch.choose(&kernel)?;
    }
    // SAFETY: the caller's promise.
    unsafe {
        launch.resize(update)?;
        launch.set_arguments(update)?;
    }
    // SAFETY: as on any device, the application answers for what its kernels do.
    step.command = unsafe { Recorded::launch(launch.kernel, launch.range, &buffer.device.inner) }?;
    step.choices = launch.choices;
    Ok(())
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferUpdateKernelLaunchExp(
    hCommandBuffer: ur_exp_command_buffer_handle_t,
    numKernelUpdates: u32,
    pUpdateKernelLaunch: *const ur_exp_command_buffer_update_kernel_launch_desc_t,
) -> ur_result_t {
    entry(|| {
        // SAFETY: the array has `numKernelUpdates` entries.
        let updates = unsafe {
            list(
                required!(pUpdateKernelLaunch),
                numKernelUpdates,
                "pUpdateKernelLaunch",
            )
        }?;
        CommandBuffer::get(hCommandBuffer)?;
        check_not_empty(updates.len())?;
        updates.iter().try_for_each(|update| {
            let command = CommandHandle::get(update.hCommand)?;
            let is_ours = command.buffer.get() == hCommandBuffer.cast();
            ensure(
                is_ours,
                BAD_COMMAND,
                "the command is in another command buffer",
            )?;
            // SAFETY: what an update points to is valid.
            change_step(&command, |buffer, step| unsafe {
                update_launch(buffer, step, update)
            })
        })
    })
}

/// Gives the command a new event, if it was recorded with one.
#[unsafe(no_mangle)]
pub extern "C" fn urCommandBufferUpdateSignalEventExp(
    hCommand: ur_exp_command_buffer_command_handle_t,
    phSignalEvent: Option<&mut MaybeUninit<ur_event_handle_t>>,
) -> ur_result_t {
    entry(|| {
        let output = required!(phSignalEvent);
        change_step(&*CommandHandle::get(hCommand)?, |buffer, step| {
            require_state(
                step.signal.is_some(),
                "the command was recorded without an event",
            )?;
            output.write(
                step.signal
                    .insert(buffer.new_signal(step.kind)?)
                    .clone()
                    .publish(),
            );
            Ok(())
        })
    })
}

/// The new list is as long as the one that the command was recorded with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn urCommandBufferUpdateWaitEventsExp(
    hCommand: ur_exp_command_buffer_command_handle_t,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
) -> ur_result_t {
    entry(|| {
        let command = CommandHandle::get(hCommand)?;
        // SAFETY: the list has the length given.
        let waits = unsafe { waited_events(numEventsInWaitList, phEventWaitList) }?;
        let waits = waits.collect::<Result<Vec<_>>>()?;
        change_step(&command, |_, step| {
            let cause = "the command was recorded with another number of events";
            ensure(
                waits.len() == step.waits.len(),
                UR_RESULT_ERROR_INVALID_EVENT_WAIT_LIST,
                cause,
            )?;
            step.waits = waits;
            Ok(())
        })
    })
}
