//! Runs a kernel on another runtime: the first device of the OpenCL loader's first platform.
//!
//! The device must take plain host pointers, as CPU runtimes do.

use super::{Failure, Ran, with_buffers};
use crate::emit::{self, ENTRY, Language};
use crate::kernel::{Case, Kernel, Launch, Space};
use crate::model::Footprint;
use libloading::Library;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

type Handle = *mut c_void;

const DEVICE_TYPE_ALL: u64 = 0xffff_ffff;
const PROGRAM_BUILD_LOG: u32 = 0x1183;

/// Calls a function of the loader. The types of the arguments, and `$returns`, give its signature.
macro_rules! call {
    ($name:ident($($arg:expr => $ty:ty),*) -> $returns:ty) => {
        loader()?
            .get::<unsafe extern "C" fn($($ty),*) -> $returns>(stringify!($name).as_bytes())
            .map_err(|cause| Failure::Refused(cause.to_string()))?($($arg),*)
    };
}

/// For a function that returns a status.
macro_rules! checked {
    ($name:ident($($args:tt)*)) => { status(stringify!($name), call!($name($($args)*) -> i32))? };
}

/// For a function that returns an object, and takes a place for the status last.
macro_rules! create {
    ($name:ident($($args:tt)*)) => {{
        let mut code = 0;
        let object = call!($name($($args)*, &mut code => *mut i32) -> Handle);
        status(stringify!($name), code).map(|()| object)?
    }};
}

fn loader() -> Result<&'static Library, Failure> {
    static LOADER: OnceLock<Result<Library, libloading::Error>> = OnceLock::new();
    // SAFETY: the loader's initialisers ask nothing of the process.
    let loader = LOADER.get_or_init(|| unsafe { Library::new("libOpenCL.so.1") });
    loader
        .as_ref()
        .map_err(|cause| Failure::Refused(cause.to_string()))
}

fn status(function: &str, code: i32) -> Result<(), Failure> {
    if code == 0 {
        Ok(())
    } else {
        Err(Failure::Refused(format!("{function} gave {code}")))
    }
}

pub fn check(case: &Case, footprints: &[Footprint], language: Language) -> Result<Ran, Failure> {
    if case.kernel.fast_math.is_some() {
        let cause = "under fast-math, another runtime has nothing to be compared with";
        return Err(Failure::Refused(cause.into()));
    }
    let mut kernel = case.kernel.clone();
    if kernel.uses_sub_groups() {
        if kernel.dimensions > 1 {
            let reason = "each runtime has its own way to cut rows into sub-groups";
            return Ok(Ran {
                declined: Some(reason.into()),
                switches: 0,
            });
        }
        kernel.required_sub_group_size = Some(kernel.sub_group_size() as u32);
    }
    let built = Built::new(&kernel, language)?;
    let outcome = case
        .launches
        .iter()
        .zip(footprints)
        .try_for_each(|(launch, footprint)| {
            // SAFETY: the model has shown that the kernel stays inside its buffers.
            with_buffers(case, launch, footprint, |args, _| unsafe {
                built.launch(&kernel, launch, args)
            })
        });
    built.release().and(outcome).map(|()| Ran::default())
}

struct Built {
    context: Handle,
    queue: Handle,
    program: Handle,
    kernel: Handle,
}

