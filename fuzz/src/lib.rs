//! What the fuzz targets and the seeded tests share: ways to damage input, and checks of how the
//! compiler takes it. A check says whether the input was accepted, and panics on a fault of ours.

pub mod module;
pub mod mutate;
pub mod stored;
