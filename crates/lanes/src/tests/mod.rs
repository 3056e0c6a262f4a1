//! What no file test in `tools/opt/tests` can show.

mod locations;
mod verifier;
