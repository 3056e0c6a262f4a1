//! Builds programs and runs their kernels on the calling thread.
//!
//! ```text
//! for settings in executors() {
//!     let program = build_source("kernel void k(global int *out, int n) { ... }", "", settings);
//!     let out = Buffer::<i32>::zeroed(64);
//!     run(&program, "k", &[64], Some(&[16]), &[out.arg(), Arg::value(7)]);
//!     assert_eq!(out.to_vec(), expected);
//! }
//! ```

use std::alloc::{self, Layout};
use std::io::Write;
use std::ops::Range;
use std::process::{Command, Stdio};
use std::sync::Arc;

use ursa_exec::limits::ALIGNMENT;
use ursa_exec::{ArgumentKind, Executor, Kernel, Launch, NdRange, Program, Result, Settings};

/// The fast path, for the CPU that `URSA_CPU` names, with no disk cache.
pub fn fast() -> Settings {
    Settings {
        target: Settings::from_env().unwrap().target,
        verifies: true,
        ..Settings::default()
    }
}

/// The reference executor, with no disk cache.
pub fn reference() -> Settings {
    Settings {
        executor: Executor::Reference,
        ..fast()
    }
}

/// The reference executor and the fast path, with no disk cache.
pub fn executors() -> [Settings; 2] {
    [reference(), fast()]
}

