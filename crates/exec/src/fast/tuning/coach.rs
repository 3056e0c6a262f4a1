//! Decides what to compile next for a class of launches, and when they have earned it.
//!
//! Running time is credit, and each compilation is charged to it. So compiling is bounded by how long
//! the kernel has run, and takes an ever smaller share of that as more candidates lose.

use ursa_lanes::{Strategy, Tier};

use super::duel::{Decision, Lap};
use super::history::History;
use super::verdict::Verdict;
use crate::fast::code::{Code, Key, Tuning};

/// How many launches show whether an argument keeps its value.
const TELLING_LAUNCHES: u64 = 2;
/// The price of code that has been compiled already.
const LOADING_NANOS: i64 = 200_000;
/// What compiling is charged for each nanosecond that it takes. A rate is in eighths.
pub const FULL_RATE: i64 = 8;
/// Quick code is about half as fast as tuned code, and hot code seldom much slower.
const RATE_OVER_HOT: i64 = 4 * FULL_RATE;
/// For the first challenger; most lose. Each later one pays twice as much.
const CHALLENGE_RATE: i64 = 5 * FULL_RATE;
/// On a core that is idle anyway, a kernel's first tuned code is nearly free, and the rest cheap.
const IDLE_RATES: (i64, i64) = (1, FULL_RATE);
const MOST_CHALLENGERS: usize = 5;
/// A challenger runs whole batches, so the kernel must have run many before one is risked.
const BATCHES_PER_CHALLENGE: u64 = 32;
/// The winner's cost is averaged over so much running time.
const WINDOW_NANOS: u64 = 40_000_000;
/// A change of cost by this factor reopens the race, once the running time has doubled.
const CHANGE: f64 = 1.5;
/// Less credit is not worth keeping for another process.
const LEAST_SAVED_CREDIT: i64 = 16_000_000;

/// What to do with a variant.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Promote(Tuning),
    /// With the incumbent.
    Challenge(Tuning, Key),
}

impl Step {
    pub fn tuning(&self) -> &Tuning {
        let (Step::Promote(tuning) | Step::Challenge(tuning, _)) = self;
        tuning
    }
}

#[derive(Default)]
pub struct Coach {
    verdict: Verdict,
    history: History,
    launches: u64,
    /// On all threads together, in this process.
    ran: u64,
    /// Below this credit there is nothing to think about.
    due: i64,
    saved_credit: i64,
    /// The nanoseconds and items of the present window.
    window: (u64, f64),
    /// The last window's cost was not the verdict's.
    is_off: bool,
    reopened_at: u64,
    /// Tuned code cannot be made.
    has_given_up: bool,
    races: bool,
}

impl Coach {
    pub fn new(verdict: Verdict, races: bool) -> Self {
        Self {
            races,
            due: verdict.credit.saturating_add(LOADING_NANOS),
            saved_credit: verdict.credit,
            verdict,
            ..Self::default()
        }
    }

    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    pub fn ran(&self) -> u64 {
        self.ran
    }

    pub fn is_due(&self) -> bool {
        self.verdict.credit >= self.due
    }

    /// Counts a batch that stands for `weight` of them, and says whether an argument has changed.
    pub fn record(
        &mut self,
        first: &Code,
        args: &[u8],
        is_start: bool,
        nanos: u64,
        weight: u64,
    ) -> bool {
        let was_told = self.is_told(first);
        self.launches += if is_start { weight } else { 0 };
        self.ran += weight * nanos;
        self.verdict.credit = self.verdict.credit.saturating_add_unsigned(weight * nanos);
        let has_changed = self.history.record(&first.metadata.scalars, args);
        if has_changed || was_told != self.is_told(first) {
            self.due = self.due.min(LOADING_NANOS);
        }
        has_changed
    }

