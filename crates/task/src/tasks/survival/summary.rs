//! What a site tells of a time to an event: a life table.

use confero_notice::{Notice, require};
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::{
    curve::{FollowUp, position_at},
    horizons::Horizons,
};
use crate::{Bounds, Summary};

const FEWEST_FOR_SCALE: u64 = 3;

/// `[horizons]` each, for the period that ends there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LifeTable {
    pub horizons: Vec<String>,
    pub events: Vec<u64>,
    pub censored: Vec<u64>,
    /// How many rows are followed to the last horizon without an event.
    pub remaining: u64,
}

impl LifeTable {
    pub(super) fn of(truths: &[f64], horizons: &[String]) -> Self {
        let zeros = vec![0; horizons.len()];
        let mut table = Self { horizons: horizons.to_vec(), events: zeros.clone(), censored: zeros, remaining: 0 };
        for &truth in truths {
            let end = FollowUp::of(truth, horizons.len());
            *match end {
                FollowUp { has_event: true, .. } => &mut table.events[end.period],
                _ if truth.abs() >= horizons.len() as f64 => &mut table.remaining,
                _ => &mut table.censored[end.period],
            } += 1;
        }
        table
    }

    /// `[horizons]`: the rows that enter each period, those that have the event in it, and those that are censored.
    fn periods(&self) -> impl Iterator<Item = [f64; 3]> {
        let counts =
            self.events.iter().zip(&self.censored).map(|(&events, &censored)| [events as f64, censored as f64]);
        let mut left = counts.clone().flatten().sum::<f64>() + self.remaining as f64;
        counts.map(move |[events, censored]| {
            left -= events + censored;
            [left + events + censored, events, censored]
        })
    }

    /// A truth for a row with these `[horizons]` risks, whose follow-up ends as those of the site's rows do.
    pub(super) fn draw(&self, risks: &[f64], rng: &mut dyn Rng) -> f64 {
        let event = position_at(risks, -(1.0 - rng.random::<f64>()).ln());
        let mut ends =
            self.periods().map(|[rows, events, censored]| rng.random::<f64>() * (rows - events / 2.0) < censored);
        let end = ends.position(|is_censored| is_censored).map(|period| period as f64 + 1.0 - rng.random::<f64>());
        let end = end.unwrap_or(risks.len() as f64);
        event.filter(|&event| event <= end).map_or(-end, |event| event.max(1e-9))
    }

    /// Of how long a row is followed, with each taken to end in the middle of its period.
    fn moments(&self) -> (f64, f64) {
        let horizons = Horizons::of(&self.horizons);
        let ended = self.periods().enumerate().map(|(at, [_, events, censored])| (at as f64 + 0.5, events + censored));
        let ends: Vec<(f64, f64)> = ended.chain([(self.horizons.len() as f64, self.remaining as f64)]).collect();
        let rows = ends.iter().map(|(_, rows)| rows).sum::<f64>().max(1.0);
        let moment = |power| ends.iter().map(|&(at, count)| count * horizons.time(at).powi(power)).sum::<f64>() / rows;
        (moment(1), (moment(2) - moment(1).powi(2)).max(0.0).sqrt())
    }
}

impl Summary for LifeTable {
    fn labels(&self) -> &[String] {
        &self.horizons
    }

    fn counts(&self) -> &[u64] {
        &self.events
    }

    fn events(&self) -> Option<u64> {
        Some(self.events.iter().fold(0, |sum, &events| sum.saturating_add(events)))
    }

    /// Of the follow-up.
    fn mean(&self) -> Option<f64> {
        Some(self.moments().0)
    }

    fn sd(&self) -> f64 {
        self.moments().1
    }

    /// Another unit changes both the follow-up and the time per event, while sites truly differ mostly in one of them. So
    /// this is their geometric mean.
    fn scale(&self) -> Option<(f64, f64)> {
        let (rows, events) = (self.periods().next()?[0], self.events().filter(|&events| events >= FEWEST_FOR_SCALE)?);
        let size = self.moments().0 * (rows / events as f64).sqrt();
        Some((size, size))
    }

    fn plain_error(&self) -> f64 {
        let loss = |[rows, events, censored]: [f64; 3]| {
            let spared = rows - censored / 2.0 - events;
            let counts = [events, spared].into_iter().filter(|&count| count > 0.0);
            counts.map(|count| count * ((events + spared) / count).ln()).sum::<f64>()
        };
        self.periods().map(loss).sum::<f64>() / self.periods().next().map_or(1.0, |[rows, ..]| rows.max(1.0))
    }

    fn bounds(&self) -> Bounds {
        Bounds::default()
    }

    fn check(&self) -> Result<(), Notice> {
        require(Horizons::parse(&self.horizons)?.labels() == self.horizons, "the horizons are out of order")?;
        let are_per_horizon = [&self.events, &self.censored].iter().all(|counts| counts.len() == self.horizons.len());
        require(are_per_horizon, "the horizons do not match their counts")
    }

    fn check_means(&self, means: &[f64]) -> Result<(), Notice> {
        let is_curve = |risks: &[f64]| risks.is_sorted() && risks.iter().all(|risk| (0.0..=1.0).contains(risk));
        require(means.chunks(self.width()).all(is_curve), "its risks are not from 0 to 1, or fall with time")
    }
}
