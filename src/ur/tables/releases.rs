//! Each oneAPI release that Ursa serves, as its differences from the one before.
//! `docs/api.md` says how to add the next.

use super::{Function, Slot, slot, unsupported};
use crate::ur::enqueue::urEnqueueTimestampRecordingExp;
use crate::ur::later::*;
use crate::ur::library::Library;

pub struct Release {
    pub name: &'static str,
    /// Whether a loader is of an upstream revision that has this release's offsets, but other slots.
    pub is_lookalike: fn(&Library) -> bool,
    pub changes: &'static [Change],
}

/// Slots go by the name of the function that first filled them.
pub enum Change {
    NewTable {
        name: &'static str,
        after: &'static str,
    },
    Append(&'static str, &'static [Slot]),
    InsertBefore(&'static str, Slot),
    Replace(&'static str, Slot),
    Remove(&'static str),
}

use Change::{Append, InsertBefore, NewTable, Remove, Replace};

/// For a call that Ursa does not advertise.
const ABSENT: Slot = slot!(unsupported);

pub const RELEASES: [Release; 4] = [
    Release {
        name: "2025.3",
        // From 2025-07-28 to 2025-08-04 this call came first in EnqueueExp, and no slot was empty.
        is_lookalike: |loader| loader.symbol(c"urEnqueueKernelLaunchWithArgsExp").is_some(),
        changes: &[],
    },
    Release {
        name: "2026.0 to 2026.1.0",
        // From 2026-02-10 to 2026-02-25 only these two slots differed, by changing places. Upstream
        // generates its functions in their order, which shows in the addresses.
        is_lookalike: |loader| {
            let first = loader.symbol(c"urEnqueueCommandBufferExp");
            let both = first.zip(loader.symbol(c"urEnqueueTimestampRecordingExp"));
            both.is_some_and(|(first, second)| first > second)
        },
        changes: &[
            InsertBefore("urProgramBuildExp", ABSENT), // DynamicLink
            Replace("urProgramBuildExp", slot!(urProgramBuildWithFlags)),
            Replace("urProgramCompileExp", slot!(urProgramCompileWithFlags)),
            Replace("urProgramLinkExp", slot!(urProgramLinkWithFlags)),
            NewTable {
                name: "QueueExp",
                after: "Queue",
            },
            Append("QueueExp", &[ABSENT; 3]),
            Append("QueueExp", &[slot!(urQueueIsGraphCaptureEnabledExp)]),
            Replace(
                "urEnqueueKernelLaunch",
                slot!(urEnqueueKernelLaunchWithChain),
            ),
            Replace("urEnqueueUSMPrefetch", slot!(urEnqueueUSMPrefetchEitherWay)),
            InsertBefore(
                "urEnqueueUSMDeviceAllocExp",
                slot!(urEnqueueKernelLaunchWithArgsExp),
            ),
            Append("EnqueueExp", &[ABSENT]), // Graph
            Replace(
                "urCommandBufferAppendUSMPrefetchExp",
                slot!(urCommandBufferAppendUSMPrefetchEitherWay),
            ),
            NewTable {
                name: "GraphExp",
                after: "CommandBufferExp",
            },
            Append("GraphExp", &[ABSENT; 6]),
            NewTable {
                name: "IPCExp",
                after: "GraphExp",
            },
            Append("IPCExp", &[ABSENT; 4]),
            Replace("urDeviceGet", slot!(urDeviceGet2026_0)),
            Replace("urDeviceGetInfo", slot!(urDeviceGetInfo2026_0)),
            NewTable {
                name: "DeviceExp",
                after: "Device",
            },
            Append("DeviceExp", &[ABSENT]),
        ],
    },
    Release {
        name: "2026.1.1 and later 2026.1",
        is_lookalike: |_| false,
        changes: &[
            Append("QueueExp", &[ABSENT]),
            Append("GraphExp", &[ABSENT; 4]),
        ],
    },
    Release {
        name: "2026.2",
        is_lookalike: |_| false,
        changes: &[
            NewTable {
                name: "EventExp",
                after: "Event",
            },
            Append("EventExp", &[ABSENT]),
            Remove("urKernelSetArgValue"),
            Remove("urKernelSetArgLocal"),
            Remove("urKernelSetArgPointer"),
            Remove("urKernelSetArgSampler"),
            Remove("urKernelSetArgMemObj"),
            InsertBefore(
                "urKernelSetExecInfo",
                slot!(urKernelGetSuggestedLocalWorkSizeWithArgs),
            ),
            Remove("urEnqueueKernelLaunch"),
            Remove("urEnqueueTimestampRecordingExp"),
            InsertBefore(
                "urEnqueueCommandBufferExp",
                slot!(urEnqueueTimestampRecordingExp),
            ),
            InsertBefore("urUSMImportExp", ABSENT), // HostAllocUnregister
            InsertBefore("urUSMImportExp", ABSENT), // HostAllocRegister
            InsertBefore(
                "urCommandBufferAppendUSMMemcpyExp",
                slot!(urCommandBufferAppendKernelLaunchWithArgsExp),
            ),
            Append("IPCExp", &[ABSENT; 7]),
            Replace("urDeviceGetInfo", slot!(urDeviceGetInfo2026_2)),
        ],
    },
];
