//! Which arguments have kept their values. It sees only a sample of the launches, and so can only
//! suggest what to compile in: code still checks the arguments of each launch that it runs.

use ursa_lanes::Scalar;

use crate::fast::code::read;

/// The most arguments that one variant has compiled in.
const MOST_SCALARS: usize = 8;

#[derive(Default)]
pub struct History {
    steady: Option<Vec<(Scalar, u64)>>,
}

impl History {
    /// Says whether an argument has just changed for the first time.
    pub fn record(&mut self, candidates: &[Scalar], args: &[u8]) -> bool {
        let steady = self.steady.get_or_insert_with(|| values(candidates, args));
        let before = steady.len();
        steady.retain(|&(scalar, value)| read(args, scalar) == Some(value));
        steady.len() < before
    }

    pub fn steady(&self) -> &[(Scalar, u64)] {
        self.steady.as_deref().unwrap_or_default()
    }
}

pub fn values(candidates: &[Scalar], args: &[u8]) -> Vec<(Scalar, u64)> {
    let known = |&scalar| Some((scalar, read(args, scalar)?));
    let candidates = candidates.iter().take(MOST_SCALARS);
    candidates.filter_map(known).collect()
}
