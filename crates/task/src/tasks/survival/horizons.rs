//! The times at which a site tells its risks, and positions among them.
//!
//! A truth is a position on that axis, so that losses and measures need no times: the first horizon is at 1, the second
//! at 2, and so on. Its sign tells whether the event was seen then (+) or follow-up ended (−).

use confero_notice::{Notice, require};

/// A site's curve reaches as far as this many of its rows are followed.
pub const FEWEST_AT_RISK: usize = 5;
/// The round numbers of each decade. All sites take their horizons from these, so that together they have few.
const LADDER: [f64; 12] = [1.0, 1.2, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0];
const MOST_BENDS: usize = 8;
const MOST_CONTINUED: usize = 3;
const MOST_HORIZONS: usize = 1_000;
/// An event at time 0 lies here, since its sign must show.
const LEAST_POSITION: f64 = 1e-9;

/// Positive and ascending, and at least one.
#[derive(Debug, Clone, PartialEq)]
pub struct Horizons(Vec<f64>);

impl Horizons {
    /// Sorts them, and drops those that repeat.
    pub fn new(mut times: Vec<f64>) -> Result<Self, Notice> {
        if let Some(time) = times.iter().find(|time| !(1e-100..=1e100).contains(*time)) {
            return Err(format!("a horizon is {time}, but must be a time above 0, in the target's unit").into());
        }
        times.sort_by(f64::total_cmp);
        times.dedup();
        require((1..=MOST_HORIZONS).contains(&times.len()), "there must be from 1 to 1000 horizons")?;
        Ok(Self(times))
    }

    pub fn parse<'a>(labels: impl IntoIterator<Item = &'a String>) -> Result<Self, Notice> {
        Self::new(labels.into_iter().map(|label| label.parse().unwrap_or(f64::NAN)).collect())
    }

    /// For labels that have been checked.
    pub fn of(labels: &[String]) -> Self {
        Self::parse(labels).expect("the labels of a time to an event are horizons")
    }

    /// For a site's own use. `signed_times` has no gap.
    pub(super) fn for_training(signed_times: &[f64]) -> Result<Self, Notice> {
        let longest = longest_first(signed_times);
        let reach = longest[(FEWEST_AT_RISK - 1).min(longest.len() - 1)];
        Self::up_to(rounded_down(reach, 3), signed_times, FEWEST_AT_RISK)
    }

    /// For other sites to hear, from one time per person. None is any one person's time.
    pub(super) fn for_sharing(signed_times: &[f64], fewest: usize) -> Result<Self, Notice> {
        let longest = longest_first(signed_times);
        let last: Vec<f64> = longest.iter().copied().skip(fewest - 1).take(fewest).collect();
        let mean = last.iter().sum::<f64>() / last.len() as f64;
        // Such as the end of a trial.
        let is_shared = longest.iter().filter(|&time| Some(time) == last.first()).count() >= fewest;
        Self::up_to(if is_shared { last[0] } else { rounded_down(mean, 2) }, signed_times, fewest)
    }

    /// `reach`, and before it round times near the middles of groups of at least `fewest` events.
    fn up_to(reach: f64, signed_times: &[f64], fewest: usize) -> Result<Self, Notice> {
        require(reach >= 1e-90, "next to no row is followed for a time above 0")?;
        let mut events: Vec<f64> = signed_times.iter().copied().filter(|&time| time > 0.0 && time <= reach).collect();
        events.sort_by(f64::total_cmp);
        let bends = (events.len() / fewest).min(MOST_BENDS);
        let times: Vec<f64> = match bends {
            0 | 1 => vec![reach / 8.0, reach / 3.0],
            _ => (0..bends).map(|bend| events[(2 * bend + 1) * events.len() / (2 * bends)]).collect(),
        };
        Self::round_up_to(reach, times)
    }

    /// `reach`, and the round times near those `times` that lie clearly before it.
    pub fn round_up_to(reach: f64, times: impl IntoIterator<Item = f64>) -> Result<Self, Notice> {
        let round = times.into_iter().filter(|&time| time > 1e-6 * reach).map(nearest_round);
        Self::new(round.filter(|&time| time < 0.95 * reach).chain([reach]).collect())
    }

    /// With a few of the `others` that lie past its reach, up to the last of them.
    #[must_use]
    pub fn continued(&self, others: impl IntoIterator<Item = f64>) -> Self {
        let mut later: Vec<f64> = others.into_iter().filter(|&time| time > self.reach()).collect();
        later.sort_by(f64::total_cmp);
        later.dedup();
        let count = later.len().min(MOST_CONTINUED);
        Self(self.0.iter().copied().chain((1..=count).map(|step| later[step * later.len() / count - 1])).collect())
    }

    /// Up to three round times within reach, for whoever names none.
    #[must_use]
    pub fn usual(&self) -> Self {
        let power = self.reach().log10().floor() as i32;
        let times = (power - 1..=power).flat_map(|power| [1.0, 2.0, 5.0].map(|digit| scaled(digit, power)));
        let within: Vec<f64> = times.filter(|&time| time <= self.reach()).collect();
        Self(within[within.len() - 3..].to_vec())
    }

    pub fn times(&self) -> &[f64] {
        &self.0
    }

    pub fn labels(&self) -> Vec<String> {
        self.0.iter().map(f64::to_string).collect()
    }

    /// The last.
    pub fn reach(&self) -> f64 {
        self.0[self.0.len() - 1]
    }

    /// It grows with the time up to the first horizon, and with its logarithm from there. Signs and NaN are kept.
    pub fn position(&self, signed_time: f64) -> f64 {
        let time = signed_time.abs();
        let passed = self.0.partition_point(|&horizon| horizon < time);
        let position = match (passed.checked_sub(1).map(|last| self.0[last]), self.0.get(passed)) {
            (None, _) => time / self.0[0],
            (Some(start), Some(end)) => passed as f64 + (time / start).ln() / (end / start).ln(),
            (Some(start), None) => passed as f64 + (time / start).ln(),
        };
        if time.is_nan() { time } else { position.max(LEAST_POSITION).copysign(signed_time) }
    }

    /// The inverse of [`Self::position`].
    pub fn time(&self, signed_position: f64) -> f64 {
        let position = signed_position.abs();
        let passed = (position as usize).min(self.0.len());
        let share = position - passed as f64;
        let time = match (passed.checked_sub(1).map(|last| self.0[last]), self.0.get(passed)) {
            (None, _) => share * self.0[0],
            (Some(start), Some(end)) => start * (end / start).powf(share),
            (Some(start), None) => start * share.exp(),
        };
        time.copysign(signed_position)
    }
}

