//! Calls that releases after our header's added or changed. Only their tables lead here.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use smallvec::SmallVec;
use ursa_runtime::Argument;

use super::arguments::{Answer, chained, check_flags, list};
use super::command_buffer::recording::{Recording, kernel_choices};
use super::device::Device;
use super::enqueue::Enqueue;
use super::error::{Result, entry};
use super::functions::*;
use super::kernel::HeldArgument;
use super::launch::{LaunchOptions, launch, range};
use super::queue::Queue;
use super::sampler::Sampler;
use super::types::*;
use crate::boundary::Object;

const DEVICE_TYPE_CUSTOM: u32 = 8;
const MIGRATE_TO_HOST: u32 = 1 << 1;
const LAUNCH_COOPERATIVE: u32 = 1 << 0;
const LAUNCH_FLAGS_MASK: u32 = !0b11;
const CLUSTER_PROPERTY: u32 = 40;
const WORK_GROUP_PROPERTY: u32 = 41;

/// Device queries for experimental features, all absent: IPC, graphs, host tasks and so on.
const LATER_FEATURES: [u32; 11] = [
    0x2023, 0x2024, 0x2025, 0x2026, 0x2070, 0x2080, 0x2090, 0x20A0, 0x6002, 0x6003, 0x9000,
];

/// `ur_kernel_launch_ext_properties_t` with flags, and `ur_kernel_launch_workgroup_property_t` with
/// a size.
#[repr(C)]
pub(super) struct Property<T> {
    base: ur_base_desc_t,
    value: T,
}

/// `ur_exp_kernel_arg_properties_t`.
#[repr(C)]
pub(super) struct LaunchArgument {
    base: ur_base_desc_t,
    kind: u32,
    index: u32,
    size: usize,
    /// The address of a value, or a pointer or handle itself.
    value: *mut c_void,
    /// Set only for a memory object.
    access: MaybeUninit<ur_mem_flags_t>,
}

/// # Safety
/// `properties` starts a valid chain.
unsafe fn launch_options(properties: Option<&Property<u32>>) -> Result<LaunchOptions> {
    let Some(Property { base, value: flags }) = properties else {
        return Ok(LaunchOptions::default());
    };
    check_flags(*flags, LAUNCH_FLAGS_MASK)?;
    // SAFETY: the tags mark these types.
    let (cluster, scratch) = unsafe {
        (
            chained::<ur_base_desc_t>(base.pNext, CLUSTER_PROPERTY),
            chained::<Property<usize>>(base.pNext, WORK_GROUP_PROPERTY),
        )
    };
    Ok(LaunchOptions {
        is_cooperative: flags & LAUNCH_COOPERATIVE != 0,
        has_clusters: cluster.is_some(),
        scratch_bytes: scratch.map_or(0, |it| it.value),
    })
}

struct Arguments<'a>(SmallVec<[(usize, HeldArgument<'a>); 16]>);

impl Arguments<'_> {
    /// # Safety
    /// `arguments` is null or has `count` entries, whose values outlive the result.
    unsafe fn read(arguments: *const LaunchArgument, count: u32) -> Result<Self> {
        let hold = |&LaunchArgument {
                        kind,
                        index,
                        size,
                        value,
                        ..
                    }| {
            let held = match kind {
                // SAFETY: the caller's promise.
                0 => unsafe { HeldArgument::value(value, size) }?,
                1 => HeldArgument::Plain(Argument::Pointer(value.cast())),
                2 => HeldArgument::memory(value.cast())?,
                3 => HeldArgument::Plain(Argument::Local(size)),
                4 => HeldArgument::Plain(Argument::Sampler(Sampler::get(value.cast())?.inner)),
                value => {
                    let kind = "ur_exp_kernel_arg_type_t";
                    return Err(UnknownEnumerator { kind, value }.into());
                }
            };
            Ok((index as usize, held))
        };
        // SAFETY: the caller's promise.
        let arguments = unsafe { list(arguments, count, "pArgs") }?;
        arguments.iter().map(hold).collect::<Result<_>>().map(Self)
    }

    fn iter(&self) -> impl Iterator<Item = (usize, Argument<'_>)> {
        self.0.iter().map(|(index, held)| (*index, held.get()))
    }
}

