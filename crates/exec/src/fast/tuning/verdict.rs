//! What has been learnt about a class of launches. The disk cache keeps it for later processes.

use std::fmt;

use serde::{Deserialize, Serialize};
use ursa_lanes::Strategy;

use super::duel::Decision;
use crate::fast::code::Tuning;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Verdict {
    /// The best code for any arguments, and the best that has some compiled in.
    pub general: Option<Tuning>,
    pub specialised: Option<Tuning>,
    /// `None` for the first in rank.
    pub winner: Option<Strategy>,
    /// Each with its time over the winner's, if it could run.
    pub losers: Vec<(Strategy, Option<f64>)>,
    /// The running time that no compilation has been charged to.
    pub credit: i64,
    /// The winner's nanoseconds for each item, soon after it won.
    pub cost: Option<f64>,
}

impl Verdict {
    pub fn latest(&self) -> Option<&Tuning> {
        self.specialised.as_ref().or(self.general.as_ref())
    }

    pub fn promote(&mut self, tuning: &Tuning) {
        self.specialised = None;
        match tuning.scalars.is_empty() {
            true => self.general = Some(tuning.clone()),
            false => self.specialised = Some(tuning.clone()),
        }
    }

    pub fn settle(&mut self, incumbent: Strategy, challenger: Strategy, decision: Decision) {
        self.cost = None;
        let Some(ratio) = decision.ratio.filter(|_| decision.challenger_wins) else {
            return self.losers.push((challenger, decision.ratio));
        };
        self.losers.push((incumbent, Some(1.0)));
        let times = self.losers.iter_mut().filter_map(|(_, time)| time.as_mut());
        times.for_each(|time| *time /= ratio);
        self.winner = Some(challenger);
    }

    pub fn has_beaten(&self, strategy: Strategy) -> bool {
        self.losers.iter().any(|&(loser, _)| loser == strategy)
    }

    /// A line for each strategy that has run.
    pub fn standings(&self, winner: Strategy, nanos_per_item: Option<f64>) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            write!(out, "{winner} wins the race")?;
            if let Some(nanos) = nanos_per_item.or(self.cost) {
                write!(out, ", at {nanos:.2} ns for each item")?;
            }
            self.losers.iter().try_for_each(|(loser, time)| {
                write!(out, "\n  With {} ", loser.beside(winner))?;
                match time {
                    Some(time) => write!(out, "it takes {time:.2} times as long."),
                    None => write!(out, "it cannot run."),
                }
            })
        })
    }
}
