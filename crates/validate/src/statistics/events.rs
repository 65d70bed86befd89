//! Whether an event happened to each row of a sample, where that may be unknown because follow-up ended first.
//!
//! A class is an event without censoring, so classes and times to an event share every figure here.

use confero_task::{censoring_weights, in_order_of_ending};

use super::{
    Estimate, Sample,
    auc::{FEWEST_EVENTS, chance, usual_variance},
    influences, mean,
};

/// All vectors are `[sample rows]`, and a *place* is a position in them.
pub(crate) struct Events {
    /// 1 if it was seen to happen, and else 0.
    pub happened: Vec<f64>,
    /// 0 where the outcome is unknown, and else 1 over the chance that it is known.
    weights: Vec<f64>,
    /// Pairs of a signed time and a place, in the order in which follow-up ends. Empty if every outcome is known.
    ends: Vec<(f64, usize)>,
}

impl Events {
    pub(crate) fn known(happened: impl Iterator<Item = bool>) -> Self {
        let happened: Vec<f64> = happened.map(f64::from).collect();
        Self { weights: vec![1.0; happened.len()], happened, ends: Vec::new() }
    }

    /// `truths` are signed: negative where follow-up ended without the event.
    pub(crate) fn by(truths: &[f64], horizon: f64) -> Self {
        let happened = truths.iter().map(|&truth| f64::from(truth > 0.0 && truth <= horizon)).collect();
        Self { happened, weights: censoring_weights(truths, horizon), ends: in_order_of_ending(truths) }
    }

    pub(crate) fn has_happened(&self, place: usize) -> bool {
        self.happened[place] == 1.0
    }

    /// The places of the rows whose outcome is known.
    pub(crate) fn places(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.weights.len()).filter(|&place| self.weights[place] > 0.0)
    }

    /// How many rows are known to have the rarer outcome.
    pub(crate) fn count_rarer(&self) -> usize {
        let events = self.places().filter(|&place| self.has_happened(place)).count();
        events.min(self.places().count() - events)
    }

    /// A value for every row, from `value` at the places with a known outcome. Their mean is the mean weighted for
    /// censoring, and their spread gives its variance: they are its pseudo-values, to first order. All are NaN if
    /// follow-up ends before the horizon.
    pub(crate) fn completed(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut values = vec![0.0; self.weights.len()];
        self.places().for_each(|place| values[place] = self.weights[place] * value(place));
        let (mut later, mut left, mut owed) = (values.iter().sum::<f64>(), values.len(), 0.0);
        for tied in self.ends.chunk_by(|a, b| a.0 == b.0) {
            // A censored row gets the mean of those that stay, and all who were at risk of censoring pay for that.
            let mut given = 0.0;
            if self.weights[tied[0].1] == 0.0 {
                if left == tied.len() {
                    return vec![f64::NAN; values.len()];
                }
                given = later / (left - tied.len()) as f64;
                owed += given * tied.len() as f64 / left as f64;
            }
            for &(_, place) in tied {
                later -= values[place];
                values[place] += given - owed;
            }
            left -= tied.len();
        }
        values
    }

    /// Their mean is Kaplan and Meier's estimate of the risk.
    pub(crate) fn observed(&self) -> Vec<f64> {
        self.completed(|place| self.happened[place])
    }

    /// Their mean is the Brier score.
    pub(crate) fn squared_errors(&self, risk: impl Fn(usize) -> f64) -> Vec<f64> {
        self.completed(|place| (risk(place) - self.happened[place]).powi(2))
    }

    /// Their mean is the net benefit of acting on the flagged rows (Vickers and Elkin, 2006).
    pub(crate) fn benefits(&self, threshold: f64, is_flagged: impl Fn(usize) -> bool) -> Vec<f64> {
        self.completed(|place| f64::from(is_flagged(place)) * (self.happened[place] - threshold) / (1.0 - threshold))
    }

    /// Among the rows of a kind, the share of which something holds.
    pub(crate) fn share(
        &self,
        sample: &Sample,
        is_among: impl Fn(usize) -> bool,
        holds: impl Fn(usize) -> bool,
    ) -> Estimate {
        let whole = self.completed(|place| f64::from(is_among(place)));
        let part = self.completed(|place| f64::from(is_among(place) && holds(place)));
        let value = mean(&part) / mean(&whole);
        let residuals: Vec<f64> = part.iter().zip(&whole).map(|(part, whole)| part - value * whole).collect();
        let variance = sample.variance(influences(&residuals)) / mean(&whole).powi(2);
        let rows = self.places().filter(|&place| is_among(place)).count() as f64;
        sample.wilson(value, (value * (1.0 - value) / variance).min(rows))
    }

    /// The chance that a row with the event has a higher score than one without it.
    pub(crate) fn auc(&self, sample: &Sample, scores: &[f64]) -> Estimate {
        let (value, influences) = self.area(scores);
        let rarer = self.count_rarer();
        if rarer < FEWEST_EVENTS {
            return Estimate { value, ..Estimate::NONE };
        }
        let least = usual_variance(value, rarer as f64, (self.places().count() - rarer) as f64);
        chance(sample, value, sample.variance(influences).max(least))
    }

    /// The AUC of `ours` less that of `theirs`, with the paired variance of DeLong and others (1988).
    pub(crate) fn auc_difference(&self, sample: &Sample, ours: &[f64], theirs: &[f64]) -> Estimate {
        let [(ours, first), (theirs, second)] = [ours, theirs].map(|scores| self.area(scores));
        let rarer = self.count_rarer();
        if rarer < FEWEST_EVENTS {
            return Estimate { value: ours - theirs, ..Estimate::NONE };
        }
        // The variance rests on the events, so it is widened about as Student's t for their number would.
        let variance = sample.variance(first.iter().zip(second).map(|(first, second)| first - second));
        sample.with_variance(ours - theirs, variance * (1.0 + 4.0 / rarer as f64))
    }

    /// The AUC, and each row's influence on it.
    fn area(&self, scores: &[f64]) -> (f64, Vec<f64>) {
        let side = |place: usize| usize::from(self.has_happened(place));
        // Without the event, and with it.
        let weigh = |places: &[usize]| {
            let mut sums = [0.0; 2];
            places.iter().for_each(|&place| sums[side(place)] += self.weights[place]);
            sums
        };
        let mut order: Vec<usize> = self.places().collect();
        order.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        let totals = weigh(&order);
        let mut below = [0.0; 2];
        let mut won = vec![0.0; scores.len()];
        for tied in order.chunk_by(|&a, &b| scores[a] == scores[b]) {
            let here = weigh(tied);
            let [without, with] = [0, 1].map(|side| (below[side] + here[side] / 2.0) / totals[side]);
            tied.iter().for_each(|&place| won[place] = [1.0 - with, without][side(place)]);
            below = [0, 1].map(|side| below[side] + here[side]);
        }
        let weight = |place: usize| self.weights[place] / totals[side(place)];
        let value = self.places().map(|place| self.happened[place] * weight(place) * won[place]).sum::<f64>();
        let value = if totals.contains(&0.0) { f64::NAN } else { value };
        (value, (0..scores.len()).map(|place| weight(place) * (won[place] - value)).collect())
    }
}
