//! Link options of the engine, `libursa.so.0`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for option in [
        // Under the name of upstream's loader, the engine would capture a libsycl loaded later.
        "-soname,libursa.so.0",
        // Table entries must be our functions, not those of a loader that exports the same names.
        "-Bsymbolic",
        // Worker threads and fork handlers outlive `dlclose`.
        "-z,nodelete",
    ] {
        println!("cargo::rustc-link-arg-cdylib=-Wl,{option}");
    }
}
