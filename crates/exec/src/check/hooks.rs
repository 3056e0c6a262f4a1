//! The host's functions that checked code calls.

use std::cell::Cell;

use ursa_ir::intrinsics::LINE_PREFIX;
use ursa_lanes::{INSIDE, REDIRECT};

use super::bounds::Pointer;
use super::session::Session;
use crate::host::guarded;

pub fn symbol(name: &str) -> Option<usize> {
    Some(match name {
        INSIDE => unsure as *const (),
        REDIRECT => access as *const (),
        "ursa.hook.block" => block as *const (),
        "ursa.hook.meet" => meet as *const (),
        "ursa.hook.arguments" => arguments as *const (),
        // Functions that are called through pointers keep their marks.
        _ if name.starts_with(LINE_PREFIX) => nothing as *const (),
        _ => return None,
    } as usize)
}

thread_local! {
    static CURRENT: Cell<*mut Session<'static>> = const { Cell::new(std::ptr::null_mut()) };
}

/// Sends this thread's hooks to `session` while `run` runs.
pub fn while_watching(session: &mut Session, run: impl FnOnce()) {
    let outer = CURRENT.replace(std::ptr::from_mut(session).cast());
    guarded((), run);
    CURRENT.set(outer);
    crate::host::resume_panic();
}

#[inline(always)]
fn with_session<T>(after_panic: T, work: impl FnOnce(&mut Session) -> T) -> T {
    // SAFETY: the pointer is set only while its session is lent out, further up this thread, and
    // no hook runs inside another.
    let session = unsafe { CURRENT.get().as_mut() };
    guarded(after_panic, || {
        work(session.expect("checked code runs only in a session"))
    })
}

/// Gives the address to use. `value` is null, or has the bytes that will be written.
extern "C" fn access(
    address: usize,
    base: usize,
    site: usize,
    value: *const u8,
    item: u64,
) -> usize {
    let is_allowed = with_session(false, |session| {
        let bytes = session.sites[site].bytes;
        let pointer = Pointer {
            address,
            bytes,
            base,
        };
        // SAFETY: instrumenting passes a value as long as the access, or one byte for a fill.
        unsafe { session.allows(pointer, site, item, value) }
    });
    match is_allowed {
        true => address,
        false => with_session(address, |session| session.decoy(session.sites[site].bytes)),
    }
}

/// The same for a copy or a fill of any size. Gives the length to use.
extern "C" fn block(
    address: usize,
    base: usize,
    site: usize,
    value: *const u8,
    item: u64,
    bytes: usize,
) -> usize {
    let pointer = Pointer {
        address,
        bytes,
        base,
    };
    // SAFETY: as in `access`; a copy's source has been allowed at this length.
    let allows = |session: &mut Session| unsafe { session.allows(pointer, site, item, value) };
    if bytes > 0 && with_session(false, allows) {
        bytes
    } else {
        0
    }
}

extern "C" fn meet(whole_group: u64, item: u64) {
    with_session((), |session| session.meet(whole_group != 0, item));
}

extern "C" fn arguments() -> *const u8 {
    with_session(std::ptr::null(), |session| session.arguments)
}

/// The reference executor has every access judged in full, and so is the oracle of the quick test.
extern "C" fn unsure() -> bool {
    false
}

extern "C" fn nothing() {}
