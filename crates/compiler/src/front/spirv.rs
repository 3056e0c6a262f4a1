//! The SPIR-V front end, as a unit.

use ursa_spirv::SpecConstant;

use super::{Input, Interface, Translator};
use crate::{Error, Result, Settings};

pub fn spec_constants(_module: &[u8]) -> Result<Vec<SpecConstant>> {
    Ok(Vec::new())
}

pub(super) fn check(_: &Input, _: usize, _: &Settings) -> Result<(Interface, Box<dyn Translator>)> {
    Err(Error::Compile("error: SPIR-V is not supported".into()))
}
