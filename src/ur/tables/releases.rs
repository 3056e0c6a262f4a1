//! Each oneAPI release that Ursa serves, as its differences from the one before.
//! `docs/api.md` says how to add the next.

use super::{Function, Slot, slot, unsupported};
use crate::ur::enqueue::urEnqueueTimestampRecordingExp;
use crate::ur::later::*;

pub struct Release {
    pub name: &'static str,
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
        changes: &[],
    },
    Release {
        name: "2026.0 to 2026.1.0",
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
        changes: &[
            Append("QueueExp", &[ABSENT]),
            Append("GraphExp", &[ABSENT; 4]),
        ],
    },
    Release {
        name: "2026.2",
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
