//! Facts about a kernel. Nothing here changes it.

pub mod address;
pub mod cfg;
pub mod deferral;
pub mod graph;
pub mod induction;
pub mod liveness;
pub mod lockstep;
pub mod offsets;
pub mod pressure;
pub mod progress;
pub mod regions;
pub mod retry;
pub mod roots;
pub mod scalars;
pub mod schedule;
pub mod shape;
pub mod storage;
pub mod streaming;
pub mod waiting;
pub mod warps;
pub mod yields;
