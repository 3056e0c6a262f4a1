//! The rules of `cl_mem_flags` and `cl_map_flags`.

use std::ffi::c_void;

use opencl_sys::*;
use ursa_runtime::{Access, Buffer, HostData};

use super::error::{Result, require};

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const STORAGE: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Flags that do not contradict one another.
#[derive(Clone, Copy)]
pub struct MemoryFlags(cl_mem_flags);

impl MemoryFlags {
    pub fn new(bits: cl_mem_flags) -> Result<Self> {
        let flags = Self(bits);
        let at_most_one = |group: cl_mem_flags| (bits & group).count_ones() <= 1;
        let known = KERNEL_ACCESS | HOST_ACCESS | STORAGE | CL_MEM_KERNEL_READ_AND_WRITE;
        require(
            !flags.has(!known),
            CL_INVALID_VALUE,
            "the flags have an unknown bit",
        )?;
        require(
            at_most_one(KERNEL_ACCESS) && at_most_one(HOST_ACCESS),
            CL_INVALID_VALUE,
            "the flags give the kernel, or the host, more than one kind of access",
        )?;
        require(
            !flags.has(CL_MEM_USE_HOST_PTR) || at_most_one(STORAGE),
            CL_INVALID_VALUE,
            "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR",
        )?;
        Ok(flags)
    }

    pub fn of_access(access: Access) -> Self {
        Self(match access {
            Access::ReadOnly => CL_MEM_READ_ONLY,
            Access::WriteOnly => CL_MEM_WRITE_ONLY,
            Access::ReadWrite => CL_MEM_READ_WRITE,
        })
    }

    pub fn of(buffer: &Buffer) -> Self {
        let Self(access) = Self::of_access(buffer.access());
        match buffer.is_host_memory() {
            true => Self(access | CL_MEM_USE_HOST_PTR),
            false => Self(access),
        }
    }

    /// The flags of a sub-buffer of this object, or an image over it, that asks for `bits`.
    pub fn for_child(self, bits: cl_mem_flags) -> Result<Self> {
        let child = Self::new(bits)?;
        require(
            !child.has(STORAGE),
            CL_INVALID_VALUE,
            "a host pointer flag can only be inherited",
        )?;
        let inherit = |group| if child.has(group) { 0 } else { self.0 & group };
        let child = Self(bits | inherit(KERNEL_ACCESS) | inherit(HOST_ACCESS) | inherit(STORAGE));
        let is_narrower = (self.access() == Access::ReadWrite || self.access() == child.access())
            && (self.host_reads() || !child.host_reads())
            && (self.host_writes() || !child.host_writes());
        require(
            is_narrower,
            CL_INVALID_VALUE,
            "the flags allow what the parent's forbid",
        )?;
        Ok(child)
    }

    pub fn bits(self) -> cl_mem_flags {
        self.0
    }

    pub fn has(self, any_of: cl_mem_flags) -> bool {
        self.0 & any_of != 0
    }

    /// What kernels may do.
    pub fn access(self) -> Access {
        match self.0 & KERNEL_ACCESS {
            CL_MEM_READ_ONLY => Access::ReadOnly,
            CL_MEM_WRITE_ONLY => Access::WriteOnly,
            _ => Access::ReadWrite,
        }
    }

    pub fn host_data(self, pointer: *mut c_void) -> Result<HostData> {
        require(
            self.has(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != pointer.is_null(),
            CL_INVALID_HOST_PTR,
            "host_ptr goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only with those",
        )?;
        Ok(match pointer.cast::<u8>() {
            pointer if pointer.is_null() => HostData::None,
            pointer if self.has(CL_MEM_USE_HOST_PTR) => HostData::Use(pointer),
            pointer => HostData::Copy(pointer),
        })
    }

    fn host_reads(self) -> bool {
        !self.has(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
    }

    fn host_writes(self) -> bool {
        !self.has(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
    }

    /// Checks that the host may read, write or both, as the map flags `intent` say.
    pub fn check_host_access(self, intent: cl_map_flags) -> Result {
        check_map_flags(intent)?;
        let (reads, writes) = (intent & CL_MAP_READ != 0, intent & !CL_MAP_READ != 0);
        let code = CL_INVALID_OPERATION;
        require(
            !reads || self.host_reads(),
            code,
            "the object's flags forbid the host to read it",
        )?;
        require(
            !writes || self.host_writes(),
            code,
            "the object's flags forbid the host to write it",
        )
    }
}

pub fn check_map_flags(flags: cl_map_flags) -> Result {
    require(
        flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION,
        CL_INVALID_VALUE,
        "map flags are CL_MAP_READ and CL_MAP_WRITE, or CL_MAP_WRITE_INVALIDATE_REGION alone",
    )
}

pub fn check_migration_flags(flags: cl_mem_migration_flags) -> Result {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    require(
        flags & !known == 0,
        CL_INVALID_VALUE,
        "the migration flags have an unknown bit",
    )
}
