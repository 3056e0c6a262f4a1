//! Checked mode's half in the compiler: scalar IR in which every use of memory is judged before it
//! is made.
//!
//! [`origins`] traces addresses to their bases, and [`guards`] keeps each access inside its object.
//! The full check also shows the host, a chunk at a time, the accesses that may race or find unset
//! bytes ([`watches`]), and follows unset values to where they are used ([`taints`]).

mod components;
mod convergence;
mod demand;
mod flow;
mod guards;
mod helpers;
mod instrument;
mod moves;
mod origins;
mod pass;
mod phases;
mod sites;
mod taints;
mod twins;
mod unset;
mod watches;

pub(crate) use instrument::instrument;
pub use sites::{Base, Origin, Role, Site, Sites, Table, Taint};
