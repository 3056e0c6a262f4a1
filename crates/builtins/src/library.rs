//! The functions and constants that the build script compiled from `library/`.

/// Names and definitions, sorted by name.
static DEFINITIONS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/library.rs"));

pub(crate) fn text(name: &str) -> Option<&'static str> {
    let index = DEFINITIONS
        .binary_search_by_key(&name, |(name, _)| name)
        .ok()?;
    Some(DEFINITIONS[index].1)
}
