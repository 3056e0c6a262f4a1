// The adapter's tables in oneAPI 2025.3, in the order of `ur_dditable_t`. `mod.rs` fills tables
// from this list, and the header generator writes `ur_ddi.h` from it; each defines its own
// `layout!`. `reserved` is a slot that the release leaves empty.

layout! {
    Adapter [
        urAdapterGet urAdapterRelease urAdapterRetain urAdapterGetLastError urAdapterGetInfo
        urAdapterSetLoggerCallback urAdapterSetLoggerCallbackLevel
    ]
    Platform [
        urPlatformGet urPlatformGetInfo urPlatformGetNativeHandle urPlatformCreateWithNativeHandle
        urPlatformGetApiVersion urPlatformGetBackendOption
    ]
    Context [
        urContextCreate urContextRetain urContextRelease urContextGetInfo urContextGetNativeHandle
        urContextCreateWithNativeHandle urContextSetExtendedDeleter
    ]
    Event [
        urEventGetInfo urEventGetProfilingInfo urEventWait urEventRetain urEventRelease
        urEventGetNativeHandle urEventCreateWithNativeHandle urEventSetCallback
    ]
    Program [
        urProgramCreateWithIL urProgramCreateWithBinary urProgramBuild urProgramCompile
        urProgramLink urProgramRetain urProgramRelease urProgramGetFunctionPointer
        urProgramGetGlobalVariablePointer urProgramGetInfo urProgramGetBuildInfo
        urProgramSetSpecializationConstants urProgramGetNativeHandle urProgramCreateWithNativeHandle
    ]
    ProgramExp [
        urProgramBuildExp urProgramCompileExp urProgramLinkExp
    ]
    Kernel [
        urKernelCreate urKernelGetInfo urKernelGetGroupInfo urKernelGetSubGroupInfo urKernelRetain
        urKernelRelease urKernelGetNativeHandle urKernelCreateWithNativeHandle
        urKernelGetSuggestedLocalWorkSize urKernelSetArgValue urKernelSetArgLocal
        urKernelSetArgPointer urKernelSetExecInfo urKernelSetArgSampler urKernelSetArgMemObj
        urKernelSetSpecializationConstants urKernelSuggestMaxCooperativeGroupCount
    ]
    Queue [
        urQueueGetInfo urQueueCreate urQueueRetain urQueueRelease urQueueGetNativeHandle
        urQueueCreateWithNativeHandle urQueueFinish urQueueFlush
    ]
    Sampler [
        urSamplerCreate urSamplerRetain urSamplerRelease urSamplerGetInfo urSamplerGetNativeHandle
        urSamplerCreateWithNativeHandle
    ]
    Mem [
        urMemImageCreate urMemBufferCreate urMemRetain urMemRelease urMemBufferPartition
        urMemGetNativeHandle urMemBufferCreateWithNativeHandle urMemImageCreateWithNativeHandle
        urMemGetInfo urMemImageGetInfo
    ]
    PhysicalMem [
        urPhysicalMemCreate urPhysicalMemRetain urPhysicalMemRelease urPhysicalMemGetInfo
    ]
    Enqueue [
        urEnqueueKernelLaunch urEnqueueEventsWait urEnqueueEventsWaitWithBarrier
        urEnqueueMemBufferRead urEnqueueMemBufferWrite urEnqueueMemBufferReadRect
        urEnqueueMemBufferWriteRect urEnqueueMemBufferCopy urEnqueueMemBufferCopyRect
        urEnqueueMemBufferFill urEnqueueMemImageRead urEnqueueMemImageWrite urEnqueueMemImageCopy
        urEnqueueMemBufferMap urEnqueueMemUnmap urEnqueueUSMFill urEnqueueUSMMemcpy
        urEnqueueUSMPrefetch urEnqueueUSMAdvise urEnqueueUSMFill2D urEnqueueUSMMemcpy2D
        urEnqueueDeviceGlobalVariableWrite urEnqueueDeviceGlobalVariableRead urEnqueueReadHostPipe
        urEnqueueWriteHostPipe urEnqueueEventsWaitWithBarrierExt
    ]
    EnqueueExp [
        urEnqueueUSMDeviceAllocExp urEnqueueUSMSharedAllocExp urEnqueueUSMHostAllocExp
        urEnqueueUSMFreeExp urEnqueueCommandBufferExp urEnqueueTimestampRecordingExp reserved
        urEnqueueNativeCommandExp
    ]
    USM [
        urUSMHostAlloc urUSMDeviceAlloc urUSMSharedAlloc urUSMFree urUSMGetMemAllocInfo
        urUSMPoolCreate urUSMPoolRetain urUSMPoolRelease urUSMPoolGetInfo
    ]
    USMExp [
        urUSMPoolCreateExp urUSMPoolDestroyExp urUSMPoolGetDefaultDevicePoolExp urUSMPoolGetInfoExp
        urUSMPoolSetInfoExp urUSMPoolSetDevicePoolExp urUSMPoolGetDevicePoolExp urUSMPoolTrimToExp
        urUSMPitchedAllocExp urUSMContextMemcpyExp urUSMImportExp urUSMReleaseExp
    ]
    BindlessImagesExp [
        urBindlessImagesUnsampledImageHandleDestroyExp urBindlessImagesSampledImageHandleDestroyExp
        urBindlessImagesImageAllocateExp urBindlessImagesImageFreeExp
        urBindlessImagesUnsampledImageCreateExp urBindlessImagesSampledImageCreateExp
        urBindlessImagesImageCopyExp urBindlessImagesImageGetInfoExp
        urBindlessImagesGetImageMemoryHandleTypeSupportExp
        urBindlessImagesGetImageUnsampledHandleSupportExp
        urBindlessImagesGetImageSampledHandleSupportExp urBindlessImagesMipmapGetLevelExp
        urBindlessImagesMipmapFreeExp urBindlessImagesImportExternalMemoryExp
        urBindlessImagesMapExternalArrayExp urBindlessImagesMapExternalLinearMemoryExp
        urBindlessImagesReleaseExternalMemoryExp urBindlessImagesFreeMappedLinearMemoryExp
        urBindlessImagesSupportsImportingHandleTypeExp urBindlessImagesImportExternalSemaphoreExp
        urBindlessImagesReleaseExternalSemaphoreExp urBindlessImagesWaitExternalSemaphoreExp
        urBindlessImagesSignalExternalSemaphoreExp
    ]
    CommandBufferExp [
        urCommandBufferCreateExp urCommandBufferRetainExp urCommandBufferReleaseExp
        urCommandBufferFinalizeExp urCommandBufferAppendKernelLaunchExp
        urCommandBufferAppendUSMMemcpyExp urCommandBufferAppendUSMFillExp
        urCommandBufferAppendMemBufferCopyExp urCommandBufferAppendMemBufferWriteExp
        urCommandBufferAppendMemBufferReadExp urCommandBufferAppendMemBufferCopyRectExp
        urCommandBufferAppendMemBufferWriteRectExp urCommandBufferAppendMemBufferReadRectExp
        urCommandBufferAppendMemBufferFillExp urCommandBufferAppendUSMPrefetchExp
        urCommandBufferAppendUSMAdviseExp urCommandBufferAppendNativeCommandExp
        urCommandBufferUpdateKernelLaunchExp urCommandBufferUpdateSignalEventExp
        urCommandBufferUpdateWaitEventsExp urCommandBufferGetInfoExp
        urCommandBufferGetNativeHandleExp
    ]
    MemoryExportExp [
        urMemoryExportAllocExportableMemoryExp urMemoryExportFreeExportableMemoryExp
        urMemoryExportExportMemoryHandleExp
    ]
    UsmP2PExp [
        urUsmP2PEnablePeerAccessExp urUsmP2PDisablePeerAccessExp urUsmP2PPeerAccessGetInfoExp
    ]
    VirtualMem [
        urVirtualMemGranularityGetInfo urVirtualMemReserve urVirtualMemFree urVirtualMemMap
        urVirtualMemUnmap urVirtualMemSetAccess urVirtualMemGetInfo
    ]
    Device [
        urDeviceGet urDeviceGetInfo urDeviceRetain urDeviceRelease urDevicePartition
        urDeviceSelectBinary urDeviceGetNativeHandle urDeviceCreateWithNativeHandle
        urDeviceGetGlobalTimestamps
    ]
}
