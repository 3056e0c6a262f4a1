//! Tests of the C API from Rust: the generated headers, and the library through bindgen's reading
//! of them.

mod headers;
mod library;
