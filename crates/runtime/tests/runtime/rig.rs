//! What the tests share.

use std::process::{Command as Process, Output};
use std::sync::{Arc, LazyLock};

use ursa_runtime::{
    Access, AllocationRequest, Argument, Buffer, Command, Context, Device, Event, HostData, Kernel,
    NdRange, Program, Queue, QueueOptions, Result, Settings, Span,
};

pub const IN_ORDER: QueueOptions = QueueOptions {
    out_of_order: false,
};
pub const OUT_OF_ORDER: QueueOptions = QueueOptions { out_of_order: true };

static PROGRAM: LazyLock<Arc<Program>> = LazyLock::new(|| {
    let program = Program::from_source(&Rig::new(1).context, include_bytes!("kernels.cl")).unwrap();
    program.build("").unwrap();
    program
});

pub fn kernel(name: &str, arguments: &[Argument]) -> Kernel {
    let kernel = Kernel::new(&PROGRAM, name).unwrap();
    for (index, &argument) in arguments.iter().enumerate() {
        kernel.set_argument(index, argument).unwrap();
    }
    kernel
}

pub fn affine(data: Words, factor: u32, addend: u32) -> Kernel {
    let (factor, addend) = (factor.to_ne_bytes(), addend.to_ne_bytes());
    kernel(
        "affine",
        &[
            data.argument(),
            Argument::Value(&factor),
            Argument::Value(&addend),
        ],
    )
}

pub fn items(count: usize) -> NdRange {
    NdRange::new(&[count as u64], None)
}

pub trait Start {
    /// Launches a kernel with its present arguments.
    fn start(&self, kernel: &Kernel, range: &NdRange, waits: &[Event]) -> Result<Event>;
}

impl Start for Queue {
    fn start(&self, kernel: &Kernel, range: &NdRange, waits: &[Event]) -> Result<Event> {
        // SAFETY: a test's kernels keep within memory that outlives them, or else are checked.
        unsafe { self.launch(kernel, [], range, waits) }
    }
}

pub fn launch_command(kernel: &Kernel, range: &NdRange, device: &Arc<Device>) -> Result<Command> {
    // SAFETY: as above.
    unsafe { Command::launch(kernel, range, device) }
}

pub struct Rig {
    pub device: Arc<Device>,
    pub context: Arc<Context>,
    /// In order.
    pub queue: Arc<Queue>,
}

impl Rig {
    pub fn new(threads: usize) -> Self {
        Self::on(Device::with_settings(Settings::default(), Some(threads)))
    }

    pub fn on(device: Arc<Device>) -> Self {
        let context = Context::new(std::slice::from_ref(&device)).unwrap();
        let queue = Queue::new(&context, &device, IN_ORDER).unwrap();
        Self {
            device,
            context,
            queue,
        }
    }

    pub fn another_queue(&self, options: QueueOptions) -> Arc<Queue> {
        Queue::new(&self.context, &self.device, options).unwrap()
    }

    pub fn allocate(&self, size: usize) -> *mut u8 {
        self.context
            .allocate(AllocationRequest {
                size,
                ..Default::default()
            })
            .unwrap()
    }

    pub fn words(&self, values: &[u32]) -> Words {
        let words = Words {
            address: self.allocate(size_of_val(values)) as usize,
            count: values.len(),
        };
        values
            .iter()
            .enumerate()
            .for_each(|(index, &value)| words.set(index, value));
        words
    }

    pub fn buffer(&self, bytes: &[u8]) -> Arc<Buffer> {
        let data = HostData::Copy(bytes.as_ptr());
        // SAFETY: the slice has this size.
        unsafe { Buffer::new(&self.context, Access::ReadWrite, bytes.len(), data) }.unwrap()
    }

    pub fn run(&self, command: Result<Command>) {
        self.queue
            .enqueue(command.unwrap(), &[])
            .unwrap()
            .wait()
            .unwrap();
    }

    pub fn read(&self, span: Span) -> Vec<u8> {
        let mut bytes = vec![0; span.bytes()];
        // SAFETY: the vector outlives the copy, which is waited for.
        let host =
            unsafe { Span::host_rect(bytes.as_mut_ptr(), Default::default(), span.extent()) };
        self.run(Command::copy(host.unwrap(), span));
        bytes
    }

    /// Enqueues a kernel that runs until word 0 is set, and returns once it has started.
    pub fn start_spinning(&self) -> (Words, Event) {
        let flags = self.words(&[0, 0]);
        let event = self
            .queue
            .start(&kernel("await_flag", &[flags.argument()]), &items(1), &[]);
        eventually(|| flags.get(1) == 1);
        (flags, event.unwrap())
    }
}

/// USM, which lives as long as its rig.
#[derive(Clone, Copy)]
pub struct Words {
    address: usize,
    count: usize,
}

impl Words {
    pub fn pointer(self) -> *mut u8 {
        self.address as *mut u8
    }

    pub fn argument(self) -> Argument<'static> {
        Argument::Pointer(self.pointer())
    }

    pub fn span(self) -> Span {
        // SAFETY: it is USM.
        unsafe { Span::host(self.pointer(), 4 * self.count) }.unwrap()
    }

    fn word(self, index: usize) -> *mut u32 {
        assert!(index < self.count);
        self.pointer().cast::<u32>().wrapping_add(index)
    }

    pub fn get(self, index: usize) -> u32 {
        // SAFETY: `word` checks the index.
        unsafe { self.word(index).read_volatile() }
    }

    pub fn set(self, index: usize, value: u32) {
        // SAFETY: `word` checks the index.
        unsafe { self.word(index).write_volatile(value) }
    }

    pub fn to_vec(self) -> Vec<u32> {
        (0..self.count).map(|index| self.get(index)).collect()
    }
}

/// Polls without helping the runtime. The limit only turns a hang into a failure.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..100_000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_micros(500));
    }
    panic!("the condition never came to hold");
}

/// Runs `body` in a fresh copy of this test's process, and returns that process's output. In the
/// copy, it does not return.
pub fn in_own_process(variables: &[(&str, &str)], body: impl FnOnce()) -> Output {
    const MARK: &str = "RUNTIME_TEST_IS_CHILD";
    if std::env::var_os(MARK).is_some() {
        body();
        std::process::exit(0);
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut process = Process::new(std::env::current_exe().unwrap());
    process
        .args(["--exact", "--nocapture", &test])
        .env(MARK, "1")
        .envs(variables.iter().copied());
    let output = process.output().unwrap();
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(String::from_utf8_lossy(&output.stdout).contains("running 1 test"));
    output
}

/// `count` times `RUNTIME_TEST_SCALE`, which makes a long sweep of a quick test.
pub fn scaled(count: usize) -> usize {
    count * std::env::var("RUNTIME_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}
