//! Finds the best code for one class of launches, while they run.
//!
//! Batches report their times here. Once the [`coach`] finds that they have earned it, a
//! [`background`] thread compiles tuned code, which the next batch takes up. Then other strategies
//! are compiled one by one, and each fights a [`duel`] with the code in use on halves of real batches.

mod background;
mod coach;
mod duel;
mod history;
mod load;
mod verdict;

use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use append_only_vec::AppendOnlyVec;
use background::Permit;
use coach::{Coach, Step};
use duel::Duel;
pub use duel::Lap;
pub use history::values;
use ursa_ir::{Error, Result};
use ursa_lanes::{Scalar, Tier};
use ursa_os::fork::generation;
use ursa_os::machine::MACHINE;
use ursa_os::{Mutex, isolated, log};
use verdict::Verdict;

use super::class::Class;
use super::code::{Code, Key, Outcome, Tuning};
use super::library::Library;
use crate::settings::Specialise;
use crate::source::readable_name;

/// A batch is timed about once in so much running time for each thread, but at least this often.
const SAMPLE_NANOS: u64 = 10_000;
const LONGEST_PERIOD: u64 = 32;
/// A duel's samples are spread over this share of the running time so far, within bounds.
const DUEL_SHARE: u64 = 8;
const DUEL_NANOS: (u64, u64) = (2_000_000, 40_000_000);

pub struct Tuner {
    pub class: Class,
    library: Arc<Library>,
    this: Weak<Tuner>,
    /// The tuned code that has been in use, best last.
    ladder: AppendOnlyVec<Arc<Code>>,
    /// Null between duels. The library keeps the code alive.
    challenger: AtomicPtr<Code>,
    /// One batch in so many is timed, or none for 0.
    period: AtomicU32,
    /// On cache lines of its own. A batch never waits for it.
    state: Box<Mutex<State>>,
}

struct State {
    coach: Coach,
    /// With the incumbent and the challenger.
    duel: Option<(Duel, [Arc<Code>; 2])>,
    /// The generation of the process in which a thread is compiling for it.
    busy_in: Option<u32>,
    mean_batch_nanos: u64,
    /// When it last took a step, or began.
    mark: load::Mark,
}

/// A batch that was timed.
pub struct Sample<'a> {
    /// The code that the launch was prepared with, and the best for its arguments.
    pub first: &'a Code,
    pub best: &'a Code,
    /// The launch has only a stand-in for the code of this class, whose loops would suit it.
    pub lacks: Option<Class>,
    pub challenger: Option<&'a Code>,
    /// Of the best code, and of the challenger.
    pub laps: [Option<Lap>; 2],
    pub args: &'a [u8],
    pub is_start: bool,
    /// How many batches it stands for.
    pub weight: u32,
    pub threads: u32,
}

impl Tuner {
    /// It starts where the last process left off. Runs inside `isolated`.
    pub fn new(library: &Arc<Library>, class: Class) -> Arc<Self> {
        let source = &library.source;
        let is_active = source.settings().specialise == Specialise::Auto;
        let verdict = is_active.then(|| source.recall::<Verdict>(&label(class)));
        let verdict = verdict.flatten().unwrap_or_default();
        let tuner = Arc::new_cyclic(|this| Self {
            class,
            library: library.clone(),
            this: this.clone(),
            ladder: AppendOnlyVec::new(),
            challenger: AtomicPtr::default(),
            period: u32::from(is_active).into(),
            state: Box::new(Mutex::new(State {
                coach: Coach::new(verdict.clone(), !source.settings().is_checked()),
                duel: None,
                busy_in: None,
                mean_batch_nanos: SAMPLE_NANOS,
                mark: load::Mark::now(),
            })),
        });
        let keys = (verdict.general.iter().chain(&verdict.specialised)).map(|it| tuner.key(it));
        for key in keys.filter(|key| library.is_at_hand(key)) {
            tuner.ladder.extend(tuner.fetch(&key).cloned());
        }
        if let Some(winner) = tuner.ladder().next().filter(|_| !verdict.losers.is_empty()) {
            tuner.explain(&verdict, winner, None);
        }
        tuner
    }

    pub fn may_improve(&self) -> bool {
        self.library.source.settings().specialise != Specialise::Never
    }

    /// The tuned code, best first.
    pub fn ladder(&self) -> impl Iterator<Item = &Code> {
        self.ladder.iter().rev().map(Arc::as_ref)
    }