    /// Follows the cost of a winner, and reopens the race if that has changed.
    pub fn watch(&mut self, lap: Lap, weight: u64) {
        if self.verdict.losers.is_empty() {
            return;
        }
        self.window.0 += weight * lap.nanos;
        self.window.1 += weight as f64 * lap.items as f64;
        if self.window.0 < WINDOW_NANOS {
            return;
        }
        let (nanos, items) = std::mem::take(&mut self.window);
        let cost = nanos as f64 / items;
        let change = cost / *self.verdict.cost.get_or_insert(cost);
        // One window may have been interrupted.
        let was_off = std::mem::replace(&mut self.is_off, change.max(change.recip()) > CHANGE);
        if was_off && self.is_off && self.ran >= 2 * self.reopened_at {
            self.verdict.losers.clear();
            (self.verdict.cost, self.reopened_at, self.due) = (None, self.ran, i64::MIN);
        }
    }

    /// After a step, or a duel.
    pub fn start_afresh(&mut self) {
        (self.window, self.is_off, self.due) = (Default::default(), false, i64::MIN);
    }

    /// Whether none of the arguments that it has compiled in has changed.
    fn still_holds(&self, tuning: &Tuning) -> bool {
        let steady = self.history.steady();
        tuning.scalars.iter().all(|known| steady.contains(known))
    }

    fn is_told(&self, first: &Code) -> bool {
        self.launches >= TELLING_LAUNCHES || self.ran >= first.compile_nanos
    }

    /// Whether it has earned first code whose loops would suit it, in place of this stand-in.
    pub fn affords_own_code(&mut self, stand_in: &Code) -> bool {
        self.due = stand_in.compile_nanos as i64;
        self.is_due() && !self.has_given_up
    }

    /// `best` is the best code that there is for the latest arguments.
    pub fn next_step(&mut self, first: &Code, best: &Code, is_idle: bool) -> Option<Step> {
        let step = self.wanted_step(first, best, is_idle);
        if step.is_none() {
            self.due = i64::MAX;
        }
        step
    }

    fn wanted_step(&self, first: &Code, best: &Code, is_idle: bool) -> Option<Step> {
        let (steady, tuning) = (self.history.steady(), &best.key.tuning);
        let wanted = Tuning {
            scalars: steady.to_vec(),
            strategy: self.verdict.winner,
        };
        // An earlier process may have seen arguments change that this one has not yet.
        let still_serves = self.verdict.latest() == Some(tuning)
            && tuning.strategy == wanted.strategy
            && self.still_holds(tuning);
        if self.has_given_up {
            return None;
        }
        let is_tuned = best.key.tier == Tier::Tuned || best.metadata.is_final;
        if !is_tuned || *tuning != wanted && !still_serves {
            // Where time is short, scalar code is the cheaper try, and may gain far more.
            let is_untried = self.verdict.losers.is_empty() && best.key.tier == Tier::Hot;
            let rival = (best.metadata.candidates.get(1).copied())
                .filter(|it| it.width == 1 && best.width() > 1)
                .filter(|_| self.races && is_untried && !is_idle);
            let step = match rival {
                Some(_) => Step::Challenge(
                    Tuning {
                        strategy: rival,
                        ..wanted
                    },
                    best.key.clone(),
                ),
                None => Step::Promote(wanted),
            };
            return self.is_told(first).then_some(step);
        }
        if !self.races {
            return None;
        }
        let is_new = |strategy: &&Strategy| {
            **strategy != best.metadata.strategy && !self.verdict.has_beaten(**strategy)
        };
        let candidates = &best.metadata.candidates;
        let challenger = candidates.iter().take(MOST_CHALLENGERS + 1).find(is_new)?;
        Some(Step::Challenge(
            Tuning {
                scalars: tuning.scalars.clone(),
                strategy: Some(*challenger).filter(|it| *it != candidates[0]),
            },
            best.key.clone(),
        ))
    }

