//! The functions that checked code calls.

use std::cell::Cell;

use ursa_spirv::intrinsics::LINE_PREFIX;

use super::session::{Pointer, Session};

/// Takes an address, a length, a base, the base's size and an [`Access`]. Gives the address to use.
pub const ACCESS: &str = "ursa.check.access";
/// Takes the same, and gives the length to use.
pub const BLOCK: &str = "ursa.check.block";
/// Gives back its argument, which is the start of a local variable or argument.
pub const LOCAL_OBJECT: &str = "ursa.check.local_object";
pub const ARRIVE: &str = "ursa.check.arrive";
pub const DEPART: &str = "ursa.check.depart";

/// In place of the size of a base that is not a variable.
pub const UNKNOWN_BYTES: u64 = u64::MAX;

/// What is known of an access when it is compiled.
#[derive(Clone, Copy, Default)]
pub struct Access {
    pub site: u32,
    pub align: u32,
    pub reads: bool,
    pub writes: bool,
    pub is_atomic: bool,
    /// It is atomic, and the kernel uses what it read.
    pub observes: bool,
    /// The base is the start of its object, so not the end of the one before.
    pub base_is_start: bool,
}

impl Access {
    pub fn encode(self) -> u64 {
        let flags = [
            self.reads,
            self.writes,
            self.is_atomic,
            self.observes,
            self.base_is_start,
        ];
        let flags = flags
            .into_iter()
            .rfold(0, |bits, flag| bits << 1 | u64::from(flag));
        u64::from(self.site) << 32 | u64::from(self.align.max(1).ilog2()) << 8 | flags
    }

    fn decode(bits: u64) -> Self {
        let [reads, writes, is_atomic, observes, base_is_start] =
            [1, 2, 4, 8, 16].map(|flag| bits & flag != 0);
        Self {
            site: (bits >> 32) as u32,
            align: 1 << (bits >> 8 & 31),
            reads,
            writes,
            is_atomic,
            observes,
            base_is_start,
        }
    }
}

/// The linker drops a declaration that nothing uses, hence the table.
pub fn declarations() -> String {
    format!(
        "declare ptr @{ACCESS}(ptr, i64, ptr, i64, i64) nounwind
declare i64 @{BLOCK}(ptr, i64, ptr, i64, i64) nounwind
declare ptr @{LOCAL_OBJECT}(ptr) nounwind
declare void @{ARRIVE}(i64, i64) nounwind
declare void @{DEPART}(i64) nounwind
@ursa.check.hooks = constant [5 x ptr] [ptr @{ACCESS}, ptr @{BLOCK}, ptr @{LOCAL_OBJECT}, ptr @{ARRIVE}, ptr @{DEPART}]
"
    )
}

pub fn symbol(name: &str) -> Option<usize> {
    Some(match name {
        ACCESS => access as *const (),
        BLOCK => block as *const (),
        LOCAL_OBJECT => identity as *const (),
        ARRIVE => arrive as *const (),
        DEPART => depart as *const (),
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
    run();
    CURRENT.set(outer);
}

/// `None` if the launch was not run through the checker.
fn with_session<T>(work: impl FnOnce(&mut Session) -> T) -> Option<T> {
    // SAFETY: the pointer is set only while its session is lent out, further up this thread, and
    // no hook runs inside another.
    unsafe { CURRENT.get().as_mut() }.map(work)
}

extern "C" fn access(
    address: usize,
    bytes: usize,
    base: usize,
    base_bytes: u64,
    access: u64,
) -> usize {
    let pointer = Pointer {
        address,
        bytes,
        base,
        base_bytes,
    };
    let checked = |session: &mut Session| match session.allows(pointer, Access::decode(access)) {
        true => address,
        false => session.decoy(bytes),
    };
    with_session(checked).unwrap_or(address)
}

extern "C" fn block(
    address: usize,
    bytes: usize,
    base: usize,
    base_bytes: u64,
    access: u64,
) -> usize {
    let pointer = Pointer {
        address,
        bytes,
        base,
        base_bytes,
    };
    match bytes == 0
        || with_session(|session| session.allows(pointer, Access::decode(access))) == Some(false)
    {
        true => 0,
        false => bytes,
    }
}

extern "C" fn arrive(is_group: u64, site: u64) {
    with_session(|session| session.arrive(is_group != 0, site as u32));
}

extern "C" fn depart(is_group: u64) {
    with_session(|session| session.depart(is_group != 0));
}

extern "C" fn identity(address: usize) -> usize {
    address
}

extern "C" fn nothing() {}
