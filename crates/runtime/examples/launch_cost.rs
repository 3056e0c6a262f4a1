//! Measures what the runtime adds to a launch, below any C API.
//!
//! `cargo run --release -p ursa-runtime --example launch_cost`

use std::sync::Arc;
use std::time::{Duration, Instant};

use ursa_runtime::{
    AllocationRequest, Argument, Command, Context, Device, Kernel, NdRange, Program, Queue,
    QueueOptions, Result, Settings, Span,
};

const SOURCE: &[u8] = b"
kernel void nothing(global uint *data, uint value) {}

kernel void add(global uint *data, uint value) { data[get_global_id(0)] += value; }

kernel void churn(global uint *data, uint rounds) {
  uint x = data[get_global_id(0)];
  for (uint round = 0; round < rounds; ++round) x = (x ^ x >> 7) * 1664525;
  data[get_global_id(0)] = x;
}";

const LAUNCHES: u32 = 1000;
const COPY_BYTES: usize = 64 << 20;

struct Bench {
    queue: Arc<Queue>,
    program: Arc<Program>,
    data: *mut u8,
}

impl Bench {
    fn new(threads: Option<usize>) -> Result<Self> {
        let device = Device::with_settings(Settings::default(), threads);
        let context = Context::new(std::slice::from_ref(&device))?;
        let program = Program::from_source(&context, SOURCE)?;
        program.build("")?;
        let request = AllocationRequest {
            size: 2 * COPY_BYTES,
            ..Default::default()
        };
        let queue = Queue::new(&context, &device, QueueOptions::default())?;
        Ok(Self {
            queue,
            program,
            data: context.allocate(request)?,
        })
    }

    /// The median time of one launch, in microseconds, when `batch` of them are waited for at once.
    fn launches(
        &self,
        name: &str,
        items: u64,
        value: Value,
        batch: u32,
        rest: Duration,
    ) -> Result<f64> {
        let kernel = Kernel::new(&self.program, name)?;
        kernel.set_argument(0, Argument::Pointer(self.data))?;
        let (range, mut count) = (NdRange::new(&[items], None), 0);
        let time = median_micros(rest, || {
            for _ in 0..batch {
                count += 1;
                kernel.set_argument(1, Argument::Value(&value.at(count).to_ne_bytes()))?;
                // SAFETY: each item touches its own word of the array.
                unsafe { self.queue.launch(&kernel, [], &range, &[]) }?;
            }
            self.queue.finish()
        })?;
        Ok(time / f64::from(batch))
    }

    fn copy(&self) -> Result<f64> {
        // SAFETY: both halves are USM.
        let half = |index| unsafe { Span::host(self.data.add(index * COPY_BYTES), COPY_BYTES) };
        self.queue.enqueue(Command::fill(half(0)?, &[1])?, &[])?;
        let copy = Command::copy(half(1)?, half(0)?)?;
        median_micros(Duration::ZERO, || {
            self.queue.enqueue(copy.clone(), &[])?.wait()
        })
    }
}

#[derive(Clone, Copy)]
enum Value {
    Fixed(u32),
    Changing,
}

impl Value {
    fn at(self, launch: u32) -> u32 {
        match self {
            Self::Fixed(value) => value,
            Self::Changing => launch,
        }
    }
}

fn median_micros(rest: Duration, mut action: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..101 {
        std::thread::sleep(rest);
        let start = Instant::now();
        action()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1e6)
}

fn main() -> Result<()> {
    let (one, all) = (Bench::new(Some(1))?, Bench::new(None)?);
    let (busy, idle) = (Duration::ZERO, Duration::from_millis(5));
    let micros_per_1000_rounds = one.launches("churn", 4096, Value::Fixed(1000), 1, busy)?;
    let lasting = |micros: f64| Value::Fixed((micros / micros_per_1000_rounds * 1e3) as u32);
    let rows = [
        (
            "empty kernel",
            "nothing",
            1,
            Value::Changing,
            LAUNCHES,
            busy,
        ),
        (
            "empty kernel, waited for",
            "nothing",
            1,
            Value::Changing,
            1,
            busy,
        ),
        (
            "chain of 1024 items",
            "add",
            1024,
            Value::Changing,
            LAUNCHES,
            busy,
        ),
        (
            "20 us kernel, waited for",
            "churn",
            4096,
            lasting(20.0),
            1,
            busy,
        ),
        (
            "20 us kernel, chained",
            "churn",
            4096,
            lasting(20.0),
            100,
            busy,
        ),
        (
            "200 us kernel, waited for",
            "churn",
            4096,
            lasting(200.0),
            1,
            busy,
        ),
        (
            "200 us kernel, pool asleep",
            "churn",
            4096,
            lasting(200.0),
            1,
            idle,
        ),
    ];
    let threads = all.queue.device().properties().compute_units;
    println!(
        "{:28} {:>10} {:>10}",
        "median microseconds",
        "1 thread",
        format!("{threads} threads")
    );
    for (title, name, items, value, batch, rest) in rows {
        let [alone, shared] =
            [&one, &all].map(|bench| bench.launches(name, items, value, batch, rest));
        println!("{title:28} {:10.2} {:10.2}", alone?, shared?);
    }
    println!(
        "{:28} {:10.0} {:10.0}",
        "64 MiB copy",
        one.copy()?,
        all.copy()?
    );
    Ok(())
}
