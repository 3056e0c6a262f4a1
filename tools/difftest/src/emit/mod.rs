//! Writes a generated kernel in each language that the compiler has a front end for.

mod lower;
mod opencl_c;
mod spirv;

pub use self::spirv::spirv;
pub use opencl_c::opencl_c;

use std::fmt::{self, Display};
use std::str::FromStr;

/// The name of the entry point.
pub const ENTRY: &str = "generated";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    Spirv,
    OpenClC,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::Spirv, Self::OpenClC];
}

impl Display for Language {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Spirv => "spirv",
            Self::OpenClC => "opencl-c",
        })
    }
}

impl FromStr for Language {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        (Self::ALL.into_iter())
            .find(|language| language.to_string() == name)
            .ok_or_else(|| format!("no language is called {name}"))
    }
}
