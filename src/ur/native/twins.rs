//! Making the OpenCL object that stands for each kind of UR object.

use std::ffi::c_void;

use opencl_sys::*;

use crate::boundary::{Object, Ref};
use crate::cl;
use crate::ur::buffer::Memory;
use crate::ur::client::expose_opencl_to_sycl;
use crate::ur::context::Context;
use crate::ur::device::Device;
use crate::ur::error::{Result, reject};
use crate::ur::event::{Event, Origin, Progress};
use crate::ur::kernel::Kernel;
use crate::ur::program::Program;
use crate::ur::queue::Queue;
use crate::ur::sampler::Sampler;
use crate::ur::types::*;

/// The live OpenCL object behind a native handle; anything else is refused with `code`.
pub(super) fn opencl_object<T: Object<Opaque = c_void>>(
    handle: ur_native_handle_t,
    code: ur_result_t,
) -> Result<Ref<T>> {
    expose_opencl_to_sycl();
    T::get(std::ptr::without_provenance_mut(handle)).map_err(|_| {
        reject(
            code,
            format!(
                "{handle:#x} is not a live {} of Ursa's OpenCL driver",
                T::NAME
            ),
        )
    })
}

pub(super) trait Twinned: Object<Code = ur_result_t> {
    type Native: Object;

    fn twin(&self) -> Ref<Self::Native>;
}

impl Twinned for Device {
    type Native = cl::Device;

    fn twin(&self) -> Ref<cl::Device> {
        self.twin.get_or(|| cl::Device::of(&self.inner))
    }
}

impl Twinned for Context {
    type Native = cl::Context;

    fn twin(&self) -> Ref<cl::Context> {
        self.twin.get_or(|| {
            let devices = self.devices.iter().map(|device| device.twin()).collect();
            cl::Context::new(self.inner.clone(), devices).insert()
        })
    }
}

impl Twinned for Queue {
    type Native = cl::Queue;

    fn twin(&self) -> Ref<cl::Queue> {
        self.twin.get_or(|| {
            cl::Queue {
                inner: self.inner.clone(),
                context: self.context.twin(),
                device: self.device.twin(),
                profiling: UR_QUEUE_FLAG_PROFILING_ENABLE.is_in(self.flags),
                properties: Default::default(),
            }
            .insert()
        })
    }
}

impl Twinned for Memory {
    type Native = cl::Memory;

    fn twin(&self) -> Ref<cl::Memory> {
        self.twin.get_or(|| {
            let parent = self.parent.as_ref().map(|parent| parent.twin());
            cl::Memory::of(self.storage.clone(), parent, self.context.twin())
        })
    }
}

impl Twinned for Sampler {
    type Native = cl::Sampler;

    fn twin(&self) -> Ref<cl::Sampler> {
        self.twin.get_or(|| {
            let (inner, context) = (self.inner, self.context.twin());
            cl::Sampler {
                inner,
                context,
                properties: Default::default(),
            }
            .insert()
        })
    }
}

impl Twinned for Program {
    type Native = cl::Program;

    fn twin(&self) -> Ref<cl::Program> {
        self.twin.get_or(|| {
            cl::Program {
                inner: self.inner.clone(),
                context: self.context.twin(),
                devices: self.devices().iter().map(|it| it.twin()).collect(),
            }
            .insert()
        })
    }
}

impl Twinned for Kernel {
    type Native = cl::Kernel;

    fn twin(&self) -> Ref<cl::Kernel> {
        self.twin.get_or(|| {
            cl::Kernel {
                inner: self.inner().into_owned(),
                program: self.program.twin(),
            }
            .insert()
        })
    }
}

impl Twinned for Event {
    type Native = cl::Event;

    fn twin(&self) -> Ref<cl::Event> {
        self.twin.get_or(|| match &self.origin {
            Origin::Queue(queue) => {
                let first = match &self.progress {
                    Progress::Sequence(first, _) => Some(first.clone()),
                    _ => None,
                };
                cl::Event::of_command(self.inner(), queue.twin(), opencl_command(self.command))
                    .starting_with(first)
                    .insert()
            }
            Origin::Context { context, .. } => {
                cl::Event::without_queue(self.inner(), context.twin()).insert()
            }
        })
    }
}

/// The commands that both APIs name. The first match counts.
/// To each, the other's remaining ones are markers.
const COMMANDS: &[(ur_command_t, cl_command_type)] = &[
    (UR_COMMAND_KERNEL_LAUNCH, CL_COMMAND_NDRANGE_KERNEL),
    (UR_COMMAND_EVENTS_WAIT_WITH_BARRIER, CL_COMMAND_BARRIER),
    (UR_COMMAND_MEM_BUFFER_READ, CL_COMMAND_READ_BUFFER),
    (UR_COMMAND_MEM_BUFFER_WRITE, CL_COMMAND_WRITE_BUFFER),
    (UR_COMMAND_MEM_BUFFER_READ_RECT, CL_COMMAND_READ_BUFFER_RECT),
    (
        UR_COMMAND_MEM_BUFFER_WRITE_RECT,
        CL_COMMAND_WRITE_BUFFER_RECT,
    ),
    (UR_COMMAND_MEM_BUFFER_COPY, CL_COMMAND_COPY_BUFFER),
    (UR_COMMAND_MEM_BUFFER_COPY_RECT, CL_COMMAND_COPY_BUFFER_RECT),
    (UR_COMMAND_MEM_BUFFER_FILL, CL_COMMAND_FILL_BUFFER),
    (UR_COMMAND_MEM_IMAGE_READ, CL_COMMAND_READ_IMAGE),
    (UR_COMMAND_MEM_IMAGE_WRITE, CL_COMMAND_WRITE_IMAGE),
    (UR_COMMAND_MEM_IMAGE_COPY, CL_COMMAND_COPY_IMAGE),
    (UR_COMMAND_MEM_BUFFER_MAP, CL_COMMAND_MAP_BUFFER),
    (UR_COMMAND_MEM_UNMAP, CL_COMMAND_UNMAP_MEM_OBJECT),
    (UR_COMMAND_USM_FILL, CL_COMMAND_SVM_MEMFILL),
    (UR_COMMAND_USM_MEMCPY, CL_COMMAND_SVM_MEMCPY),
    (UR_COMMAND_USM_PREFETCH, CL_COMMAND_SVM_MIGRATE_MEM),
    (UR_COMMAND_USM_FILL, CL_COMMAND_MEMFILL_INTEL),
    (UR_COMMAND_USM_MEMCPY, CL_COMMAND_MEMCPY_INTEL),
    (UR_COMMAND_USM_PREFETCH, CL_COMMAND_MIGRATEMEM_INTEL),
    (UR_COMMAND_USM_ADVISE, CL_COMMAND_MEMADVISE_INTEL),
    (
        UR_COMMAND_ENQUEUE_COMMAND_BUFFER_EXP,
        CL_COMMAND_COMMAND_BUFFER_KHR,
    ),
];

fn opencl_command(command: ur_command_t) -> cl_command_type {
    COMMANDS
        .iter()
        .find(|pair| pair.0 == command)
        .map_or(CL_COMMAND_MARKER, |pair| pair.1)
}

pub(super) fn ur_command(command: cl_command_type) -> ur_command_t {
    COMMANDS
        .iter()
        .find(|pair| pair.1 == command)
        .map_or(UR_COMMAND_EVENTS_WAIT, |pair| pair.0)
}
