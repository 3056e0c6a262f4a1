//! A client of the C API, which `library.rs` compiles and runs. `BUILT` holds bindings and modules.

#[allow(warnings, reason = "bindgen wrote it")]
mod ur {
    include!(concat!(env!("BUILT"), "/ur_api.rs"));
}

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use ur::*;

/// Makes a call, whose pointers are all null or to live locals, and gives its result.
macro_rules! call {
    ($call:expr) => {
        // SAFETY: see above.
        unsafe { $call }
    };
}

macro_rules! ok {
    ($call:expr) => {
        assert_eq!(call!($call), UR_RESULT_SUCCESS, stringify!($call))
    };
}

/// A program on the device, with a queue to run it on.
struct Session {
    device: ur_device_handle_t,
    context: ur_context_handle_t,
    queue: ur_queue_handle_t,
    program: ur_program_handle_t,
}

impl Session {
    fn new(module: &str) -> Self {
        let (mut adapter, mut platform, mut device) = (null_mut(), null_mut(), null_mut());
        let (mut context, mut queue, mut program) = (null_mut(), null_mut(), null_mut());
        ok!(urLoaderInit(0, null_mut()));
        ok!(urAdapterGet(1, &mut adapter, null_mut()));
        ok!(urPlatformGet(adapter, 1, &mut platform, null_mut()));
        ok!(urDeviceGet(
            platform,
            UR_DEVICE_TYPE_CPU,
            1,
            &mut device,
            null_mut()
        ));
        ok!(urContextCreate(1, &device, null(), &mut context));
        ok!(urQueueCreate(context, device, null(), &mut queue));
        let il = std::fs::read(format!("{}/{module}", env!("BUILT"))).unwrap();
        ok!(urProgramCreateWithIL(
            context,
            il.as_ptr().cast(),
            il.len(),
            null(),
            &mut program
        ));
        ok!(urAdapterRelease(adapter));
        Self {
            device,
            context,
            queue,
            program,
        }
    }

    fn build(&self) -> ur_result_t {
        call!(urProgramBuild(self.context, self.program, null()))
    }

    fn global(&self, name: &CStr) -> Result<(*mut c_void, usize), ur_result_t> {
        let (mut address, mut size) = (null_mut(), 0);
        let (device, program) = (self.device, self.program);
        match call!(urProgramGetGlobalVariablePointer(
            device,
            program,
            name.as_ptr(),
            &mut size,
            &mut address
        )) {
            UR_RESULT_SUCCESS => Ok((address, size)),
            error => Err(error),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        ok!(urProgramRelease(self.program));
        ok!(urQueueRelease(self.queue));
        ok!(urContextRelease(self.context));
        ok!(urLoaderTearDown());
    }
}

#[test]
fn a_kernel_uses_the_storage_that_the_host_is_given() {
    let session = Session::new("state");
    assert_eq!(
        session.global(c"counter"),
        Err(UR_RESULT_ERROR_INVALID_PROGRAM_EXECUTABLE)
    );
    assert_eq!(session.build(), UR_RESULT_SUCCESS);
    assert_eq!(
        session.global(c"absent"),
        Err(UR_RESULT_ERROR_INVALID_VALUE)
    );
    let (counter, size) = session.global(c"counter").unwrap();
    let (queue, mut kernel, mut result) = (session.queue, null_mut(), 0_u32);
    ok!(urKernelCreate(
        session.program,
        c"count".as_ptr(),
        &mut kernel
    ));
    ok!(urKernelSetArgPointer(
        kernel,
        0,
        null(),
        (&raw mut result).cast()
    ));
    ok!(urEnqueueKernelLaunch(
        queue,
        kernel,
        1,
        null(),
        &1,
        null(),
        0,
        null(),
        0,
        null(),
        null_mut()
    ));
    ok!(urQueueFinish(queue));
    ok!(urKernelRelease(kernel));
    assert_eq!(
        (result, call!(counter.cast::<u32>().read()), size),
        (41, 41, 4)
    );
    assert_eq!(
        call!(urKernelRelease(kernel)),
        UR_RESULT_ERROR_INVALID_KERNEL
    );
}

#[test]
fn an_exported_function_can_be_called() {
    type MultiplyAdd = extern "C" fn(u32, u32, &mut u32) -> u32;
    let session = Session::new("arithmetic");
    assert_eq!(session.build(), UR_RESULT_SUCCESS);
    let (name, mut function) = (c"multiply_add".as_ptr(), None::<MultiplyAdd>);
    ok!(urProgramGetFunctionPointer(
        session.device,
        session.program,
        name,
        (&raw mut function).cast()
    ));
    assert_eq!(function.unwrap()(6, 7, &mut 100), 142);
}

#[test]
fn a_failed_build_has_a_named_code_and_a_log() {
    let session = Session::new("imports");
    let name = call!(CStr::from_ptr(ursaResultName(session.build())));
    assert_eq!(name, c"UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE");
    let (mut log, query) = ([0_u8; 1024], UR_PROGRAM_BUILD_INFO_LOG);
    ok!(urProgramGetBuildInfo(
        session.program,
        session.device,
        query,
        log.len(),
        log.as_mut_ptr().cast(),
        null_mut()
    ));
    let log = CStr::from_bytes_until_nul(&log).unwrap().to_str().unwrap();
    assert!(log.contains("multiply_add"), "{log}");
}
