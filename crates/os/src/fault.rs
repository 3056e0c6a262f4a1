//! The one handler for faults, which is installed only when the user has asked for a report of them.
//!
//! It asks each [`Watcher`], and then lets the signal take the course that it would have taken
//! without Ursa: to the handler that was there before, or to the default action. A watcher runs
//! inside the handler, so it must neither allocate nor wait for a lock without a limit, until it knows
//! the fault to be one that damaged nothing.

use std::ffi::{c_int, c_void};
use std::fmt::{self, Write};
use std::mem::zeroed;
use std::ptr::null_mut;
use std::sync::OnceLock;

use libc::{SA_ONSTACK, SA_SIGINFO, SIG_DFL, SIG_IGN, sigaction, siginfo_t, ucontext_t};

use crate::fork::Shared;

const SIGNALS: [c_int; 3] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL];
const MOST_WATCHERS: usize = 4;

/// What the CPU refused to do. A signal that a process sent is no fault.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub signal: c_int,
    /// The memory that was used. x86-64 does not tell an address that no page could have.
    pub address: Option<usize>,
    /// The address of the instruction.
    pub instruction: usize,
    stack: usize,
    link: Option<usize>,
}

pub enum Verdict {
    /// The next watcher is asked.
    Unknown,
    /// No other watcher is asked, and the signal takes its course.
    Reported,
    /// The cause is gone, so the instruction runs again. Nobody else hears of the signal.
    Mended,
}

pub type Watcher = fn(&Fault) -> Verdict;

#[derive(Clone, Copy)]
pub enum Turn {
    First,
    Last,
}

/// By turn. Reading these takes no lock.
static WATCHERS: [[OnceLock<Watcher>; MOST_WATCHERS]; 2] =
    [const { [const { OnceLock::new() }; MOST_WATCHERS] }; 2];
static EARLIER: [OnceLock<sigaction>; SIGNALS.len()] = [const { OnceLock::new() }; SIGNALS.len()];
static CHANGING: Shared<()> = Shared::new(());

/// Has `watcher` asked about every later fault. Adding it again changes nothing.
pub fn watch(turn: Turn, watcher: Watcher) {
    let _alone = CHANGING.lock();
    let mut places = WATCHERS[turn as usize].iter();
    let has_place = places.any(|it| std::ptr::fn_addr_eq(*it.get_or_init(|| watcher), watcher));
    assert!(has_place, "there are too many watchers of faults");
    for (signal, earlier) in SIGNALS.into_iter().zip(&EARLIER) {
        if earlier.get().is_none() {
            install(signal, earlier);
        }
    }
}

fn install(signal: c_int, earlier: &OnceLock<sigaction>) {
    // SAFETY: an action is plain data, and the handler stays, since the library is never unloaded.
    unsafe {
        let mut action: sigaction = zeroed();
        sigaction(signal, std::ptr::null(), &mut action);
        earlier.get_or_init(|| action);
        // An earlier handler keeps its mask, its stack and its other flags.
        if matches!(action.sa_sigaction, SIG_DFL | SIG_IGN) {
            action.sa_flags = SA_ONSTACK | libc::SA_RESTART;
        }
        action.sa_flags |= SA_SIGINFO;
        action.sa_sigaction = handle as *const () as usize;
        sigaction(signal, &action, null_mut());
    }
}

