//! The types of `ur_api.h`, with the names, values and layouts of oneAPI 2025.3. They share one
//! namespace, as in C.
//!
//! C may pass any integer for an enum, so enums arrive as `MaybeUninit`, which cbindgen prints as
//! the enum itself, and go through [`CEnum::decode`].

#![allow(
    dead_code,
    unused_imports,
    non_camel_case_types,
    reason = "the header has the whole API, including the parts that Ursa never reads"
)]

use std::fmt::Debug;
use std::mem::MaybeUninit;

#[derive(Debug, thiserror::Error)]
#[error("{value:#x} is not a value of {kind}")]
pub(super) struct UnknownEnumerator {
    pub kind: &'static str,
    pub value: u32,
}

/// An enum of the C API.
pub(super) trait CEnum: Copy + Debug {
    const NAME: &'static str;

    fn from_bits(bits: u32) -> Option<Self>;
    fn bits(self) -> u32;

    /// The integer that the caller passed.
    fn raw(value: MaybeUninit<Self>) -> u32 {
        // SAFETY: a C enum is four bytes, and the caller initialised them to some integer.
        unsafe { value.as_ptr().cast::<u32>().read() }
    }

    /// The enumerator that the caller passed, if it is one.
    fn decode(value: MaybeUninit<Self>) -> Result<Self, UnknownEnumerator> {
        let (kind, value) = (Self::NAME, Self::raw(value));
        Self::from_bits(value).ok_or(UnknownEnumerator { kind, value })
    }

    /// Whether this flag is set in `flags`.
    fn is_in(self, flags: u32) -> bool {
        flags & self.bits() != 0
    }
}

/// Implements [`CEnum`], and exports the enumerators.
macro_rules! c_enums {
    ($($name:ident),* $(,)?) => {$(
        pub use $name::*;

        impl super::CEnum for $name {
            const NAME: &'static str = stringify!($name);

            fn from_bits(bits: u32) -> Option<Self> {
                Self::from_repr(bits as usize)
            }

            fn bits(self) -> u32 {
                self as u32
            }
        }
    )*};
}

mod base;
mod command_buffer;
mod device;
mod device_info;
mod external;
mod function;
mod handles;
mod memory;
mod program;
mod queue;
mod result;
mod usm;

pub use base::*;
pub use command_buffer::*;
pub use device::*;
pub use device_info::*;
pub use external::*;
pub use function::*;
pub use handles::*;
pub use memory::*;
pub use program::*;
pub use queue::*;
pub use result::*;
pub use usm::*;
