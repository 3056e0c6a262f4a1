//! Runs a command as a child, while this process stands in for it: it passes signals on, stops
//! when the command stops, and ends as the command ended.
//!
//! Both stay in one process group, so the command keeps the terminal.

use std::io;
use std::mem::zeroed;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitCode, ExitStatus};
use std::ptr::null_mut;

use libc::{SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, c_int, pid_t};

/// Leaves every signal blocked, so that none cuts short what the caller has left to say.
pub fn run(mut command: Command) -> io::Result<ExitStatus> {
    let parent = std::process::id() as pid_t;
    // SAFETY: this process has one thread, and the closure makes only system calls. A set of
    // signals is plain data.
    unsafe {
        let (mut all, mut mask) = (zeroed(), zeroed());
        libc::sigfillset(&mut all);
        libc::sigprocmask(libc::SIG_SETMASK, &all, &mut mask);
        // While it is ignored, a child's status is thrown away.
        let on_child = libc::signal(SIGCHLD, libc::SIG_DFL);
        command.pre_exec(move || {
            // The one signal that cannot be passed on.
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            if libc::getppid() != parent {
                libc::raise(libc::SIGKILL);
            }
            libc::signal(SIGCHLD, on_child);
            libc::sigprocmask(libc::SIG_SETMASK, &mask, null_mut());
            Ok(())
        });
        let child = command.spawn()?.id() as pid_t;
        // The other end of a pipe must see it close when the command closes it.
        libc::close(libc::STDIN_FILENO);
        libc::close(libc::STDOUT_FILENO);
        Ok(follow(child, &all))
    }
}

fn follow(child: pid_t, blocked: &libc::sigset_t) -> ExitStatus {
    let mut asked_to_stop = None;
    loop {
        // SAFETY: plain system calls, on data that may be all zeros.
        unsafe {
            let mut info = zeroed();
            let signal = libc::sigwaitinfo(blocked, &mut info);
            match signal {
                SIGTSTP | SIGTTIN | SIGTTOU => asked_to_stop = Some(signal),
                SIGCONT => asked_to_stop = None,
                _ => {}
            }
            if signal > 0 && signal != SIGCHLD && !has_reached(child, &info) {
                libc::kill(child, signal);
            }
            let mut raw = 0;
            if libc::waitpid(child, &mut raw, libc::WNOHANG | libc::WUNTRACED) == child {
                let status = ExitStatus::from_raw(raw);
                match (status.stopped_signal(), asked_to_stop.take()) {
                    (None, _) => return status,
                    // Whoever stopped the command alone will wake it alone.
                    (Some(libc::SIGSTOP), None) => {}
                    (Some(signal), asked) => suffer(asked.unwrap_or(signal)),
                }
            }
        }
    }
}

/// Whether the child has had this signal already, as one of the group.
fn has_reached(child: pid_t, info: &libc::siginfo_t) -> bool {
    // SAFETY: plain system calls; and a signal that a process sent has its id.
    unsafe {
        match (info.si_code, info.si_signo) {
            // A terminal that hangs up tells only the leader of its session.
            (libc::SI_KERNEL, libc::SIGHUP | SIGCONT) => libc::getsid(0) != libc::getpid(),
            (libc::SI_KERNEL, signal) => signal != libc::SIGALRM,
            (code, _) => code == libc::SI_USER && info.si_pid() == child,
        }
    }
}

/// Takes the signal's default action.
fn suffer(signal: c_int) {
    // SAFETY: plain system calls, on data that may be all zeros.
    unsafe {
        let mut set = zeroed();
        libc::sigaddset(&mut set, signal);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
        libc::sigprocmask(libc::SIG_UNBLOCK, &set, null_mut());
        libc::sigprocmask(libc::SIG_BLOCK, &set, null_mut());
    }
}

/// Dies of the signal that killed the command, or else gives its status.
pub fn end_as(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // SAFETY: a plain system call. A core of this process would replace the command's.
    unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0) };
    suffer(signal);
    // A container's first process cannot kill itself.
    ExitCode::from(128 + signal as u8)
}
