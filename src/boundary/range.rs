//! The caller's index space.

use ursa_runtime::{CompilerError, NdRange};

/// Each array of sizes that the caller gave, with 1 for the dimensions that it does not use.
///
/// # Safety
/// Each non-null array has `dims` entries.
#[inline]
pub unsafe fn read_sizes<const N: usize>(
    dims: u32,
    arrays: [*const usize; N],
) -> Result<[Option<[u64; 3]>; N], CompilerError> {
    if !(1..=3).contains(&dims) {
        return Err(CompilerError::InvalidDimensions(dims));
    }
    Ok(arrays.map(|sizes| {
        // SAFETY: the caller's promise.
        let sizes = unsafe { super::array(sizes, dims as usize) }?;
        Some(std::array::from_fn(|d| {
            sizes.get(d).map_or(1, |&size| size as u64)
        }))
    }))
}

/// A range with no global size is empty. The runtime checks it against the kernel.
///
/// # Safety
/// As for [`read_sizes`].
#[inline]
pub unsafe fn read_range(
    dims: u32,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
) -> Result<NdRange, CompilerError> {
    // SAFETY: the caller's promise.
    let [offset, global, local] = unsafe { read_sizes(dims, [offset, global, local]) }?;
    Ok(NdRange {
        dims,
        global: global.unwrap_or_default(),
        offset: offset.unwrap_or_default(),
        local,
    })
}