unsafe extern "C" fn handle(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    // SAFETY: Linux passes both records. A handler that was installed later may pass on neither.
    let fault = unsafe { info.as_ref().zip(context.cast::<ucontext_t>().as_ref()) };
    let fault = fault.and_then(|(info, context)| Fault::new(signal, info, context));
    if fault.as_ref().is_some_and(is_mended) {
        return;
    }
    let mut earlier = SIGNALS.iter().zip(&EARLIER);
    let Some(earlier) = earlier.find_map(|(&it, action)| action.get().filter(|_| it == signal))
    else {
        return;
    };
    type Plain = unsafe extern "C" fn(c_int);
    type Informed = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
    // SAFETY: the flag says which type the handler has, and the rest are plain system calls.
    unsafe {
        match earlier.sa_sigaction {
            SIG_IGN if fault.is_none() => {}
            SIG_DFL | SIG_IGN => {
                libc::signal(signal, SIG_DFL);
                // A fault comes again by itself, so that a core shows its instruction.
                if fault.is_none() {
                    libc::raise(signal);
                }
            }
            handler if earlier.sa_flags & SA_SIGINFO != 0 => {
                std::mem::transmute::<usize, Informed>(handler)(signal, info, context)
            }
            handler => std::mem::transmute::<usize, Plain>(handler)(signal),
        }
    }
}

fn is_mended(fault: &Fault) -> bool {
    // SAFETY: each thread has its own `errno`.
    let (errno, saved) = unsafe { (libc::__errno_location(), *libc::__errno_location()) };
    let watchers = WATCHERS.iter().flatten().filter_map(OnceLock::get);
    let verdict = (watchers.map(|ask| ask(fault))).find(|it| !matches!(it, Verdict::Unknown));
    // SAFETY: as above.
    unsafe { *errno = saved };
    matches!(verdict, Some(Verdict::Mended))
}

impl Fault {
    fn new(signal: c_int, info: &siginfo_t, context: &ucontext_t) -> Option<Self> {
        let registers = &context.uc_mcontext;
        #[cfg(target_arch = "x86_64")]
        let ([instruction, stack], link) = (
            [libc::REG_RIP, libc::REG_RSP].map(|n| registers.gregs[n as usize]),
            None,
        );
        #[cfg(target_arch = "aarch64")]
        let ([instruction, stack], link) = (
            [registers.pc, registers.sp],
            Some(registers.regs[30] as usize),
        );
        let has_address = signal != libc::SIGILL && info.si_code != libc::SI_KERNEL;
        (info.si_code > 0).then(|| Self {
            signal,
            // SAFETY: a fault's record has this field.
            address: has_address.then(|| unsafe { info.si_addr() }.addr()),
            instruction: instruction as usize,
            stack: stack as usize,
            link,
        })
    }

    /// The return address, if the fault is a call of nothing, or is in the C library's copy or fill.
    pub fn caller(&self) -> Option<usize> {
        /// Those functions use no stack, and their code lies this close to their entries.
        const NEARBY_CODE: usize = 8 << 10;
        const NEARBY_STACK: usize = 64 << 10;
        let copies = [libc::memcpy as *const (), libc::memmove as *const ()];
        let mut leaves = copies.into_iter().chain([libc::memset as *const ()]);
        let is_leaf = self.address == Some(self.instruction)
            || leaves.any(|leaf| leaf.addr().abs_diff(self.instruction) < NEARBY_CODE);
        let has_overflowed =
            (self.address).is_some_and(|it| it.abs_diff(self.stack) < NEARBY_STACK);
        // SAFETY: a call has just written there, and the stack has not overflowed.
        let pushed = || unsafe { (self.stack as *const usize).read_unaligned() };
        (is_leaf && !has_overflowed).then(|| self.link.unwrap_or_else(pushed))
    }
}

/// Prints a line under Ursa's name, without allocating.
pub fn print(line: fmt::Arguments) {
    let mut output = Output {
        bytes: [0; 512],
        length: 0,
    };
    let _ = writeln!(output, "ursa: {line}");
    output.flush();
}

/// Small, as a handler's own stack may be.
struct Output {
    bytes: [u8; 512],
    length: usize,
}

impl Output {
    fn flush(&mut self) {
        let length = std::mem::take(&mut self.length);
        // SAFETY: so many bytes are set. Nothing can be done about a failure.
        unsafe { libc::write(libc::STDERR_FILENO, self.bytes.as_ptr().cast(), length) };
    }
}

impl Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            if self.length == self.bytes.len() {
                self.flush();
            }
            self.bytes[self.length] = byte;
            self.length += 1;
        }
        Ok(())
    }
}
