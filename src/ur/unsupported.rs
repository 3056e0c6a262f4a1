//! Calls that Ursa neither supports nor advertises.
//!
//! None reads its arguments, and in C the caller removes them. So only the header needs their
//! signatures, and takes them from `unsupported.h`.

use super::error::{Error, entry};
use super::types::ur_result_t;

macro_rules! unsupported {
    ($($feature:literal [$($function:ident)*])*) => {$($(
        #[unsafe(no_mangle)]
        pub extern "C" fn $function() -> ur_result_t {
            entry(|| Err(Error::Unsupported($feature)))
        }
    )*)*};
}

unsupported! {
    "a bindless image" [
        urBindlessImagesUnsampledImageHandleDestroyExp urBindlessImagesSampledImageHandleDestroyExp
        urBindlessImagesImageAllocateExp urBindlessImagesImageFreeExp
        urBindlessImagesUnsampledImageCreateExp urBindlessImagesSampledImageCreateExp
        urBindlessImagesImageCopyExp urBindlessImagesImageGetInfoExp
        urBindlessImagesGetImageMemoryHandleTypeSupportExp
        urBindlessImagesGetImageUnsampledHandleSupportExp
        urBindlessImagesGetImageSampledHandleSupportExp urBindlessImagesMipmapGetLevelExp
        urBindlessImagesMipmapFreeExp
    ]
    "sharing objects with other APIs" [
        urBindlessImagesImportExternalMemoryExp urBindlessImagesMapExternalArrayExp
        urBindlessImagesMapExternalLinearMemoryExp urBindlessImagesReleaseExternalMemoryExp
        urBindlessImagesFreeMappedLinearMemoryExp urBindlessImagesSupportsImportingHandleTypeExp
        urBindlessImagesImportExternalSemaphoreExp urBindlessImagesReleaseExternalSemaphoreExp
        urBindlessImagesWaitExternalSemaphoreExp urBindlessImagesSignalExternalSemaphoreExp
    ]
    "a host pipe" [urEnqueueReadHostPipe urEnqueueWriteHostPipe]
    "a pitched allocation" [urUSMPitchedAllocExp]
    "a native command" [urCommandBufferAppendNativeCommandExp urEnqueueNativeCommandExp]
    "a native command buffer" [urCommandBufferGetNativeHandleExp]
    "exporting memory" [
        urMemoryExportAllocExportableMemoryExp urMemoryExportFreeExportableMemoryExp
        urMemoryExportExportMemoryHandleExp
    ]
}
