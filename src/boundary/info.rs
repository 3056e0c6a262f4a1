//! The answer to a `Get*Info` query.

use std::ffi::c_void;
use std::marker::PhantomData;

use super::{Object, Ref};

/// The caller's buffer cannot hold the answer.
#[derive(Debug, thiserror::Error)]
#[error("the answer takes {needed} bytes, but the buffer has {capacity}")]
pub struct ShortBuffer {
    pub needed: usize,
    pub capacity: usize,
}

/// Where a query's answer and its size go. Either may be absent. `E` is the API's error.
pub struct Info<E> {
    capacity: usize,
    buffer: *mut u8,
    size_out: *mut usize,
    error: PhantomData<E>,
}

impl<E: From<ShortBuffer>> Info<E> {
    /// # Safety
    /// While the result lives, `buffer` is null or has `capacity` writable bytes, and `size_out` is
    /// null or writable.
    pub unsafe fn new(capacity: usize, buffer: *mut c_void, size_out: *mut usize) -> Self {
        Self {
            capacity,
            buffer: buffer.cast(),
            size_out,
            error: PhantomData,
        }
    }

    /// Answers with one value, whose type must be the one that the API specifies.
    pub fn value<T: Copy>(&self, value: T) -> Result<(), E> {
        self.slice(&[value])
    }

    pub fn slice<T: Copy>(&self, values: &[T]) -> Result<(), E> {
        let size = size_of_val(values);
        if let Some(buffer) = self.reserve(size)? {
            // SAFETY: `reserve` gives a buffer of at least `size` bytes.
            unsafe { buffer.copy_from(values.as_ptr().cast(), size) };
        }
        Ok(())
    }

    pub fn handles<T: Object>(&self, objects: &[Ref<T>]) -> Result<(), E> {
        self.slice(&objects.iter().map(Ref::handle).collect::<Vec<_>>())
    }

    /// Answers with `text` and a terminating NUL.
    pub fn string(&self, text: &str) -> Result<(), E> {
        if let Some(buffer) = self.reserve(text.len() + 1)? {
            // SAFETY: `reserve` gives a buffer with room for the text and one more byte.
            unsafe {
                buffer.copy_from(text.as_ptr(), text.len());
                buffer.add(text.len()).write(0);
            }
        }
        Ok(())
    }

    /// Answers a query for program binaries, whose buffer holds one pointer per device, each to
    /// storage for that device's binary. Null pointers are passed over.
    ///
    /// # Safety
    /// The buffer's pointer for each of `binaries` is null or has room for it.
    pub unsafe fn binaries(&self, binaries: &[Vec<u8>]) -> Result<(), E> {
        let Some(buffer) = self.reserve(binaries.len() * size_of::<*mut u8>())? else {
            return Ok(());
        };
        for (device, binary) in binaries.iter().enumerate() {
            // SAFETY: `reserve` checked the array's length, and the caller vouches for its entries.
            unsafe {
                let target = buffer.cast::<*mut u8>().add(device).read_unaligned();
                if !target.is_null() && !binary.is_empty() {
                    target.copy_from(binary.as_ptr(), binary.len());
                }
            }
        }
        Ok(())
    }

    /// Reports `needed` as the answer's size, and gives the buffer if the caller passed one.
    fn reserve(&self, needed: usize) -> Result<Option<*mut u8>, ShortBuffer> {
        let buffer = (!self.buffer.is_null()).then_some(self.buffer);
        let capacity = self.capacity;
        if buffer.is_some() && capacity < needed {
            return Err(ShortBuffer { needed, capacity });
        }
        if !self.size_out.is_null() {
            // SAFETY: `new` requires a non-null `size_out` to be writable.
            unsafe { self.size_out.write_unaligned(needed) };
        }
        Ok(buffer)
    }
}
