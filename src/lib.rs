//! The C entry points of Ursa.
