//! Tests of the C API from Rust.

mod headers;