pub(super) unsafe extern "C" fn urEnqueueKernelLaunchWithArgsExp(
    hQueue: ur_queue_handle_t,
    hKernel: ur_kernel_handle_t,
    workDim: u32,
    pGlobalWorkOffset: *const usize,
    pGlobalWorkSize: *const usize,
    pLocalWorkSize: *const usize,
    numArgs: u32,
    pArgs: *const LaunchArgument,
    launchPropList: Option<&Property<u32>>,
    numEventsInWaitList: u32,
    phEventWaitList: *const ur_event_handle_t,
    phEvent: *mut ur_event_handle_t,
) -> ur_result_t {
    // SAFETY: the arrays have the lengths given, and the chain is valid.
    entry(|| unsafe {
        let range = range(workDim, pGlobalWorkOffset, pGlobalWorkSize, pLocalWorkSize)?;
        let (arguments, options) = (
            Arguments::read(pArgs, numArgs)?,
            launch_options(launchPropList)?,
        );
        let call = Enqueue::new(hQueue, numEventsInWaitList, phEventWaitList, phEvent)?;
        launch(call, hKernel, arguments.iter(), &range, options)
    })
}

/// `urEnqueueKernelLaunch`, whose array of properties became a chain.
pub(super) unsafe extern "C" fn urEnqueueKernelLaunchWithChain(
    queue: ur_queue_handle_t,
    kernel: ur_kernel_handle_t,
    dims: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    chain: Option<&Property<u32>>,
    wait_count: u32,
    waits: *const ur_event_handle_t,
    event: *mut ur_event_handle_t,
) -> ur_result_t {
    let none = std::ptr::null();
    // SAFETY: the caller's promises are the same.
    unsafe {
        urEnqueueKernelLaunchWithArgsExp(
            queue, kernel, dims, offset, global, local, 0, none, chain, wait_count, waits, event,
        )
    }
}

pub(super) unsafe extern "C" fn urCommandBufferAppendKernelLaunchWithArgsExp(
    buffer: ur_exp_command_buffer_handle_t,
    kernel: ur_kernel_handle_t,
    dims: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    argument_count: u32,
    arguments: *const LaunchArgument,
    alternative_count: u32,
    alternatives: *const ur_kernel_handle_t,
    point_count: u32,
    points: *const ur_exp_command_buffer_sync_point_t,
    wait_count: u32,
    waits: *const ur_event_handle_t,
    point: *mut ur_exp_command_buffer_sync_point_t,
    event: *mut ur_event_handle_t,
    command: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    // SAFETY: the arrays have the lengths given, and the outputs are null or writable.
    entry(|| unsafe {
        let range = range(dims, offset, global, local)?;
        let arguments = Arguments::read(arguments, argument_count)?;
        let choices = kernel_choices(kernel, alternative_count, alternatives)?;
        let recording = Recording::new(
            buffer,
            (point_count, points),
            (wait_count, waits),
            (point, event, command),
        )?;
        recording.append_launch(choices, arguments.iter(), range)
    })
}

/// The arguments have no bearing on the suggestion.
pub(super) unsafe extern "C" fn urKernelGetSuggestedLocalWorkSizeWithArgs(
    kernel: ur_kernel_handle_t,
    queue: ur_queue_handle_t,
    dims: u32,
    offset: *const usize,
    global: *const usize,
    _argument_count: u32,
    _arguments: *const LaunchArgument,
    local: *mut usize,
) -> ur_result_t {
    // SAFETY: the caller's promises are the same.
    unsafe { urKernelGetSuggestedLocalWorkSize(kernel, queue, dims, offset, global, local) }
}

// The one flag lets imports stay open for dynamic linking, which Ursa does not advertise. An import
// that is left open fails the build, and the log names it.

pub(super) unsafe extern "C" fn urProgramBuildWithFlags(
    program: ur_program_handle_t,
    count: u32,
    devices: *mut ur_device_handle_t,
    _flags: u32,
    options: *const c_char,
) -> ur_result_t {
    // SAFETY: the caller's promises are the same.
    unsafe { urProgramBuildExp(program, count, devices, options) }
}

pub(super) unsafe extern "C" fn urProgramCompileWithFlags(
    program: ur_program_handle_t,
    count: u32,
    devices: *mut ur_device_handle_t,
    _flags: u32,
    options: *const c_char,
) -> ur_result_t {
    // SAFETY: the caller's promises are the same.
    unsafe { urProgramCompileExp(program, count, devices, options) }
}

pub(super) unsafe extern "C" fn urProgramLinkWithFlags(
    context: ur_context_handle_t,
    device_count: u32,
    devices: *mut ur_device_handle_t,
    _flags: u32,
    count: u32,
    inputs: *const ur_program_handle_t,
    options: *const c_char,
    output: Option<&mut MaybeUninit<ur_program_handle_t>>,
) -> ur_result_t {
    // SAFETY: the caller's promises are the same.
    unsafe {
        urProgramLinkExp(
            context,
            device_count,
            devices,
            count,
            inputs,
            options,
            output,
        )
    }
}