/// Assembles SPIR-V text with `spirv-as`.
pub fn assemble(text: &str) -> Vec<u8> {
    let mut child = Command::new("spirv-as")
        .args(["--target-env", "spv1.6", "-o", "-", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("spirv-as, from spirv-tools, is installed");
    child
        .stdin
        .take()
        .unwrap()
        .write_all(text.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// Builds a SPIR-V module, or panics with the log.
pub fn build_spirv(module: &[u8], settings: Settings) -> Program {
    built(Program::from_spirv(module, Arc::new(settings)).unwrap(), "")
}

/// Builds OpenCL C, or panics with the log.
pub fn build_source(source: &str, options: &str, settings: Settings) -> Program {
    built(
        Program::from_opencl_c(source.as_bytes(), Arc::new(settings)).unwrap(),
        options,
    )
}

pub fn built(mut program: Program, options: &str) -> Program {
    assert!(program.build(options).is_ok(), "{}", program.log());
    program
}

/// Memory for kernels, aligned as a device's is. `T` has no padding, and any bits are a `T`.
pub struct Buffer<T> {
    start: *mut T,
    length: usize,
}

impl<T: Copy> Buffer<T> {
    pub fn zeroed(length: usize) -> Self {
        // SAFETY: the layout is not empty.
        let start = unsafe { alloc::alloc_zeroed(layout::<T>(length)) };
        assert!(!start.is_null());
        Self {
            start: start.cast(),
            length,
        }
    }

    pub fn from(values: &[T]) -> Self {
        let buffer = Self::zeroed(values.len());
        // SAFETY: the buffer is new, and as long as the slice.
        unsafe { buffer.start.copy_from(values.as_ptr(), values.len()) };
        buffer
    }

    pub fn to_vec(&self) -> Vec<T> {
        // SAFETY: no kernel is running, and any bits are a `T`.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }.to_vec()
    }

    pub fn address(&self) -> usize {
        self.start as usize
    }

    pub fn arg(&self) -> Arg {
        Arg::value(self.address())
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // SAFETY: allocated with this layout.
        unsafe { alloc::dealloc(self.start.cast(), layout::<T>(self.length)) };
    }
}

fn layout<T>(length: usize) -> Layout {
    Layout::from_size_align((length * size_of::<T>()).max(1), ALIGNMENT).unwrap()
}

#[derive(Clone)]
pub enum Arg {
    Bytes(Vec<u8>),
    /// So many bytes of local memory.
    Local(u64),
}

impl Arg {
    /// A scalar, an address, or an array that stands for a vector or a struct.
    pub fn value<T: Copy>(value: T) -> Self {
        // SAFETY: tests pass types without padding.
        let bytes =
            unsafe { std::slice::from_raw_parts((&raw const value).cast(), size_of::<T>()) };
        Self::Bytes(bytes.to_vec())
    }
}

pub fn kernel(program: &Program, name: &str) -> Kernel {
    program.executable().unwrap().kernel(name).unwrap()
}

/// Runs a kernel to its end, and gives the launch that ran.
pub fn run(
    program: &Program,
    name: &str,
    global: &[u64],
    local: Option<&[u64]>,
    args: &[Arg],
) -> Launch {
    let result = try_run(&kernel(program, name), &NdRange::new(global, local), args);
    result.unwrap_or_else(|error| panic!("{error}"))
}

/// Runs the units in two parts, the later first if it may be, on scratch memory that is not zero.
pub fn try_run(kernel: &Kernel, range: &NdRange, args: &[Arg]) -> Result<Launch> {
    let (block, local_bytes) = pack(kernel, args);
    let launch = kernel.prepare(range, &block, local_bytes, 2)?;
    // SAFETY: the kernel is alive.
    let grain = unsafe { launch.grain(&block) };
    let middle = match launch.is_ordered {
        true => 0,
        false => launch.units / grain / 3 * grain,
    };
    run_units(kernel, &launch, &block, middle..launch.units)?;
    run_units(kernel, &launch, &block, 0..middle).map(|()| launch)
}

/// Runs one batch of a launch that `_kernel` prepared.
pub fn run_units(_kernel: &Kernel, launch: &Launch, block: &[u8], units: Range<u64>) -> Result<()> {
    let aligned = Buffer::from(block);
    // SAFETY: the kernel is alive, the block and scratch are as the batch asks, and the test
    // vouches for its own arguments.
    unsafe {
        let block = std::slice::from_raw_parts(aligned.start, block.len());
        let batch = launch.batch(block, units)?;
        let scratch_layout = layout::<u8>(batch.scratch_bytes);
        let scratch = alloc::alloc(scratch_layout);
        scratch.write_bytes(0xa5, batch.scratch_bytes.min(1 << 16));
        let outcome = batch.run(scratch);
        alloc::dealloc(scratch, scratch_layout);
        outcome
    }
}

/// The argument block, and the local memory that the launch needs.
pub fn pack(kernel: &Kernel, args: &[Arg]) -> (Vec<u8>, u64) {
    let info = kernel.info();
    assert_eq!(args.len(), info.args.len(), "arguments of {}", info.name);
    let mut block = vec![0; info.args_bytes];
    let mut local_bytes = info.local_bytes;
    for (place, arg) in info.args.iter().zip(args) {
        assert_eq!(
            place.kind == ArgumentKind::Local,
            matches!(arg, Arg::Local(_))
        );
        let place = &mut block[place.offset..][..place.size];
        match arg {
            Arg::Bytes(bytes) => place.copy_from_slice(bytes),
            Arg::Local(size) => {
                let offset = local_bytes.next_multiple_of(ALIGNMENT as u64);
                place.copy_from_slice(&offset.to_le_bytes());
                local_bytes = offset + size;
            }
        }
    }
    (block, local_bytes)
}

/// For a test that must have a process of its own. In the parent, gives the command that runs the
/// calling test again; in that child, gives `None`.
pub fn rerun() -> Option<Command> {
    const MARK: &str = "EXEC_TEST_CHILD";
    if std::env::var_os(MARK).is_some() {
        return None;
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    let test = std::thread::current();
    command
        .args([
            "--exact",
            test.name().unwrap(),
            "--nocapture",
            "--test-threads=2",
        ])
        .env(MARK, "1");
    Some(command)
}

/// Runs `test` in a process of its own, and gives the parent what it printed.
pub fn in_child(test: impl FnOnce()) -> Option<String> {
    let Some(mut command) = rerun() else {
        test();
        return None;
    };
    let output = command.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success() && printed.contains(" 1 passed"),
        "{}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Some(printed)
}

/// Runs `test` in a process that has 2 GiB of address space, and is ended if it runs away.
pub fn confined(test: impl FnOnce()) {
    in_child(|| {
        for (resource, most) in [(libc::RLIMIT_AS, 2 << 30), (libc::RLIMIT_CPU, 60)] {
            let limit = libc::rlimit {
                rlim_cur: most,
                rlim_max: most,
            };
            // SAFETY: the limit outlives the call.
            assert_eq!(unsafe { libc::setrlimit(resource, &limit) }, 0);
        }
        test();
    });
}

/// How many times more work the long tests do: `EXEC_TEST_SCALE`, or 1.
pub fn scale() -> u64 {
    std::env::var("EXEC_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

/// The reference executor, and the fast path at its own width and at some others.
pub fn executors_and_widths() -> impl Iterator<Item = Settings> {
    let forced = [1, 8].map(|width| Settings {
        width: Some(width),
        ..fast()
    });
    executors().into_iter().chain(forced)
}