fn longest_first(signed_times: &[f64]) -> Vec<f64> {
    let mut times: Vec<f64> = signed_times.iter().map(|time| time.abs()).collect();
    times.sort_by(|a, b| b.total_cmp(a));
    times
}

/// Through text, so that three tenths are 0.3.
fn scaled(digits: f64, power: i32) -> f64 {
    format!("{digits}e{power}").parse().unwrap_or(f64::NAN)
}

fn nearest_round(time: f64) -> f64 {
    let power = time.log10().floor() as i32;
    let round = LADDER.into_iter().chain([10.0]).map(|digits| scaled(digits, power));
    round.min_by(|a, b| (a / time).ln().abs().total_cmp(&(b / time).ln().abs())).unwrap_or(time)
}

/// A whole number under 10,000 keeps all its digits if three are asked for, since such is a year in days.
fn rounded_down(time: f64, digits: i32) -> f64 {
    let power = time.max(1e-99).log10().floor() as i32 + 1 - digits;
    let power = if digits > 2 && power == 1 { 0 } else { power };
    scaled((time / scaled(1.0, power) * (1.0 + 1e-12)).floor(), power).min(time)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_and_its_position_give_each_other() {
        let horizons = Horizons::new(vec![100.0, 10.0, 40.0]).unwrap();
        assert_eq!([5.0, 10.0, -40.0, 100.0].map(|time| horizons.position(time)), [0.5, 1.0, -2.0, 3.0]);
        assert!((horizons.position(20.0) - 1.5).abs() < 1e-12 && horizons.position(f64::NAN).is_nan());
        for time in [0.3, -10.0, 33.0, -99.0, 100.0, 750.0] {
            assert!((horizons.time(horizons.position(time)) / time - 1.0).abs() < 1e-12, "{time}");
        }
        assert_eq!(horizons.usual().labels(), ["20", "50", "100"]);
    }

    #[test]
    fn a_curve_ends_where_five_rows_are_left_and_a_shared_one_at_no_persons_time() {
        let times: Vec<f64> = (1..=60).map(|row| f64::from(row * 31) * if row % 2 == 0 { 1.0 } else { -1.0 }).collect();
        assert_eq!(Horizons::for_training(&times).unwrap().reach(), 56.0 * 31.0);
        let shared = Horizons::for_sharing(&times, 5).unwrap();
        assert_eq!(shared.times(), [200.0, 500.0, 800.0, 1200.0, 1500.0, 1600.0]);

        let trial: Vec<f64> = times.iter().map(|&time| if time.abs() > 1461.0 { -1461.0 } else { time }).collect();
        assert_eq!(Horizons::for_sharing(&trial, 5).unwrap().reach(), 1461.0);
        assert!(Horizons::for_training(&[1e-300; 9]).is_err());
    }
}
