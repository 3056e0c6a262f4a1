//! Where in the host program something was asked for.

use std::ffi::{CStr, c_void};
use std::fmt::{self, Display};
use std::sync::Arc;

use ursa_exec::readable_name;

use crate::os::fork::without_fork;

/// Enough to get through Ursa and a SYCL runtime, and some way into the program.
const MOST_CAPTURED: usize = 32;
const MOST_SHOWN: usize = 6;
const LONGEST_NAME: usize = 100;
/// The libraries between a program and Ursa.
const LAYERS: [&str; 3] = ["libsycl", "libur_", "libOpenCL"];

/// Return addresses, innermost first. Their names are looked up only for a report.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stack(Arc<[usize]>);

pub struct Frame {
    pub function: Option<String>,
    /// The file and the line, if the program has debug information.
    pub source: Option<(String, u32)>,
    /// The program or the library, and the offset in it.
    pub module: String,
    offset: usize,
}

impl Stack {
    pub fn here() -> Self {
        let mut addresses = [0; MOST_CAPTURED];
        // SAFETY: there is room for so many pointers.
        let count = unsafe { libc::backtrace(addresses.as_mut_ptr().cast(), MOST_CAPTURED as i32) };
        Self(addresses[..count as usize].into())
    }

    /// Of the code that a signal has interrupted at `instruction`. Call in its handler.
    pub fn at_fault(instruction: usize) -> Self {
        let all = Self::here().0;
        let callers = all
            .iter()
            .copied()
            .skip_while(|&it| it != instruction)
            .skip(1);
        // As if it were a call, which has a return address after it.
        Self([instruction + 1].into_iter().chain(callers).collect())
    }

    /// Text that is the same for the same calls in any process.
    pub fn place(&self) -> String {
        Vec::from_iter(self.frames().iter().map(ToString::to_string)).join(", ")
    }

    /// From the program's own call, outwards.
    pub fn frames(&self) -> Vec<Frame> {
        let ours = module_of(Self::here as *const () as usize).1;
        let outside = self.0.iter().filter(|&&it| module_of(it).1 != ours);
        let all = outside.flat_map(|&address| frames_at(address));
        let mut frames = Vec::new();
        for frame in all.skip_while(Frame::is_plumbing).take(MOST_SHOWN) {
            let is_last = frame.function.as_deref() == Some("main");
            frames.push(frame);
            if is_last {
                break;
            }
        }
        frames
    }
}

/// The name of the file that is mapped at `address`, and its start.
fn module_of(address: usize) -> (String, usize) {
    // SAFETY: zeros are a valid answer, and a name that the loader gives is a C string.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(address as *const c_void, &mut info) == 0 || info.dli_fname.is_null() {
            return ("?".into(), 0);
        }
        let path = CStr::from_ptr(info.dli_fname).to_string_lossy();
        let name = path.rsplit('/').next().unwrap_or_default();
        (name.into(), info.dli_fbase.addr())
    }
}

/// There are several where calls were inlined.
fn frames_at(address: usize) -> Vec<Frame> {
    let ((module, start), mut frames) = (module_of(address), Vec::new());
    let frame = |function, source| Frame {
        function,
        source,
        module: module.clone(),
        offset: address - start,
    };
    let add = |symbol: &backtrace::Symbol| {
        let name = symbol.name().and_then(|name| name.as_str());
        let file = symbol.filename().map(|it| it.display().to_string());
        let function = name.map(|name| readable_name(name).to_string());
        frames.push(frame(
            function,
            file.zip(symbol.lineno().filter(|&it| it > 0)),
        ));
    };
    // The library has a lock of its own.
    without_fork(|| backtrace::resolve(address as *mut c_void, add));
    if frames.is_empty() {
        frames.push(frame(None, None));
    }
    frames
}

impl Frame {
    /// Whether it is of a library's own code on the way to Ursa.
    fn is_plumbing(&self) -> bool {
        let is_header =
            |file: &str| file.contains("/include/sycl/") || file.contains("/include/c++/");
        // A template's name may start with the type of its result.
        let is_sycl = |name: &str| {
            let words = name.split(['(', '<']).next().unwrap_or_default();
            words
                .rsplit(' ')
                .next()
                .is_some_and(|it| it.starts_with("sycl::"))
        };
        LAYERS.iter().any(|layer| self.module.starts_with(layer))
            || match &self.source {
                Some((file, _)) => is_header(file),
                None => self.function.as_deref().is_some_and(is_sycl),
            }
    }
}

impl Display for Frame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(name) = &self.function {
            let cut = if name.chars().count() > LONGEST_NAME {
                "..."
            } else {
                ""
            };
            write!(out, "{name:.LONGEST_NAME$}{cut} ")?;
        }
        match &self.source {
            Some((file, line)) => write!(out, "at {file}:{line}"),
            None => write!(out, "in {}+{:#x}", self.module, self.offset),
        }
    }
}
