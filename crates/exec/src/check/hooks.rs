//! The host's functions that checked code calls.

use std::cell::Cell;

use ursa_compiler::check::Role;
use ursa_ir::intrinsics::WATCH;
use ursa_lanes::{INSIDE, REDIRECT};

use super::bounds::Pointer;
use super::chunk::{Chunk, Spread};
use super::session::{Session, Unset};
use crate::host::guarded;

pub fn symbol(name: &str) -> Option<usize> {
    Some(match name {
        INSIDE => unsure as *const (),
        REDIRECT => access as *const (),
        WATCH => watch as *const (),
        "ursa.hook.block" => block as *const (),
        "ursa.hook.arguments" => arguments as *const (),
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

/// Gives the address to use.
extern "C" fn access(address: usize, base: usize, site: usize, item: u64) -> usize {
    let is_allowed = with_session(false, |session| {
        let bytes = session.sites[site].bytes;
        session.allows(
            Pointer {
                address,
                bytes,
                base,
            },
            site,
            item,
        )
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
    value: usize,
    item: u64,
    bytes: usize,
) -> usize {
    let allows = |session: &mut Session| {
        let is_allowed = session.allows(
            Pointer {
                address,
                bytes,
                base,
            },
            site,
            item,
        );
        if is_allowed && session.sites[site].role == Role::Block {
            let [address, base, value] = [address, base, value].map(Spread::uniform);
            let chunk = Chunk {
                lanes: 1,
                item,
                address,
                base,
                value,
            };
            // SAFETY: instrumenting passes one byte for a fill, and a copy's source has been allowed
            // at this length.
            unsafe { session.visit_apart(site, chunk, bytes) };
        }
        is_allowed
    };
    if bytes > 0 && with_session(false, allows) {
        bytes
    } else {
        0
    }
}

extern "C" fn watch(
    is_wanted: bool,
    lanes: u64,
    site: usize,
    item: u64,
    address: usize,
    address_stride: i64,
    base: usize,
    base_stride: i64,
    value: usize,
    value_stride: i64,
) -> Unset {
    if !is_wanted {
        return Unset::default();
    }
    // SAFETY: checked code passes what the site needs, and its arrays last until this returns.
    with_session(Unset::default(), |session| unsafe {
        let chunk = Chunk {
            lanes,
            item,
            address: Spread::new(address, address_stride),
            base: Spread::new(base, base_stride),
            value: Spread::new(value, value_stride),
        };
        session.watch(site, &chunk)
    })
}

extern "C" fn arguments() -> *const u8 {
    with_session(std::ptr::null(), |session| session.arguments)
}

/// The reference executor has every access judged in full, and so is the oracle of the quick test.
extern "C" fn unsure() -> bool {
    false
}
