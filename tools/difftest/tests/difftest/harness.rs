//! Builds a kernel called `test` for each executor, and runs it on arrays that end at a guard page.

use std::io::Write;
use std::marker::PhantomData;
use std::process::Command;
use std::sync::Arc;
use ursa_difftest::run::{self, Config, Fenced, Watcher};
use ursa_exec::{Kernel, NdRange, Program, Result, Settings};

const USUAL_CONFIGS: [&str; 5] = [
    "reference",
    "1-generic",
    "8-generic",
    "16-specialised",
    "auto-generic",
];

/// A program's binary, which any configuration can build.
pub struct Source(Vec<u8>);

pub struct Runner {
    pub config: Config,
    pub kernel: Kernel,
}

impl Source {
    pub fn opencl_c(text: &str) -> Self {
        Self::try_opencl_c(text).unwrap()
    }

    pub fn relaxed(text: &str) -> Self {
        let program = Program::from_opencl_c(text.as_bytes(), Arc::default()).unwrap();
        Self::built(program, "-cl-std=CL3.0 -cl-fast-relaxed-math").unwrap()
    }

    pub fn try_opencl_c(text: &str) -> Result<Self> {
        Self::built(
            Program::from_opencl_c(text.as_bytes(), Arc::default())?,
            "-cl-std=CL3.0",
        )
    }

    /// `body` follows the declarations of `%void`, `%bool`, `%char`, `%int`, `%long`, `%float`,
    /// `%ids` (three `%long`), and the inputs `%local_id` and `%global_id`.
    pub fn assembly(body: &str) -> Self {
        let mut text = tempfile::NamedTempFile::new().unwrap();
        write!(text, "{}{body}", include_str!("preamble.spvasm")).unwrap();
        let mut command = Command::new("spirv-as");
        let output = command
            .args(["--target-env", "spv1.2", "-o", "-"])
            .arg(text.path())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Self::built(
            Program::from_spirv(&output.stdout, Arc::default()).unwrap(),
            "",
        )
        .unwrap()
    }

    fn built(mut program: Program, options: &str) -> Result<Self> {
        program.build(options)?;
        Ok(Self(program.binary()))
    }

    pub fn program(&self, settings: Settings) -> Program {
        let mut program = Program::from_binary(&self.0, settings.into()).unwrap();
        program.build("").unwrap();
        program
    }

    pub fn on<const N: usize>(&self, configs: [&str; N]) -> [Runner; N] {
        configs.map(|name| {
            let config: Config = name.parse().unwrap();
            let program = self.program(config.settings().unwrap());
            Runner {
                config,
                kernel: program.executable().unwrap().kernel("test").unwrap(),
            }
        })
    }

    pub fn everywhere(&self) -> [Runner; USUAL_CONFIGS.len()] {
        self.on(USUAL_CONFIGS)
    }
}

impl Runner {
    pub fn try_run(
        &self,
        global: &[u64],
        local: &[u64],
        args: &[u64],
    ) -> Result<ursa_exec::Launch> {
        // Shown only if the test fails.
        println!("on {}, global {global:?}, local {local:?}", self.config);
        let range = NdRange::new(global, (!local.is_empty()).then_some(local));
        // SAFETY: each test gives its kernel the arrays that it indexes, and they end at a guard page.
        unsafe { run::launch(&self.kernel, &range, args, &mut Watcher::default()) }
    }

    /// An empty `local` leaves the size to the compiler.
    pub fn run(&self, global: &[u64], local: &[u64], args: &[u64]) {
        self.try_run(global, local, args).unwrap();
    }

    /// Runs with a new array of zeros, one for each work-item, before `args`; and gives that array.
    pub fn output<T: Number>(&self, global: &[u64], local: &[u64], args: &[u64]) -> Vec<T> {
        let output = Array::zeroed(global.iter().product::<u64>() as usize);
        self.run(global, local, &[&[output.address()], args].concat());
        output.to_vec()
    }
}

/// A type for which any bits are a value.
pub trait Number: Copy {}
impl Number for u8 {}
impl Number for i32 {}
impl Number for i64 {}
impl Number for f32 {}
impl Number for f64 {}

pub struct Array<T> {
    memory: Fenced,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Number> Array<T> {
    pub fn zeroed(len: usize) -> Self {
        Self {
            memory: Fenced::zeroed(len * size_of::<T>()),
            len,
            element: PhantomData,
        }
    }

    pub fn new(values: impl IntoIterator<Item = T>) -> Self {
        let values: Vec<T> = values.into_iter().collect();
        let array = Self::zeroed(values.len());
        // SAFETY: the memory has room for the values, and is aligned since it ends with a page.
        unsafe {
            array
                .memory
                .start()
                .cast::<T>()
                .copy_from(values.as_ptr(), values.len())
        };
        array
    }

    pub fn address(&self) -> u64 {
        self.memory.start() as u64
    }

    pub fn to_vec(&self) -> Vec<T> {
        // SAFETY: the memory holds `len` aligned values, and no kernel is running.
        unsafe { std::slice::from_raw_parts(self.memory.start().cast(), self.len) }.to_vec()
    }
}

pub fn tabulate<T>(len: i32, value: impl FnMut(i32) -> T) -> Vec<T> {
    (0..len).map(value).collect()
}
