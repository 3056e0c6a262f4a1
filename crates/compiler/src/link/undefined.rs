//! What comes of names that nothing defines.
//!
//! One that the program should have defined fails the link. One that Ursa lacks, or has refused,
//! costs only the kernels that need it.

use std::collections::{BTreeSet, HashSet};

use ursa_ir::intrinsics::ADDRESS_PREFIX;
use ursa_ir::{Error, Result};

use super::Linked;

impl Linked {
    /// Looks at what the kernels, the initial values and the functions whose address is taken need.
    pub(super) fn check_undefined(&mut self) -> Result<()> {
        if self.undefined.is_empty() {
            return Ok(());
        }
        let is_suspect = Vec::from_iter(self.units.iter().map(|it| self.may_need_undefined(it)));
        let kernels = (self.kernels.places.iter().enumerate())
            .filter(|(_, place)| is_suspect[place.unit])
            .map(|(number, _)| (Some(number), self.kernel_module(number).map(drop)));
        let functions = (self.units.iter().flat_map(|unit| &unit.interface.functions))
            .filter(|function| function.address_taken)
            .filter_map(|function| self.functions.number(&function.symbol))
            .map(|number| (None, self.function_module(number).map(drop)));
        let pointers = self.all_variables().flat_map(|v| &v.relocations);
        let targets = self.refuse_undefined(pointers.map(|pointer| pointer.symbol.clone()));
        let (mut lines, mut refused) = (BTreeSet::new(), Vec::new());
        for outcome in kernels.chain(functions).chain([(None, targets)]) {
            match outcome {
                (_, Err(Error::Link(log))) => {
                    lines.extend(log.split_inclusive('\n').map(String::from));
                }
                (Some(kernel), Err(Error::Refused { cause, .. })) => refused.push((kernel, cause)),
                (None, Err(Error::Refused { cause, .. })) => {
                    lines.insert(format!("error: {cause}\n"));
                }
                (_, other) => other?,
            }
        }
        if refused.len() == self.kernels.places.len() {
            lines.extend(refused.iter().map(|(_, cause)| format!("error: {cause}\n")));
        }
        if !lines.is_empty() {
            return Err(Error::Link(lines.into_iter().collect()));
        }
        let numbers = HashSet::from_iter(refused.iter().map(|&(number, _)| number));
        for (number, cause) in refused {
            let name = self.kernel(number).name.clone();
            self.refusals.kernels.insert(name, cause);
        }
        self.kernels.remove(&numbers);
        Ok(())
    }

    /// Fails with [`Error::Refused`] if Ursa is to blame for all that is missing.
    pub(super) fn refuse_undefined(&self, symbols: impl Iterator<Item = String>) -> Result<()> {
        let (mut log, mut lacked, mut is_programs_fault) = (String::new(), None, false);
        for symbol in symbols {
            let name = symbol.strip_prefix(ADDRESS_PREFIX).unwrap_or(&symbol);
            let Some(kind) = self.undefined.get(name) else {
                continue;
            };
            let refusal = self.refusals.exports.get(name).cloned();
            is_programs_fault |= refusal.is_none() && !is_reserved(name);
            let cause = refusal.unwrap_or_else(|| format!("undefined {kind} `{name}`"));
            log += &format!("error: {cause}\n");
            let name = name.to_owned();
            lacked.get_or_insert(Error::Refused { name, cause });
        }
        match is_programs_fault {
            true => Err(Error::Link(log)),
            false => lacked.map_or(Ok(()), Err),
        }
    }
}

/// Whether a symbol, mangled or not, has a name that C keeps for the implementation.
fn is_reserved(symbol: &str) -> bool {
    let unmangled = (symbol.strip_prefix("_Z"))
        .map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    unmangled.unwrap_or(symbol).starts_with("__")
}
