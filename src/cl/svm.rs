//! Shared virtual memory. The device addresses all of the host's memory, so any pointer will do.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{self as runtime, AllocationRequest, Command, Span};

use super::Context;
use super::enqueue::Enqueue;
use super::error::{Result, create, require, status_of};
use super::flags::{MemoryFlags, check_map_flags, check_migration_flags};
use super::lists::{optional, required};
use super::transfer::{self, host};
use crate::boundary::{Function, Object, Opaque};

fn check_allocation_flags(flags: cl_svm_mem_flags) -> Result {
    let sharing = flags & (CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
    require(
        sharing != CL_MEM_SVM_ATOMICS,
        CL_INVALID_VALUE,
        "atomics need a fine-grained buffer",
    )?;
    let access = MemoryFlags::new(flags & !sharing)?;
    let is_access = !access.has(!MemoryFlags::of_access(access.access()).bits());
    require(
        is_access,
        CL_INVALID_VALUE,
        "a flag is for memory objects only",
    )
}

pub extern "C" fn clSVMAlloc(
    context: cl_context,
    flags: cl_svm_mem_flags,
    size: usize,
    alignment: cl_uint,
) -> *mut c_void {
    let allocate = || {
        let context = Context::get(context)?;
        check_allocation_flags(flags)?;
        let request = AllocationRequest {
            size,
            alignment: alignment as usize,
            ..Default::default()
        };
        Ok(context.inner.allocate(request)?.cast())
    };
    // SAFETY: the call has no code to store.
    unsafe { create(std::ptr::null_mut(), allocate) }
}

pub extern "C" fn clSVMFree(context: cl_context, address: *mut c_void) {
    free(context, address, runtime::Context::free);
}

fn free(
    context: cl_context,
    address: *mut c_void,
    how: fn(&runtime::Context, *mut u8) -> runtime::Result<()>,
) {
    let function = Function("clSVMFree");
    status_of(function, || {
        let context = Context::get(context)?;
        if address.is_null() {
            return Ok(());
        }
        let freed: Result = how(&context.inner, address.cast()).map_err(Into::into);
        freed.inspect_err(|error| context.report(function, error))
    });
}

type Deallocator = unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void);

pub unsafe extern "C" fn clEnqueueSVMFree(
    queue: cl_command_queue,
    count: cl_uint,
    addresses: *mut *mut c_void,
    deallocator: Option<Deallocator>,
    data: *mut c_void,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_SVM_FREE, queue, events).command(|queue| {
            let addresses = optional("svm_pointers", addresses, count)?;
            let addresses: Vec<_> = addresses.iter().copied().map(Opaque::new).collect();
            let (queue, data) = (queue.clone(), Opaque::new(data));
            Ok(Command::host_task(move || {
                let mut addresses: Vec<_> = addresses.into_iter().map(Opaque::get).collect();
                match deallocator {
                    Some(deallocator) => {
                        deallocator(queue.handle(), count, addresses.as_mut_ptr(), data.get())
                    }
                    None => addresses.into_iter().for_each(|address| {
                        free(
                            queue.context.handle(),
                            address,
                            runtime::Context::free_unused,
                        )
                    }),
                }
            }))
        })
    }
}

pub unsafe extern "C" fn clEnqueueSVMMemcpy(
    queue: cl_command_queue,
    blocking: cl_bool,
    target: *mut c_void,
    source: *const c_void,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_SVM_MEMCPY, queue, events)
            .blocking(blocking)
            .command(|_| transfer::copy_at(target, source, size))
    }
}

pub unsafe extern "C" fn clEnqueueSVMMemFill(
    queue: cl_command_queue,
    target: *mut c_void,
    pattern: *const c_void,
    pattern_size: usize,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_SVM_MEMFILL, queue, events)
            .command(|_| transfer::fill_at(target, size, pattern, pattern_size))
    }
}

pub unsafe extern "C" fn clEnqueueSVMMap(
    queue: cl_command_queue,
    blocking: cl_bool,
    flags: cl_map_flags,
    address: *mut c_void,
    size: usize,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_SVM_MAP, queue, events)
            .blocking(blocking)
            .command(|_| {
                check_map_flags(flags)?;
                require(size > 0, CL_INVALID_VALUE, "a mapping cannot be empty")?;
                Span::host(host(address)?, size)?;
                Ok(Command::nothing())
            })
    }
}

pub unsafe extern "C" fn clEnqueueSVMUnmap(
    queue: cl_command_queue,
    address: *mut c_void,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe { Enqueue::new(CL_COMMAND_SVM_UNMAP, queue, events) }
        .command(|_| host(address).map(|_| Command::nothing()))
}

pub unsafe extern "C" fn clEnqueueSVMMigrateMem(
    queue: cl_command_queue,
    count: cl_uint,
    addresses: *mut *const c_void,
    sizes: *const usize,
    flags: cl_mem_migration_flags,
    wait_count: cl_uint,
    wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {
    let events = (wait_count, wait_list, event);
    // SAFETY: the caller's promise.
    unsafe {
        Enqueue::new(CL_COMMAND_SVM_MIGRATE_MEM, queue, events).command(|_| {
            check_migration_flags(flags)?;
            for (index, &address) in required("svm_pointers", addresses, count)?
                .iter()
                .enumerate()
            {
                let size = if sizes.is_null() {
                    0
                } else {
                    sizes.add(index).read()
                };
                Span::host(host(address)?, size)?;
            }
            Ok(Command::nothing())
        })
    }
}
