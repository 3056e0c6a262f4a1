//! Decides whether a challenger is quicker than the code in use, from noisy times on uneven work.
//!
//! A sample is a pair of times for neighbouring work, taken in a random order. What counts is the
//! mean logarithm of their ratios, so neither cheap stretches nor a lost time slice can sway it much.

/// A challenger must take less than this share of the time.
const MARGIN: f64 = 0.96;
/// A ratio beyond this is clear at once, where a nearer one may hold for only a part of the work.
const CLEAR_RATIO: f64 = 1.5;
/// No sample counts for more.
const LARGEST_RATIO: f64 = 16.0;
/// A shorter lap counts for less, as it is mostly the cost of a call.
const FULL_WEIGHT_NANOS: f64 = 40_000.0;
/// How many standard errors make a difference real, given many samples.
const CONFIDENCE: f64 = 3.0;
const FEWEST_SAMPLES: f64 = 6.0;
/// A difference that has not shown after so many, over several spans, is too small to matter.
const AMPLE_SAMPLES: u32 = 48;
const MOST_SPANS: u64 = 4;
/// So many batches in a row without a sample mean that the challenger cannot run these launches.
const MOST_UNPAIRED: u32 = 256;

/// How long some work-items took.
#[derive(Clone, Copy, Debug)]
pub struct Lap {
    pub nanos: u64,
    pub items: u64,
}

impl Lap {
    pub fn nanos_per_item(self) -> f64 {
        self.nanos.max(1) as f64 / self.items.max(1) as f64
    }
}

#[derive(Default)]
pub struct Duel {
    /// How much running time the samples should be spread over.
    span: u64,
    elapsed: u64,
    /// The latest laps of the incumbent and the challenger that are in no sample yet.
    laps: [Option<Lap>; 2],
    unpaired: u32,
    samples: u32,
    /// Sums of w, w², w·x and w·x², for each sample's weight and logarithm.
    sums: [f64; 4],
    /// The sum of w times the logarithm of the incumbent's time for each item.
    pace: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    pub challenger_wins: bool,
    /// The challenger's time over the incumbent's, if it ran.
    pub ratio: Option<f64>,
}

impl Duel {
    pub fn new(span: u64) -> Self {
        Self {
            span,
            ..Self::default()
        }
    }

    /// Takes the laps of one batch: the incumbent's, and the challenger's.
    pub fn record(&mut self, laps: [Option<Lap>; 2]) -> Option<Decision> {
        for (kept, lap) in self.laps.iter_mut().zip(laps) {
            *kept = lap.or(*kept);
            self.elapsed += lap.map_or(0, |lap| lap.nanos);
        }
        let [Some(incumbent), Some(challenger)] = self.laps else {
            self.unpaired += 1;
            return (self.unpaired >= MOST_UNPAIRED).then_some(Decision {
                challenger_wins: false,
                ratio: None,
            });
        };
        (self.laps, self.unpaired, self.samples) = ([None; 2], 0, self.samples + 1);
        let ratio = challenger.nanos_per_item() / incumbent.nanos_per_item();
        let x = ratio.clamp(LARGEST_RATIO.recip(), LARGEST_RATIO).ln();
        let nanos = |lap: Lap| lap.nanos.max(1) as f64;
        let product = nanos(incumbent) * nanos(challenger);
        // An interruption must not add weight, and the shorter lap had none.
        let shorter = nanos(incumbent).min(nanos(challenger));
        let w = product.sqrt().min(3.0 * shorter).min(FULL_WEIGHT_NANOS);
        for (sum, term) in self.sums.iter_mut().zip([w, w * w, w * x, w * x * x]) {
            *sum += term;
        }
        self.pace += w * incumbent.nanos_per_item().ln();
        self.decide()
    }

    /// Typical times of the incumbent and the challenger, once there is a sample.
    pub fn nanos_per_item(&self) -> Option<[f64; 2]> {
        let [weight, _, first, _] = self.sums;
        (self.samples > 0).then(|| [self.pace, self.pace + first].map(|sum| (sum / weight).exp()))
    }

    fn decide(&self) -> Option<Decision> {
        let [weight, squared_weight, first, second] = self.sums;
        let (mean, samples) = (first / weight, weight * weight / squared_weight);
        let variance = (second / weight - mean * mean).max(0.0);
        let (lead, error) = (MARGIN.ln() - mean, (variance / (samples - 1.0)).sqrt());
        // Close to Student's t.
        let confidence = CONFIDENCE * (1.0 + FEWEST_SAMPLES / samples);
        let is_real = samples >= FEWEST_SAMPLES - 0.5 && lead.abs() > confidence * error;
        let span = match mean.abs() > CLEAR_RATIO.ln() {
            true => self.span / 8,
            false => self.span,
        };
        let is_over = is_real && self.elapsed >= span
            || self.samples >= AMPLE_SAMPLES && self.elapsed >= MOST_SPANS * self.span;
        is_over.then(|| Decision {
            challenger_wins: lead > 0.0,
            ratio: Some(mean.exp()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPAN: u64 = 8_000_000;

    /// Work of about 50 µs a lap, which varies by up to `spread` times either way, and of which one
    /// lap in 30 loses a time slice. Gives the decision, and the time that the challenger took.
    fn duel(seed: u64, ratio: f64, spread: f64, splits: bool) -> (Decision, u64) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut duel, mut spent) = (Duel::new(SPAN), 0);
        loop {
            let mut laps = [1.0, ratio].map(|speed| {
                let work = 50e3 * speed * spread.powf(2.0 * random.f64() - 1.0);
                let nanos = work as u64 + if random.u32(..30) == 0 { 3_000_000 } else { 0 };
                Some(Lap { nanos, items: 640 })
            });
            if !splits {
                laps[random.usize(..2)] = None;
            }
            spent += laps[1].map_or(0, |lap| lap.nanos);
            if let Some(decision) = duel.record(laps) {
                return (decision, spent);
            }
        }
    }

    fn wins(ratio: f64, spread: f64, splits: bool) -> usize {
        let wins = |&seed: &u64| duel(seed, ratio, spread, splits).0.challenger_wins;
        (0..200).filter(wins).count()
    }

    #[test]
    fn the_quicker_code_wins_despite_noise_and_uneven_work() {
        for splits in [true, false] {
            assert!(wins(0.7, 1.2, splits) >= 194);
            assert!(wins(1.3, 1.2, splits) <= 6);
            assert!(wins(0.4, 4.0, splits) >= 194);
            assert!(wins(2.5, 4.0, splits) <= 6);
        }
    }

    #[test]
    fn a_tie_leaves_the_incumbent() {
        let mut duel = Duel::new(SPAN);
        let lap = |nanos| Some(Lap { nanos, items: 64 });
        let mut decisions = std::iter::repeat_with(|| duel.record([lap(50_000), lap(49_500)]));
        let decision = decisions.find_map(|decision| decision).unwrap();
        assert!(!decision.challenger_wins);
        assert!((decision.ratio.unwrap() - 0.99).abs() < 1e-6);
    }

    #[test]
    fn a_clear_loser_costs_little() {
        let spent = (0..200).map(|seed| duel(seed, 8.0, 1.2, true).1);
        assert!(spent.sum::<u64>() / 200 < SPAN);
    }

    #[test]
    fn a_challenger_that_never_runs_loses() {
        let mut duel = Duel::new(SPAN);
        let lap = Some(Lap { nanos: 9, items: 1 });
        let decision = (0..MOST_UNPAIRED).find_map(|_| duel.record([lap, None]));
        assert_eq!(decision.map(|it| it.challenger_wins), Some(false));
    }
}
