//! Link options of the engine, `libursa.so.0`.

#[path = "packaging/manylinux.rs"]
mod manylinux;

fn main() {
    let system = manylinux::prepare(".");
    println!("cargo::rustc-link-search=native={}", system.display());
    println!("cargo::rustc-link-arg={}", manylinux::LINK_OPTION);
    for option in [
        // Under the name of upstream's loader, the engine would capture a libsycl loaded later.
        "-soname,libursa.so.0",
        // Table entries must be our functions, not those of a loader that exports the same names.
        "-Bsymbolic",
        // Worker threads and fork handlers outlive `dlclose`.
        "-z,nodelete",
        // This function waits for the dynamic loader's lock, so no worker could start while a
        // constructor waits for it under `dlopen`. Where it is absent, Rust uses a thread key.
        "--wrap=__cxa_thread_atexit_impl",
    ] {
        println!("cargo::rustc-link-arg-cdylib=-Wl,{option}");
    }
}
