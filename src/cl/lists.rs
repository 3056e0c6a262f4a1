//! The two shapes of list that OpenCL takes: counted arrays, and properties that end in a zero.

use opencl_sys::*;

use super::error::{Error, Result, require, store};
use crate::boundary::{array, write_array};

/// An array that may be left out, as a null pointer with a count of zero.
///
/// # Safety
/// A non-null `items` points to `count` values, which stay unchanged for `'a`.
#[inline]
pub unsafe fn optional<'a, T>(name: &str, items: *const T, count: cl_uint) -> Result<&'a [T]> {
    // SAFETY: the caller's promise.
    match unsafe { array(items, count as usize) } {
        None => Err(Error::invalid_value(format!(
            "{name} is null, but its length is {count}"
        ))),
        Some([]) if !items.is_null() => Err(Error::invalid_value(format!(
            "{name} is not null, but its length is 0"
        ))),
        Some(items) => Ok(items),
    }
}

/// An array of at least one item.
///
/// # Safety
/// As for [`optional`].
pub unsafe fn required<'a, T>(name: &str, items: *const T, count: cl_uint) -> Result<&'a [T]> {
    // SAFETY: the caller's promise.
    match unsafe { optional(name, items, count) }? {
        [] => Err(Error::null(name)),
        items => Ok(items),
    }
}

/// Answers a call that lists handles. They are drawn only if the caller wants them.
///
/// # Safety
/// `target` is null or has room for `capacity` items, and `count` is null or writable.
pub unsafe fn give_all<T>(
    items: impl ExactSizeIterator<Item = T>,
    capacity: cl_uint,
    target: *mut T,
    count: *mut cl_uint,
) -> Result {
    let length = items.len();
    if !target.is_null() && (capacity as usize) < length {
        let cause = format!("there are {length} to return, but the array holds {capacity}");
        return Err(Error::invalid_value(cause));
    }
    // SAFETY: the caller's promise.
    unsafe {
        write_array(target, length, items);
        store(count, length as cl_uint);
    }
    Ok(())
}

/// Names and values in turn, with the closing zero. Empty if the caller gave no list.
#[derive(Clone, Default)]
pub struct Properties(Vec<cl_properties>);

impl Properties {
    /// Copies the caller's list, which may hold each of the `known` names once. A fault has `code`.
    ///
    /// # Safety
    /// `list` is null, or points to pairs that are followed by a zero.
    pub unsafe fn read(
        list: *const cl_properties,
        known: &[cl_uint],
        code: cl_int,
    ) -> Result<Self> {
        let mut properties = Self::default();
        if list.is_null() {
            return Ok(properties);
        }
        loop {
            // SAFETY: no zero has been seen yet, so the list goes on.
            let name = unsafe { list.add(properties.0.len()).read() };
            if name == 0 {
                properties.0.push(0);
                return Ok(properties);
            }
            let Some(&known) = known.iter().find(|&&known| name == u64::from(known)) else {
                return Err(Error::new(
                    code,
                    format!("{name:#x} is not a property of this object"),
                ));
            };
            require(
                properties.get(known).is_none(),
                code,
                "a property is given twice",
            )?;
            // SAFETY: a value follows each name.
            properties
                .0
                .extend([name, unsafe { list.add(properties.0.len() + 1).read() }]);
        }
    }

    pub fn get(&self, name: cl_uint) -> Option<cl_properties> {
        self.0
            .chunks_exact(2)
            .find(|pair| pair[0] == u64::from(name))
            .map(|pair| pair[1])
    }

    pub fn as_given(&self) -> &[cl_properties] {
        &self.0
    }
}