impl Built {
    fn new(kernel: &Kernel, language: Language) -> Result<Self, Failure> {
        let (mut platform, mut device): (Handle, Handle) = (null_mut(), null_mut());
        let (name, none) = (CString::new(ENTRY).unwrap_or_default(), null_mut());
        // SAFETY: the signatures are OpenCL's, and each pointer is null or has room for what is asked.
        unsafe {
            checked!(clGetPlatformIDs(1 => u32, &mut platform => *mut Handle, none => Handle));
            checked!(clGetDeviceIDs(
                platform => Handle, DEVICE_TYPE_ALL => u64, 1 => u32, &mut device => *mut Handle, none => Handle
            ));
            let context = create!(clCreateContext(
                none => Handle, 1 => u32, &device => *const Handle, none => Handle, none => Handle
            ));
            let queue = create!(clCreateCommandQueueWithProperties(context => Handle, device => Handle, none => Handle));
            let program = match language {
                Language::Spirv => {
                    let module = emit::spirv(kernel);
                    create!(clCreateProgramWithIL(context => Handle, module.as_ptr() => *const u8, module.len() => usize))
                }
                Language::OpenClC => {
                    let source = emit::opencl_c(kernel);
                    create!(clCreateProgramWithSource(
                        context => Handle, 1 => u32, &source.as_ptr() => *const *const u8, &source.len() => *const usize
                    ))
                }
            };
            let code = call!(clBuildProgram(
                program => Handle, 0 => u32, none => Handle, c"-cl-std=CL3.0".as_ptr() => *const c_char,
                none => Handle, none => Handle
            ) -> i32);
            if code != 0 {
                let mut log = vec![0u8; 1 << 16];
                checked!(clGetProgramBuildInfo(
                    program => Handle, device => Handle, PROGRAM_BUILD_LOG => u32,
                    log.len() => usize, log.as_mut_ptr() => *mut u8, none => Handle
                ));
                let log = CStr::from_bytes_until_nul(&log)
                    .unwrap_or_default()
                    .to_string_lossy();
                let errors = log
                    .lines()
                    .filter(|line| line.to_lowercase().contains("error"));
                return Err(Failure::Refused(errors.collect::<Vec<_>>().join(" ")));
            }
            let kernel = create!(clCreateKernel(program => Handle, name.as_ptr() => *const c_char));
            Ok(Self {
                context,
                queue,
                program,
                kernel,
            })
        }
    }

    /// # Safety
    /// As for [`launch`](super::launch), whose `args` these are.
    unsafe fn launch(&self, kernel: &Kernel, launch: &Launch, args: &[u64]) -> Result<(), Failure> {
        let spaces = kernel
            .regions
            .iter()
            .filter(|region| region.passed_in)
            .map(|region| region.space);
        let (local, none) = (
            launch.local.as_ref().map_or(null(), |local| local.as_ptr()),
            null_mut(),
        );
        // SAFETY: the signatures are OpenCL's, and the caller vouches for the buffers.
        unsafe {
            for (index, (scalar, bits)) in (0..).zip(kernel.args.iter().zip(args)) {
                let size = scalar.bytes() as usize;
                checked!(clSetKernelArg(self.kernel => Handle, index => u32, size => usize, bits => *const u64));
            }
            for (index, (space, &arg)) in
                (kernel.args.len() as u32..).zip(spaces.zip(&args[kernel.args.len()..]))
            {
                match space {
                    Space::Local => {
                        checked!(clSetKernelArg(self.kernel => Handle, index => u32, arg => u64, none => Handle))
                    }
                    _ => {
                        checked!(clSetKernelArgSVMPointer(self.kernel => Handle, index => u32, arg => u64))
                    }
                }
            }
            checked!(clEnqueueNDRangeKernel(
                self.queue => Handle, self.kernel => Handle, kernel.dimensions as u32 => u32,
                launch.offset.as_ptr() => *const u64, launch.global.as_ptr() => *const u64, local => *const u64,
                0 => u32, none => Handle, none => Handle
            ));
            checked!(clFinish(self.queue => Handle));
        }
        Ok(())
    }

    fn release(self) -> Result<(), Failure> {
        // SAFETY: each handle is ours, and is not used again.
        unsafe {
            checked!(clReleaseKernel(self.kernel => Handle));
            checked!(clReleaseProgram(self.program => Handle));
            checked!(clReleaseCommandQueue(self.queue => Handle));
            checked!(clReleaseContext(self.context => Handle));
        }
        Ok(())
    }
}
