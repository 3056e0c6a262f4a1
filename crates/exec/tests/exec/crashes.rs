//! A kernel that faults is named, and the signal then goes where it would have gone.

use std::ffi::{c_int, c_void};
use std::os::unix::process::ExitStatusExt;
use std::process::Output;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering};

use ursa_exec::Settings;
use ursa_os::fault::{self, Turn, Verdict};

use crate::harness::*;

const SOURCE: &str = "
kernel void store(ulong address) {
  ((global int *)address)[get_global_id(0)] = 1;
}
typedef struct { int words[4096]; } Large;
kernel void copy(ulong address) {
  ((global Large *)address)[0] = ((global Large *)address)[1];
}";

fn launch(settings: Settings, name: &str, address: usize) {
    let settings = Settings {
        names_crashes: true,
        ..settings
    };
    let program = build_source(SOURCE, "", settings);
    run(&program, name, &[1], None, &[Arg::value(address)]);
}

/// Runs `test` in a process that has no handler and leaves no core. Only the parent gets a result.
fn outcome(test: impl FnOnce()) -> Option<(Output, Vec<String>)> {
    let Some(mut command) = rerun() else {
        // SAFETY: plain system calls.
        unsafe {
            libc::prctl(libc::PR_SET_DUMPABLE, 0);
            libc::signal(libc::SIGSEGV, libc::SIG_DFL);
        }
        test();
        return None;
    };
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&output.stderr);
    let ours = text.lines().filter(|line| line.starts_with("ursa: "));
    let lines = ours.map(String::from).collect();
    Some((output, lines))
}

fn dies_saying(expected: &[&str], test: impl FnOnce()) {
    if let Some((output, lines)) = outcome(test) {
        assert_eq!(output.status.signal(), Some(libc::SIGSEGV), "{output:?}");
        assert_eq!(lines.len(), expected.len(), "{lines:?}");
        for (line, start) in lines.iter().zip(expected) {
            assert!(line.starts_with(start), "{line}");
        }
    }
}

fn closed_page() -> *mut c_void {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: a new mapping.
    unsafe { libc::mmap(null_mut(), 1, libc::PROT_NONE, flags, -1, 0) }
}

fn open_page(address: usize) {
    let page = address & !(ursa_os::page_size() - 1);
    // SAFETY: the tests pass only addresses in a `closed_page`.
    unsafe { libc::mprotect(page as _, 1, libc::PROT_READ | libc::PROT_WRITE) };
}

#[test]
fn a_kernel_that_faults_is_named_before_the_process_dies() {
    let line = "ursa: kernel store faulted on address 0x40; `ursa run --check` can say why";
    dies_saying(&[line], || launch(fast(), "store", 0x40));
}

#[test]
fn a_fault_in_a_copy_by_the_c_library_is_its_kernels() {
    dies_saying(&["ursa: kernel copy faulted"], || {
        launch(reference(), "copy", 0x40)
    });
}

#[test]
fn a_fault_of_the_host_gets_no_line() {
    dies_saying(&[], || {
        launch(fast(), "store", Buffer::from(&[0i32]).address());
        // SAFETY: it is meant to fault.
        unsafe { closed_page().cast::<u8>().write_volatile(1) };
    });
}

#[test]
fn a_sent_signal_still_ends_the_process() {
    dies_saying(&[], || {
        fault::watch(Turn::First, |_| Verdict::Mended);
        // SAFETY: a plain system call.
        unsafe { libc::raise(libc::SIGSEGV) };
    });
}

#[test]
fn the_programs_own_handler_gets_every_fault_and_may_mend_it() {
    static MENDED: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn mend(_: c_int, info: &libc::siginfo_t, _: *mut c_void) {
        // SAFETY: a fault's record has this field.
        open_page(unsafe { info.si_addr() }.addr());
        MENDED.fetch_add(1, Ordering::Relaxed);
    }
    let test = || {
        let pages = [(); 3].map(|()| closed_page().cast::<i32>());
        // SAFETY: the handler has the type that the flag says, and opens each page that is used.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            (action.sa_sigaction, action.sa_flags) = (mend as *const () as _, libc::SA_SIGINFO);
            libc::sigaction(libc::SIGSEGV, &action, null_mut());
            launch(fast(), "store", pages[0].addr());
            launch(reference(), "store", pages[1].addr());
            pages[2].write_volatile(1);
            assert_eq!(pages.map(|page| page.read_volatile()), [1; 3]);
        }
        assert_eq!(MENDED.load(Ordering::Relaxed), 3);
    };
    if let Some((output, lines)) = outcome(test) {
        assert!(output.status.success(), "{output:?}");
        assert_eq!(lines.len(), 1, "{lines:?}");
    }
}

#[test]
fn a_watcher_that_is_asked_first_may_mend_a_fault_unseen() {
    let test = || {
        launch(fast(), "store", Buffer::from(&[0i32]).address());
        fault::watch(Turn::First, |fault| {
            open_page(fault.address.unwrap());
            Verdict::Mended
        });
        launch(fast(), "store", closed_page().addr());
    };
    if let Some((output, lines)) = outcome(test) {
        assert!(output.status.success() && lines.is_empty(), "{output:?}");
    }
}
