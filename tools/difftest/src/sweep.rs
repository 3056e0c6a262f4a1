//! Checks many seeds, and survives whatever they do.

use crate::emit::Language;
use crate::kernel::Case;
use crate::model::Footprint;
use crate::run::{self, Config, Failure, Ran, in_child};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io;
use std::ops::Range;

/// A child is replaced after so many seeds, in case what it tests leaks.
const SEEDS_PER_CHILD: u64 = 1000;

/// Makes the case of a seed.
pub type Generate = fn(u64) -> (Case, Vec<Footprint>);

#[derive(Serialize, Deserialize)]
enum Event {
    Generating(u64),
    Running(Config),
    Ran(Result<Ran, Failure>),
}

#[derive(Default)]
pub struct Totals {
    pub kernels: u64,
    pub runs: u64,
    pub failures: u64,
    pub switches: usize,
    /// For each reason why the fast path declined, how often, and the first seed.
    pub declined: BTreeMap<String, (u64, u64)>,
}

/// A seed's first failure ends its runs, and goes to `report`.
pub fn sweep(
    mut seeds: Range<u64>,
    generate: Generate,
    language: Language,
    configs: impl Fn(u64) -> Vec<Config>,
    mut report: impl FnMut(u64, Config, Failure),
) -> io::Result<Totals> {
    let mut totals = Totals::default();
    while !seeds.is_empty() {
        let (mut seed, mut running) = (seeds.start, None);
        let batch = seed..seeds.end.min(seed.saturating_add(SEEDS_PER_CHILD));
        let mut failures = 0;
        let mut fail = |seed, config, failure| {
            failures += 1;
            report(seed, config, failure);
        };
        let death = in_child(
            |sender| {
                batch.for_each(|seed| {
                    check_seed(seed, generate, language, &configs(seed), &mut |event| {
                        sender.send(&event)
                    })
                })
            },
            |event| match event {
                Event::Generating(next) => {
                    (seed, running, totals.kernels) = (next, None, totals.kernels + 1)
                }
                Event::Running(config) => (running, totals.runs) = (Some(config), totals.runs + 1),
                Event::Ran(Ok(Ran { declined, switches })) => {
                    totals.switches += switches;
                    if let Some(reason) = declined {
                        totals.declined.entry(reason).or_insert((0, seed)).0 += 1
                    }
                }
                Event::Ran(Err(failure)) => running
                    .into_iter()
                    .for_each(|config| fail(seed, config, failure.clone())),
            },
        )?;
        if let Some(failure) = death {
            let own_fault = || io::Error::other(format!("while generating seed {seed}, {failure}"));
            fail(seed, running.ok_or_else(own_fault)?, failure);
        }
        totals.failures += failures;
        seeds.start = seed + 1;
    }
    Ok(totals)
}

fn check_seed(
    seed: u64,
    generate: Generate,
    language: Language,
    configs: &[Config],
    send: &mut dyn FnMut(Event),
) {
    send(Event::Generating(seed));
    let (case, footprints) = generate(seed);
    for &config in configs {
        send(Event::Running(config));
        let outcome = run::check(&case, &footprints, language, config);
        let failed = outcome.is_err();
        send(Event::Ran(outcome));
        if failed {
            return;
        }
    }
}

/// Checks one case in a process of its own.
pub fn check_apart(
    case: &Case,
    footprints: &[Footprint],
    language: Language,
    config: Config,
) -> io::Result<Result<Ran, Failure>> {
    let mut outcome = Ok(Ran::default());
    let death = in_child(
        |sender| sender.send(&run::check(case, footprints, language, config)),
        |sent| outcome = sent,
    )?;
    Ok(death.map_or(outcome, Err))
}

impl Display for Totals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (reason, (count, seed)) in &self.declined {
            writeln!(out, "{count} declined, as for seed {seed}: {reason}")?;
        }
        if self.switches > 0 {
            writeln!(out, "{} changes of code in mid-launch", self.switches)?;
        }
        let declined: u64 = self.declined.values().map(|(count, _)| count).sum();
        write!(
            out,
            "{} kernels, {} runs, {declined} declined, {} failed",
            self.kernels, self.runs, self.failures
        )
    }
}
