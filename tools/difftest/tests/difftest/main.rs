//! Generated kernels, and kernels of the kinds that other CPU runtimes have got wrong.

mod checked;
mod control_flow;
mod fast_math;
mod generated;
mod harness;
mod maths;
mod memory;
mod model;
mod printf;
mod sub_groups;
mod tiles;
mod traps;
mod variants;
