//! The fast path, in which work-items are SIMD lanes: choosing code for each launch, and calling it.

mod class;
mod code;
mod dispatch;
mod grid;
mod library;
mod tuning;
mod variants;

pub use dispatch::{Batch, Dispatch};
pub use variants::Variants;
