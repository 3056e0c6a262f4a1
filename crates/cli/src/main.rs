//! The `ursa` command.

fn main() {}
