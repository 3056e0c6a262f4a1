//! Copying past the caches, for transfers too large to stay in them. It saves reading each line
//! of the destination before it is overwritten.

/// # Safety
/// As for `copy_nonoverlapping`. The thread calls [`finish`] before it publishes the bytes.
#[cfg(target_arch = "x86_64")]
pub unsafe fn copy(to: *mut u8, from: *const u8, length: usize) {
    use std::arch::x86_64::{__m128i, _mm_loadu_si128, _mm_stream_si128};
    const LINE: usize = 64;
    let head = to.align_offset(LINE).min(length);
    let end = length - (length - head) % LINE;
    // SAFETY: the three parts make up `length`, and the middle one is aligned in the destination.
    unsafe {
        to.copy_from_nonoverlapping(from, head);
        for at in (head..end).step_by(size_of::<__m128i>()) {
            _mm_stream_si128(to.add(at).cast(), _mm_loadu_si128(from.add(at).cast()));
        }
        to.add(end)
            .copy_from_nonoverlapping(from.add(end), length - end);
    }
}

/// Other CPUs notice long runs of stores by themselves.
///
/// # Safety
/// As for `copy_nonoverlapping`.
#[cfg(not(target_arch = "x86_64"))]
pub unsafe fn copy(to: *mut u8, from: *const u8, length: usize) {
    // SAFETY: the caller's promise is the same.
    unsafe { to.copy_from_nonoverlapping(from, length) }
}

/// Orders this thread's streamed stores before its later ones.
pub fn finish() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE.
    unsafe {
        std::arch::x86_64::_mm_sfence()
    };
}