pub(super) unsafe extern "C" fn urEnqueueUSMPrefetchEitherWay(
    queue: ur_queue_handle_t,
    address: *const c_void,
    size: usize,
    flags: ur_usm_migration_flags_t,
    wait_count: u32,
    waits: *const ur_event_handle_t,
    event: *mut ur_event_handle_t,
) -> ur_result_t {
    // SAFETY: the caller's promises are the same.
    unsafe {
        urEnqueueUSMPrefetch(
            queue,
            address,
            size,
            flags & !MIGRATE_TO_HOST,
            wait_count,
            waits,
            event,
        )
    }
}

pub(super) unsafe extern "C" fn urCommandBufferAppendUSMPrefetchEitherWay(
    buffer: ur_exp_command_buffer_handle_t,
    address: *const c_void,
    size: usize,
    flags: ur_usm_migration_flags_t,
    point_count: u32,
    points: *const ur_exp_command_buffer_sync_point_t,
    wait_count: u32,
    waits: *const ur_event_handle_t,
    point: *mut ur_exp_command_buffer_sync_point_t,
    event: *mut ur_event_handle_t,
    command: *mut ur_exp_command_buffer_command_handle_t,
) -> ur_result_t {
    let flags = flags & !MIGRATE_TO_HOST;
    // SAFETY: the caller's promises are the same.
    unsafe {
        urCommandBufferAppendUSMPrefetchExp(
            buffer,
            address,
            size,
            flags,
            point_count,
            points,
            wait_count,
            waits,
            point,
            event,
            command,
        )
    }
}

pub(super) extern "C" fn urQueueIsGraphCaptureEnabledExp(
    hQueue: ur_queue_handle_t,
    pResult: Option<&mut MaybeUninit<bool>>,
) -> ur_result_t {
    entry(|| {
        let result = required!(pResult);
        Queue::get(hQueue)?;
        result.write(false);
        Ok(())
    })
}

pub(super) unsafe extern "C" fn urDeviceGet2026_0(
    platform: ur_platform_handle_t,
    mut kind: MaybeUninit<ur_device_type_t>,
    capacity: u32,
    devices: *mut ur_device_handle_t,
    count: Option<&mut MaybeUninit<u32>>,
) -> ur_result_t {
    if CEnum::raw(kind) == DEVICE_TYPE_CUSTOM {
        // Ursa has as few of these.
        kind.write(UR_DEVICE_TYPE_GPU);
    }
    // SAFETY: the caller's promises are the same.
    unsafe { urDeviceGet(platform, kind, capacity, devices, count) }
}

pub(super) unsafe extern "C" fn urDeviceGetInfo2026_0(
    device: ur_device_handle_t,
    query: MaybeUninit<ur_device_info_t>,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> ur_result_t {
    let stand_in = match CEnum::raw(query) {
        // The parts of an Intel GPU, from 2026.1.
        133..=139 => MaybeUninit::new(UR_DEVICE_INFO_GPU_EU_COUNT),
        // A kernel's clocks, of each scope.
        0x2060..=0x2062 => MaybeUninit::new(UR_DEVICE_INFO_AVAILABLE),
        number if LATER_FEATURES.contains(&number) => {
            MaybeUninit::new(UR_DEVICE_INFO_ESIMD_SUPPORT)
        }
        _ => query,
    };
    // SAFETY: the caller's promises are the same.
    unsafe { urDeviceGetInfo(device, stand_in, size, value, size_out) }
}

pub(super) unsafe extern "C" fn urDeviceGetInfo2026_2(
    device: ur_device_handle_t,
    query: MaybeUninit<ur_device_info_t>,
    size: usize,
    value: *mut c_void,
    size_out: *mut usize,
) -> ur_result_t {
    const PREFERRED_WIDTH_LONG_LONG: u32 = 131;
    const NATIVE_WIDTH_LONG_LONG: u32 = 132;
    const MAX_WORK_GROUPS: u32 = 133;
    let stand_in = match CEnum::raw(query) {
        PREFERRED_WIDTH_LONG_LONG => MaybeUninit::new(UR_DEVICE_INFO_PREFERRED_VECTOR_WIDTH_LONG),
        NATIVE_WIDTH_LONG_LONG => MaybeUninit::new(UR_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG),
        MAX_WORK_GROUPS => {
            return entry(|| {
                let most = Device::get(device)?.inner.description().global_size;
                // SAFETY: the buffer has `size` bytes.
                unsafe { Answer::checked(size, value, size_out) }?.value(most as usize)
            });
        }
        _ => query,
    };
    // SAFETY: the caller's promises are the same.
    unsafe { urDeviceGetInfo2026_0(device, stand_in, size, value, size_out) }
}
