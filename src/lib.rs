//! The C entry points of Ursa: each checks its arguments, converts them, calls the runtime and maps
//! the error to a result code.

mod boundary;
mod cl;
mod tool;
mod ur;
