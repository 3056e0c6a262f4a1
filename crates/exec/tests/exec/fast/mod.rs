//! The vector path: locks, variants and CPU levels.

mod heavy;
mod jumps;
mod levels;
mod locks;
mod paths;
mod pointers;
mod small_groups;
mod strategies;
mod tuning;
mod variants;
mod warps;