    /// `is_first` says that the kernel has no tuned code yet that its launches can use.
    pub fn rate(&self, step: &Step, best: &Code, is_idle: bool, is_first: bool) -> i64 {
        let is_poor = best.key.tier == Tier::Quick || best.metadata.is_plain;
        match step {
            Step::Promote(_) if is_idle && is_first => IDLE_RATES.0,
            Step::Promote(_) if is_idle => IDLE_RATES.1,
            // First code may have lost to another strategy by far.
            Step::Promote(_) if is_poor || self.verdict.winner.is_some() => FULL_RATE,
            Step::Promote(_) => RATE_OVER_HOT,
            Step::Challenge(..) if is_idle => IDLE_RATES.1 << self.verdict.losers.len(),
            Step::Challenge(..) => CHALLENGE_RATE << self.verdict.losers.len(),
        }
    }

    /// Whether the credit covers a step of this price, given the length of the latest batch.
    pub fn affords(&mut self, step: &Step, price: i64, batch_nanos: u64, threads: u32) -> bool {
        let credit = self.verdict.credit;
        let threshold = match (BATCHES_PER_CHALLENGE * batch_nanos).checked_sub(self.ran) {
            Some(lacking) if matches!(step, Step::Challenge(..)) => {
                price.max(credit.saturating_add_unsigned(lacking + 1))
            }
            _ => price,
        };
        self.due = match credit >= threshold {
            // If no thread is to be had, that is soon enough to ask again.
            true => credit + LOADING_NANOS * i64::from(threads),
            // By then a core may have fallen idle.
            false => threshold.min(credit + (credit.abs() / 2).max(LOADING_NANOS)),
        };
        credit >= threshold
    }

    /// Whether the credit has grown enough to be saved again. If so, it is taken to be.
    pub fn wants_saving(&mut self) -> bool {
        let worth_saving = |saved: i64| LEAST_SAVED_CREDIT.max(saved + saved / 2);
        let has_grown = self.verdict.credit >= worth_saving(self.saved_credit);
        if has_grown {
            self.saved_credit = self.verdict.credit;
        }
        self.due = self.due.min(worth_saving(self.saved_credit));
        has_grown
    }

    /// Pays for a compilation, and gives back its step if the code is still to be used.
    pub fn book(&mut self, step: Option<Step>, has_code: bool, cost: i64) -> Option<Step> {
        self.verdict.credit -= cost;
        self.saved_credit = self.verdict.credit;
        self.start_afresh();
        let refused = step.as_ref().and_then(|step| step.tuning().strategy);
        match (&step, refused) {
            (Some(Step::Challenge(tuning, _)), _) if !self.still_holds(tuning) => return None,
            (Some(Step::Promote(tuning)), _) if has_code => {
                self.verdict.promote(tuning);
                self.verdict.cost = None;
            }
            _ if has_code => {}
            (Some(Step::Challenge(..)), Some(refused)) => self.verdict.losers.push((refused, None)),
            (_, Some(refused)) => {
                self.verdict.winner = None;
                self.verdict.losers = vec![(refused, None)];
            }
            _ => self.has_given_up = true,
        }
        step
    }

    /// Notes how a duel of the incumbent and the challenger ended.
    pub fn settle(&mut self, rivals: [&Code; 2], decision: Decision) {
        let winner = &rivals[usize::from(decision.challenger_wins)].key;
        let [incumbent, challenger] = rivals.map(|code| code.metadata.strategy);
        self.verdict.settle(incumbent, challenger, decision);
        if winner.tier == Tier::Tuned {
            self.verdict.winner = winner.tuning.strategy;
            self.verdict.promote(&winner.tuning);
        }
        self.saved_credit = self.verdict.credit;
    }
}

pub fn charge(rate: i64, nanos: u64) -> i64 {
    rate.saturating_mul(nanos as i64) / FULL_RATE
}

/// A guess at how long a step takes to compile. It is charged what it really takes.
pub fn expected_nanos(step: &Step, first: &Code, best: &Code) -> u64 {
    const LANES_OVER_SCALAR: u64 = 3;
    let like = if first.metadata.is_plain { best } else { first };
    match step.tuning().strategy {
        Some(it) if it.width == 1 && like.width() > 1 => like.compile_nanos / LANES_OVER_SCALAR,
        Some(it) if it.width > 1 && like.width() == 1 => like.compile_nanos * LANES_OVER_SCALAR,
        _ => like.compile_nanos,
    }
}