    pub fn challenger(&self) -> Option<&Code> {
        // SAFETY: the library never drops its code, and outlives the tuner.
        unsafe { self.challenger.load(Ordering::Acquire).as_ref() }
    }

    pub fn period(&self) -> u32 {
        self.period.load(Ordering::Relaxed)
    }

    /// Compiles tuned code on this thread, and puts it to use. `None` if the compiler declines.
    pub fn tune_now(&self, tuning: &Tuning) -> Result<Option<&Code>> {
        let code = self.library.get(&self.key(tuning))?.code();
        code.inspect(|code| self.climb(code));
        Ok(code.map(Arc::as_ref))
    }

    /// Starts on tuned code, free of charge, while a launch waits and so leaves other cores idle.
    pub fn head_start(&self, scalars: &[Scalar], args: &[u8]) {
        let is_wanted = self.period() > 0 && MACHINE.parallelism > 1 && self.ladder.len() == 0;
        if let Some(mut state) = self.state.try_lock().filter(|_| is_wanted) {
            let tuning = Tuning {
                scalars: values(scalars, args),
                strategy: None,
            };
            self.start(
                &mut state,
                self.key(&tuning),
                Some(Step::Promote(tuning)),
                0,
            );
        }
    }

    pub fn observe(&self, sample: Sample) {
        let nanos: u64 = sample.laps.iter().flatten().map(|lap| lap.nanos).sum();
        let weight = u64::from(sample.weight);
        load::add(weight * nanos);
        let Some(mut state) = self.state.try_lock() else {
            return;
        };
        let state = &mut *state;
        if state.coach.ran() == 0 {
            // It may have waited in a queue, and its first batch is not counted.
            state.mark = load::Mark::now();
        }
        if (state.coach).record(sample.first, sample.args, sample.is_start, nanos, weight) {
            self.end_duel(state);
        }
        state.mean_batch_nanos = (7 * state.mean_batch_nanos + nanos) / 8;
        if state.duel.is_some() {
            return self.fight(state, &sample);
        }
        let period = SAMPLE_NANOS * u64::from(sample.threads) / state.mean_batch_nanos.max(1);
        let period = 1 << period.clamp(1, LONGEST_PERIOD).ilog2();
        if period != self.period() {
            self.period.store(period, Ordering::Relaxed);
        }
        if let [Some(lap), None] = sample.laps {
            state.coach.watch(lap, weight);
        }
        if state.coach.is_due() && state.busy_in != Some(generation()) {
            self.advance(state, sample, nanos);
        }
    }

    /// Takes the next step if it has been earned, and else notes when to look again.
    fn advance(&self, state: &mut State, sample: Sample, batch_nanos: u64) {
        let Sample { first, best, .. } = sample;
        let coach = &mut state.coach;
        if let Some(key) = sample.lacks.map(|class| Key::first(class, first.key.tier)) {
            if coach.affords_own_code(first) && self.library.find(&key).is_none() {
                self.start(state, key, None, coach::FULL_RATE);
            }
            return;
        }
        // What a long launch began with may be worse than what it could not take up.
        let best = (self.ladder().find(|code| code.takes(sample.args))).unwrap_or(best);
        let is_idle = state.mark.has_been_idle();
        let Some(step) = coach.next_step(first, best, is_idle) else {
            return;
        };
        let key = self.key(step.tuning());
        // A head start may have guessed wrong.
        let mut tuned = (self.library.codes()).filter(|code| code.key.tier == Tier::Tuned);
        let is_first = best.key.tier != Tier::Tuned && tuned.nth(1).is_none();
        let rate = coach.rate(&step, best, is_idle, is_first);
        let rate = Some(rate).filter(|_| !self.library.is_at_hand(&key));
        let price = rate.map(|rate| coach::charge(rate, coach::expected_nanos(&step, first, best)));
        if coach.affords(
            &step,
            price.unwrap_or(i64::MIN),
            batch_nanos,
            sample.threads,
        ) {
            self.start(state, key, Some(step), rate.unwrap_or(0));
        } else if coach.wants_saving() {
            self.save();
        }
    }

    /// Has `key` compiled, and charged at `rate`.
    fn start(&self, state: &mut State, key: Key, step: Option<Step>, rate: i64) {
        let (Some(this), Some(permit)) = (self.this.upgrade(), Permit::take()) else {
            return;
        };
        if permit.spawn(move || this.take_step(&key, step, rate)) {
            state.busy_in = Some(generation());
        }
    }

