//! Devices, memory, programs, queues and events, independent of any C API.
//!
//! Every object is `Send` and `Sync`, and keeps alive what it was made from. Handles, public
//! reference counts and flags as the user gave them belong to the C layers.

mod allocator;
mod backlog;
mod buffer;
mod check;
mod command;
mod command_buffer;
mod context;
mod cost;
mod device;
mod error;
mod event;
mod exit;
mod image;
mod kernel;
pub mod limits;
mod memory;
pub mod peers;
mod pools;
mod profile;
mod program;
mod queue;
mod schedule;
mod task;

pub use buffer::{Buffer, HostData};
pub use check::pages::share_with_host;
pub use command::Command;
pub use command_buffer::{CommandBuffer, Recorded, Step, Submission};
pub use context::Context;
pub use device::{Device, DeviceProperties, Partition};
pub use error::{Error, Result};
pub use event::Event;
pub use image::{Image, ImageKind, ImageLayout};
pub use kernel::{Argument, Kernel};
pub use memory::allocation::{Allocation, AllocationKind, AllocationRequest};
pub use memory::span::{Extent, Rect, Span};
pub use memory::usm_pool::{UsmPool, UsmPoolOptions, UsmPoolUsage};
pub use memory::virtual_memory;
pub use program::{Global, Program};
pub use queue::{Queue, QueueOptions};
pub use schedule::{Stage, Status, Timestamps};
pub use ursa_exec::device::{Description, Kind as DeviceKind};
pub use ursa_exec::image::{Addressing, Filter, Format as ImageFormat, Sampler};
pub use ursa_exec::{
    Access, Argument as Parameter, ArgumentKind, BinaryType, Declaration, Error as CompilerError,
    Header, KernelInfo, NdRange, Program as ProgramState, Settings, Status as BuildStatus,
};
// The scheduler reaches the system only by these names, so that the model checker can replace them.
use ursa_os::{self as os, sync};
