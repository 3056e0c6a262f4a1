//! Link options of the command.

#[path = "../../packaging/manylinux.rs"]
mod manylinux;

fn main() {
    let system = manylinux::prepare("../..");
    println!("cargo::rustc-link-search=native={}", system.display());
    println!("cargo::rustc-link-arg={}", manylinux::LINK_OPTION);
}
