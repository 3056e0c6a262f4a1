//! An interpreter of generated kernels that shares nothing with the compiler.
//!
//! It runs a work-group in lock step and refuses whatever OpenCL leaves undefined or open, so a
//! kernel that it accepts has one right answer. It gives that answer, and the exact bytes that the
//! kernel may touch, around which the runner puts guard pages.

mod collective;
mod eval;
mod flow;
mod math;
mod memory;
mod update;
mod wait;

pub use memory::TouchedByte;

use crate::kernel::{Case, Kernel, Launch};
use memory::{Actor, Memory};
use smallvec::SmallVec;

/// Statements run, summed over work-items, before a launch counts as too long.
/// Kernels with fast-math get three times as much, for their walks.
const FUEL: usize = 60_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undefined {
    #[error("two work-items race")]
    Race,
    #[error("a value is read before it is written")]
    Uninitialised,
    #[error("an address is out of bounds, misaligned or read-only")]
    Address,
    #[error("arithmetic overflows that promised not to")]
    Overflow,
    #[error("an operation has no single result for its operands")]
    Operand,
    #[error("the bits of a NaN are observed")]
    NanBits,
    #[error("only part of a group reaches a barrier or collective")]
    Divergence,
    #[error("a wait might never end, or a critical section is left by a jump")]
    Deadlock,
    #[error("an abort is reached")]
    Abort,
    #[error("the launch takes too long or touches too much memory")]
    TooCostly,
}

/// Why a launch was refused, and the addresses of the innermost syntax nodes to blame.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Refusal {
    pub cause: Undefined,
    pub stmt: Option<usize>,
    pub expr: Option<usize>,
}

impl From<Undefined> for Refusal {
    fn from(cause: Undefined) -> Self {
        Self {
            cause,
            stmt: None,
            expr: None,
        }
    }
}

/// The bits of each component; empty for a variable that was never assigned.
type Value = SmallVec<[u64; 2]>;
/// Linear local ids, in order.
type Items = Vec<usize>;

/// For each region, the bytes that a launch touches.
pub type Footprint = Vec<Vec<TouchedByte>>;

struct Machine<'a> {
    kernel: &'a Kernel,
    launch: &'a Launch,
    memory: Memory<'a>,
    group: u64,
    group_items: usize,
    barriers: u16,
    sub_group_barriers: Vec<u16>,
    /// The running function's variables, by work-item.
    vars: Vec<Vec<Value>>,
    /// For each enclosing graph, the work-items that wait at each block, and then at its end.
    graphs: Vec<Vec<Items>>,
    call_depth: usize,
    fuel: usize,
}

pub fn run_all(case: &Case) -> Result<Vec<Footprint>, Refusal> {
    case.launches
        .iter()
        .map(|launch| run(&case.kernel, launch))
        .collect()
}

fn run(kernel: &Kernel, launch: &Launch) -> Result<Footprint, Refusal> {
    let group_items = launch.group_items() as usize;
    let mut machine = Machine {
        kernel,
        launch,
        memory: Memory::new(&kernel.regions, kernel.fast_math.is_none()),
        group: 0,
        group_items,
        barriers: 0,
        sub_group_barriers: vec![0; group_items.div_ceil(kernel.sub_group_size())],
        vars: Vec::new(),
        graphs: Vec::new(),
        call_depth: 0,
        fuel: FUEL * (1 + 2 * usize::from(kernel.fast_math.is_some())),
    };
    let entry = &kernel.functions[0];
    for group in 0..launch.items() / launch.group_items() {
        machine.group = group;
        machine.vars = vec![vec![Value::new(); entry.vars.len()]; group_items];
        machine.block(&entry.body, (0..group_items).collect(), &mut Vec::new())?;
        machine.memory.end_group();
    }
    Ok(machine.memory.touched())
}

impl Machine<'_> {
    fn actor(&self, item: usize) -> Actor {
        let sub_group = item / self.kernel.sub_group_size();
        Actor {
            group: self.group as u16,
            barriers: self.barriers,
            sub_group: sub_group as u16,
            sub_group_barriers: self.sub_group_barriers[sub_group],
            item: item as u16,
        }
    }

    fn sub_group_items(&self, sub_group: usize) -> usize {
        let size = self.kernel.sub_group_size();
        size.min(self.group_items - sub_group * size)
    }
}
