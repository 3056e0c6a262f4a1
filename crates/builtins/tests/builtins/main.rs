//! Checks the library's text with LLVM's tools. The compiler's tests run it.

mod header;
mod image;
mod names;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use ursa_builtins::Cpu;

const WITH_FMA: Cpu = Cpu {
    has_fma: true,
    divides_slowly: false,
};

/// The output of an LLVM program that reads `input`, and has to succeed.
fn llvm_tool(tool: &str, arguments: &str, input: &str) -> String {
    let mut child = Command::new(
        Path::new(env!("LLVM_SYS_221_PREFIX"))
            .join("bin")
            .join(tool),
    )
    .args(arguments.split_whitespace())
    .stdin(Stdio::piped())
    .stdout(Stdio::piped())
    .stderr(Stdio::piped())
    .spawn()
    .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success(),
        "{tool}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn assert_valid(module: &str) {
    llvm_tool("llvm-as", "-disable-output", module);
}
