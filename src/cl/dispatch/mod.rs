//! The table that the first word of every handle points to, and the lookup of other functions.

mod objects;

use std::ffi::{c_char, c_void};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_platform_id;

use super::command_buffer::record;
use super::{
    Platform, absent, arguments, buffer, buffer_commands, build, command_buffer, context, device,
    device_info, enqueue, event, image, image_commands, kernel, launch, memory, platform, program,
    queue, results, sampler, svm, symbols, usm,
};
use crate::boundary::{Object, c_string, last_cause};

pub static TABLE: cl_icd_dispatch = cl_icd_dispatch {
    clGetPlatformIDs: Some(platform::clIcdGetPlatformIDsKHR),
    clGetPlatformInfo: Some(platform::clGetPlatformInfo),
    clUnloadCompiler: Some(platform::clUnloadCompiler),
    clGetExtensionFunctionAddress: Some(clGetExtensionFunctionAddress),
    clUnloadPlatformCompiler: Some(platform::clUnloadPlatformCompiler),
    clGetExtensionFunctionAddressForPlatform: Some(clGetExtensionFunctionAddressForPlatform),

    clGetDeviceIDs: Some(device::clGetDeviceIDs),
    clRetainDeviceEXT: Some(device::clRetainDevice),
    clReleaseDeviceEXT: Some(device::clReleaseDevice),
    clCreateSubDevices: Some(device::clCreateSubDevices),
    clRetainDevice: Some(device::clRetainDevice),
    clReleaseDevice: Some(device::clReleaseDevice),
    clGetDeviceAndHostTimer: Some(device::clGetDeviceAndHostTimer),
    clGetHostTimer: Some(device::clGetHostTimer),

    clGetDeviceInfo: Some(device_info::clGetDeviceInfo),

    clCreateContext: Some(context::clCreateContext),
    clCreateContextFromType: Some(context::clCreateContextFromType),
    clRetainContext: Some(objects::clRetainContext),
    clReleaseContext: Some(objects::clReleaseContext),
    clGetContextInfo: Some(context::clGetContextInfo),
    clSetContextDestructorCallback: Some(context::clSetContextDestructorCallback),

    clCreateCommandQueue: Some(queue::clCreateCommandQueue),
    clRetainCommandQueue: Some(objects::clRetainCommandQueue),
    clReleaseCommandQueue: Some(objects::clReleaseCommandQueue),
    clGetCommandQueueInfo: Some(queue::clGetCommandQueueInfo),
    clFlush: Some(queue::clFlush),
    clFinish: Some(queue::clFinish),
    clCreateCommandQueueWithProperties: Some(queue::clCreateCommandQueueWithProperties),

    clEnqueueMarker: Some(enqueue::clEnqueueMarker),
    clEnqueueWaitForEvents: Some(enqueue::clEnqueueWaitForEvents),
    clEnqueueBarrier: Some(enqueue::clEnqueueBarrier),
    clEnqueueMarkerWithWaitList: Some(enqueue::clEnqueueMarkerWithWaitList),
    clEnqueueBarrierWithWaitList: Some(enqueue::clEnqueueBarrierWithWaitList),

    clWaitForEvents: Some(event::clWaitForEvents),
    clGetEventInfo: Some(event::clGetEventInfo),
    clRetainEvent: Some(event::clRetainEvent),
    clReleaseEvent: Some(event::clReleaseEvent),
    clGetEventProfilingInfo: Some(event::clGetEventProfilingInfo),
    clSetEventCallback: Some(event::clSetEventCallback),
    clCreateUserEvent: Some(event::clCreateUserEvent),
    clSetUserEventStatus: Some(event::clSetUserEventStatus),

    clRetainMemObject: Some(objects::clRetainMemObject),
    clReleaseMemObject: Some(objects::clReleaseMemObject),
    clGetMemObjectInfo: Some(memory::clGetMemObjectInfo),
    clEnqueueUnmapMemObject: Some(memory::clEnqueueUnmapMemObject),
    clSetMemObjectDestructorCallback: Some(memory::clSetMemObjectDestructorCallback),
    clEnqueueMigrateMemObjects: Some(memory::clEnqueueMigrateMemObjects),

    clCreateBuffer: Some(buffer::clCreateBuffer),
    clCreateSubBuffer: Some(buffer::clCreateSubBuffer),
    clCreateBufferWithProperties: Some(buffer::clCreateBufferWithProperties),

    clEnqueueReadBuffer: Some(buffer_commands::clEnqueueReadOrWriteBuffer),
    clEnqueueWriteBuffer: Some(buffer_commands::clEnqueueReadOrWriteBuffer),
    clEnqueueCopyBuffer: Some(buffer_commands::clEnqueueCopyBuffer),
    clEnqueueMapBuffer: Some(buffer_commands::clEnqueueMapBuffer),
    clEnqueueReadBufferRect: Some(buffer_commands::clEnqueueReadOrWriteBufferRect),
    clEnqueueWriteBufferRect: Some(buffer_commands::clEnqueueReadOrWriteBufferRect),
    clEnqueueCopyBufferRect: Some(buffer_commands::clEnqueueCopyBufferRect),
    clEnqueueFillBuffer: Some(buffer_commands::clEnqueueFillBuffer),

    clCreateImage2D: Some(image::clCreateImage2D),
    clCreateImage3D: Some(image::clCreateImage3D),
    clGetSupportedImageFormats: Some(image::clGetSupportedImageFormats),
    clGetImageInfo: Some(image::clGetImageInfo),
    clCreateImage: Some(image::clCreateImage),
    clCreateImageWithProperties: Some(image::clCreateImageWithProperties),

    clEnqueueReadImage: Some(image_commands::clEnqueueReadOrWriteImage),
    clEnqueueWriteImage: Some(image_commands::clEnqueueReadOrWriteImage),
    clEnqueueCopyImage: Some(image_commands::clEnqueueCopyImage),
    clEnqueueCopyImageToBuffer: Some(image_commands::clEnqueueCopyImageToBuffer),
    clEnqueueCopyBufferToImage: Some(image_commands::clEnqueueCopyBufferToImage),
    clEnqueueMapImage: Some(image_commands::clEnqueueMapImage),
    clEnqueueFillImage: Some(image_commands::clEnqueueFillImage),

    clCreateSampler: Some(sampler::clCreateSampler),
    clRetainSampler: Some(objects::clRetainSampler),
    clReleaseSampler: Some(objects::clReleaseSampler),
    clGetSamplerInfo: Some(sampler::clGetSamplerInfo),
    clCreateSamplerWithProperties: Some(sampler::clCreateSamplerWithProperties),

    clSVMAlloc: Some(svm::clSVMAlloc),
    clSVMFree: Some(svm::clSVMFree),
    clEnqueueSVMFree: Some(svm::clEnqueueSVMFree),
    clEnqueueSVMMemcpy: Some(svm::clEnqueueSVMMemcpy),
    clEnqueueSVMMemFill: Some(svm::clEnqueueSVMMemFill),
    clEnqueueSVMMap: Some(svm::clEnqueueSVMMap),
    clEnqueueSVMUnmap: Some(svm::clEnqueueSVMUnmap),
    clEnqueueSVMMigrateMem: Some(svm::clEnqueueSVMMigrateMem),

    clCreateProgramWithSource: Some(program::clCreateProgramWithSource),
    clCreateProgramWithBinary: Some(program::clCreateProgramWithBinary),
    clRetainProgram: Some(objects::clRetainProgram),
    clReleaseProgram: Some(objects::clReleaseProgram),
    clGetProgramInfo: Some(program::clGetProgramInfo),
    clGetProgramBuildInfo: Some(program::clGetProgramBuildInfo),
    clCreateProgramWithIL: Some(program::clCreateProgramWithIL),
    clSetProgramSpecializationConstant: Some(program::clSetProgramSpecializationConstant),

    clBuildProgram: Some(build::clBuildProgram),
    clCompileProgram: Some(build::clCompileProgram),
    clLinkProgram: Some(build::clLinkProgram),

    clCreateKernel: Some(kernel::clCreateKernel),
    clCreateKernelsInProgram: Some(kernel::clCreateKernelsInProgram),
    clRetainKernel: Some(objects::clRetainKernel),
    clReleaseKernel: Some(objects::clReleaseKernel),
    clGetKernelInfo: Some(kernel::clGetKernelInfo),
    clGetKernelWorkGroupInfo: Some(kernel::clGetKernelWorkGroupInfo),
    clGetKernelSubGroupInfoKHR: Some(kernel::clGetKernelSubGroupInfo),
    clCloneKernel: Some(kernel::clCloneKernel),
    clGetKernelSubGroupInfo: Some(kernel::clGetKernelSubGroupInfo),

    clSetKernelArg: Some(arguments::clSetKernelArg),
    clGetKernelArgInfo: Some(arguments::clGetKernelArgInfo),
    clSetKernelArgSVMPointer: Some(arguments::clSetKernelArgSVMPointer),
    clSetKernelExecInfo: Some(arguments::clSetKernelExecInfo),

    clEnqueueNDRangeKernel: Some(launch::clEnqueueNDRangeKernel),
    clEnqueueTask: Some(launch::clEnqueueTask),
    clEnqueueNativeKernel: Some(launch::clEnqueueNativeKernel),

    clSetCommandQueueProperty: Some(absent::clSetCommandQueueProperty),
    clCreateFromGLBuffer: Some(absent::create_none_4),
    clCreateFromGLTexture2D: Some(absent::create_none_6),
    clCreateFromGLTexture3D: Some(absent::create_none_6),
    clCreateFromGLRenderbuffer: Some(absent::create_none_4),
    clGetGLObjectInfo: Some(absent::refuse_3),
    clGetGLTextureInfo: Some(absent::refuse_5),
    clEnqueueAcquireGLObjects: Some(absent::refuse_6),
    clEnqueueReleaseGLObjects: Some(absent::refuse_6),
    clGetGLContextInfoKHR: Some(absent::refuse_5),
    clCreateSubDevicesEXT: Some(absent::refuse_5),
    clCreateEventFromGLsyncKHR: Some(absent::create_none_3),
    clCreateProgramWithBuiltInKernels: Some(absent::clCreateProgramWithBuiltInKernels),
    clCreateFromGLTexture: Some(absent::create_none_6),
    clCreateFromEGLImageKHR: Some(absent::create_none_6),
    clEnqueueAcquireEGLObjectsKHR: Some(absent::refuse_6),
    clEnqueueReleaseEGLObjectsKHR: Some(absent::refuse_6),
    clCreateEventFromEGLSyncKHR: Some(absent::create_none_4),
    clCreatePipe: Some(absent::clCreatePipe),
    clGetPipeInfo: Some(absent::clGetPipeInfo),
    clSetDefaultDeviceCommandQueue: Some(absent::clSetDefaultDeviceCommandQueue),
    clSetProgramReleaseCallback: Some(absent::clSetProgramReleaseCallback),

    // Loaders reach these only on Windows.
    clGetDeviceIDsFromD3D10KHR: None,
    clCreateFromD3D10BufferKHR: None,
    clCreateFromD3D10Texture2DKHR: None,
    clCreateFromD3D10Texture3DKHR: None,
    clEnqueueAcquireD3D10ObjectsKHR: None,
    clEnqueueReleaseD3D10ObjectsKHR: None,
    clGetDeviceIDsFromD3D11KHR: None,
    clCreateFromD3D11BufferKHR: None,
    clCreateFromD3D11Texture2DKHR: None,
    clCreateFromD3D11Texture3DKHR: None,
    clCreateFromDX9MediaSurfaceKHR: None,
    clEnqueueAcquireD3D11ObjectsKHR: None,
    clEnqueueReleaseD3D11ObjectsKHR: None,
    clGetDeviceIDsFromDX9MediaAdapterKHR: None,
    clEnqueueAcquireDX9MediaSurfacesKHR: None,
    clEnqueueReleaseDX9MediaSurfacesKHR: None,

    // Of OpenCL 3.1.
    clGetKernelSuggestedLocalWorkSize: 0,
};

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    // SAFETY: the caller's promise.
    match unsafe { c_string(name) }.as_deref() {
        Some("clIcdGetPlatformIDsKHR") => platform::clIcdGetPlatformIDsKHR as _,
        // Loaders ask for it here. Exported, it could take the place of the loader's own.
        Some("clGetPlatformInfo") => platform::clGetPlatformInfo as _,
        Some("clCreateProgramWithILKHR") => program::clCreateProgramWithIL as _,
        Some("clGetKernelSubGroupInfoKHR") => kernel::clGetKernelSubGroupInfo as _,

        Some("clGetKernelSuggestedLocalWorkSizeKHR") => {
            launch::clGetKernelSuggestedLocalWorkSizeKHR as _
        }
        Some("clGetKernelSuggestedLocalWorkSizeINTEL") => {
            launch::clGetKernelSuggestedLocalWorkSizeINTEL as _
        }
        Some("clGetDeviceFunctionPointerINTEL") => symbols::clGetDeviceFunctionPointerINTEL as _,
        Some("clGetDeviceGlobalVariablePointerINTEL") => {
            symbols::clGetDeviceGlobalVariablePointerINTEL as _
        }

        Some("clHostMemAllocINTEL") => usm::clHostMemAllocINTEL as _,
        Some("clDeviceMemAllocINTEL") => usm::clDeviceMemAllocINTEL as _,
        Some("clSharedMemAllocINTEL") => usm::clSharedMemAllocINTEL as _,
        Some("clMemFreeINTEL") => usm::clMemFreeINTEL as _,
        Some("clMemBlockingFreeINTEL") => usm::clMemBlockingFreeINTEL as _,
        Some("clGetMemAllocInfoINTEL") => usm::clGetMemAllocInfoINTEL as _,
        Some("clEnqueueMemFillINTEL") => usm::clEnqueueMemFillINTEL as _,
        Some("clEnqueueMemsetINTEL") => usm::clEnqueueMemsetINTEL as _,
        Some("clEnqueueMemcpyINTEL") => usm::clEnqueueMemcpyINTEL as _,
        Some("clEnqueueMigrateMemINTEL") => usm::clEnqueueMigrateMemINTEL as _,
        Some("clEnqueueMemAdviseINTEL") => usm::clEnqueueMemAdviseINTEL as _,
        Some("clSetKernelArgMemPointerINTEL") => arguments::clSetKernelArgMemPointerINTEL as _,

        Some("clCreateCommandBufferKHR") => command_buffer::clCreateCommandBufferKHR as _,
        Some("clFinalizeCommandBufferKHR") => command_buffer::clFinalizeCommandBufferKHR as _,
        Some("clEnqueueCommandBufferKHR") => command_buffer::clEnqueueCommandBufferKHR as _,
        Some("clGetCommandBufferInfoKHR") => command_buffer::clGetCommandBufferInfoKHR as _,
        Some("clRetainCommandBufferKHR") => objects::clRetainCommandBufferKHR as _,
        Some("clReleaseCommandBufferKHR") => objects::clReleaseCommandBufferKHR as _,
        Some("clCommandBarrierWithWaitListKHR") => record::clCommandBarrierWithWaitListKHR as _,
        Some("clCommandCopyBufferKHR") => record::clCommandCopyBufferKHR as _,
        Some("clCommandCopyBufferRectKHR") => record::clCommandCopyBufferRectKHR as _,
        Some("clCommandCopyBufferToImageKHR") => record::clCommandCopyBufferToImageKHR as _,
        Some("clCommandCopyImageKHR") => record::clCommandCopyImageKHR as _,
        Some("clCommandCopyImageToBufferKHR") => record::clCommandCopyImageToBufferKHR as _,
        Some("clCommandFillBufferKHR") => record::clCommandFillBufferKHR as _,
        Some("clCommandFillImageKHR") => record::clCommandFillImageKHR as _,
        Some("clCommandSVMMemcpyKHR") => record::clCommandSVMMemcpyKHR as _,
        Some("clCommandSVMMemFillKHR") => record::clCommandSVMMemFillKHR as _,
        Some("clCommandNDRangeKernelKHR") => record::clCommandNDRangeKernelKHR as _,

        Some("ursaClResultName") => results::ursaClResultName as _,
        Some("ursaClResultExplanation") => results::ursaClResultExplanation as _,
        Some("ursaGetLastError") => last_cause as _,
        _ => std::ptr::null_mut(),
    }
}

pub unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(
    platform: cl_platform_id,
    name: *const c_char,
) -> *mut c_void {
    match Platform::get(platform) {
        // SAFETY: the caller's promise.
        Ok(_) => unsafe { clGetExtensionFunctionAddress(name) },
        Err(_) => std::ptr::null_mut(),
    }
}
