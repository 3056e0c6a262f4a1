//! Checked mode's half in the compiler: scalar IR in which every use of memory is judged before it
//! is made. Most accesses pass a quick test in that code, and the others call the host.

mod helpers;
mod instrument;
mod origins;
mod sites;

pub(crate) use instrument::instrument;
pub use sites::{Base, Origin, Site, Sites, Table};