    /// Runs in the background.
    fn take_step(&self, key: &Key, step: Option<Step>, rate: i64) {
        let (source, started) = (&self.library.source, ursa_os::now());
        let code = self.fetch(key);
        let ended = ursa_os::now();
        (source.settings().on_compiled).inspect(|tell| tell(&source.info().name, started..ended));
        let mut state = self.state.lock();
        (state.busy_in, state.mark) = (None, load::Mark::now());
        let cost = coach::charge(rate, ursa_os::thread_cpu_nanos());
        match state.coach.book(step, code.is_some(), cost).zip(code) {
            Some((Step::Promote(_), code)) => self.climb(code),
            Some((Step::Challenge(_, incumbent), code)) => {
                self.begin_duel(&mut state, &incumbent, code)
            }
            None => {}
        }
        drop(state);
        self.write_verdict();
    }

    /// A launch that has working code does not fail for want of better.
    fn fetch(&self, key: &Key) -> Option<&Arc<Code>> {
        let is_starved = &self.library.is_starved;
        if is_starved.load(Ordering::Relaxed) && !self.library.is_at_hand(key) {
            return None;
        }
        let outcome = self.library.get(key).inspect_err(|error| {
            is_starved.fetch_or(matches!(error, Error::OutOfMemory(_)), Ordering::Relaxed);
            let name = &self.library.source.info().name;
            log::note(format_args!("{name} is not tuned: {error}"));
        });
        outcome.ok()?.code()
    }

    fn climb(&self, code: &Arc<Code>) {
        if !self
            .ladder()
            .next()
            .is_some_and(|top| std::ptr::eq(top, &**code))
        {
            self.ladder.push(code.clone());
        }
    }

    fn begin_duel(&self, state: &mut State, incumbent: &Key, challenger: &Arc<Code>) {
        let Some(incumbent) = self.library.find(incumbent).and_then(Outcome::code) else {
            return;
        };
        let span = (state.coach.ran() / DUEL_SHARE).clamp(DUEL_NANOS.0, DUEL_NANOS.1);
        state.duel = Some((Duel::new(span), [incumbent, challenger].map(Arc::clone)));
        self.period.store(1, Ordering::Relaxed);
        (self.challenger).store(Arc::as_ptr(challenger).cast_mut(), Ordering::Release);
    }

    fn fight(&self, state: &mut State, sample: &Sample) {
        let Some((duel, rivals)) = &mut state.duel else {
            return;
        };
        let ran = [Some(sample.best), sample.challenger];
        let is_rival = |side: usize| ran[side].is_some_and(|it| std::ptr::eq(it, &*rivals[side]));
        let laps = [0, 1].map(|side| sample.laps[side].filter(|_| is_rival(side)));
        let Some(decision) = duel.record(laps) else {
            return;
        };
        let side = usize::from(decision.challenger_wins);
        state
            .coach
            .settle(rivals.each_ref().map(Arc::as_ref), decision);
        if rivals[side].key.tier == Tier::Tuned {
            self.climb(&rivals[side]);
        }
        let nanos_per_item = duel.nanos_per_item().map(|it| it[side]);
        self.explain(state.coach.verdict(), &rivals[side], nanos_per_item);
        self.end_duel(state);
        self.save();
    }

    fn end_duel(&self, state: &mut State) {
        if state.duel.take().is_some() {
            self.challenger.store(null_mut(), Ordering::Relaxed);
            state.coach.start_afresh();
        }
    }

    /// The disk may be slow, so no batch writes to it.
    fn save(&self) {
        let has_cache = self.library.source.settings().cache_dir.is_some();
        if let Some(this) = self.this.upgrade().filter(|_| has_cache) {
            background::spawn(move || this.write_verdict());
        }
    }

    fn write_verdict(&self) {
        let verdict = self.state.lock().coach.verdict().clone();
        let _: Result<(), Error> = isolated(|| {
            self.library.source.remember(&label(self.class), &verdict);
            Ok(())
        });
    }

    fn explain(&self, verdict: &Verdict, winner: &Code, nanos_per_item: Option<f64>) {
        let source = &self.library.source;
        if source.settings().explain.is_some() {
            let (name, variant) = (
                readable_name(&source.info().name),
                winner.key.variant(source),
            );
            let standings = verdict.standings(winner.metadata.strategy, nanos_per_item);
            log::print(format_args!("{name} ({variant}): {standings}"));
        }
    }

    fn key(&self, tuning: &Tuning) -> Key {
        Key::tuned(self.class, tuning)
    }
}

/// What the disk cache calls a verdict.
fn label(class: Class) -> String {
    format!("verdict on {class:?}")
}
