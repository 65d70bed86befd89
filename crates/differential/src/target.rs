//! The target's own distribution, from which a fit starts.

use confero_curator::{Curator, CuratorError, Statistic};
use confero_equation::{Input, Reading};
use confero_task::{
    Baseline, Bounds, Classes, FEWEST_AT_RISK, Horizons, LifeTable, NumberSummary, TargetKind, TargetSummary,
};

use crate::{
    domain::{Plan, Values},
    marginal::Marginal,
};

/// Of what a time to an event costs, finding how long rows are followed takes this share, and the life table the rest.
const SHARE_OF_FOLLOW_UP: f64 = 0.25;

/// The best fit without inputs, and the sizes that steer a descent from there.
pub(crate) struct Start {
    pub summary: TargetSummary,
    /// `[outputs]`.
    pub intercepts: Vec<f64>,
    pub baseline: Option<Baseline>,
    /// Of a row's loss, along an output.
    pub curvature: f64,
    /// A row's residual counts in full up to this size, if its inputs are of the usual size.
    pub usual_residual: f64,
}

impl Start {
    /// Spends `share` of the budget.
    pub fn measure(curator: &mut Curator, plan: &Plan, persons: f64, share: f64) -> Result<Self, CuratorError> {
        match (plan.task.kind(), &plan.target.values) {
            (TargetKind::Duration, Values::Range(range)) => Self::of_times(curator, plan, range.high, persons, share),
            (_, values) => Ok(Self::of(&Marginal::measure(curator, &plan.target, persons, share)?, values, persons)),
        }
    }

    fn of(Marginal { centre, sd, shares, .. }: &Marginal, values: &Values, persons: f64) -> Self {
        let Values::Levels(names) = values else {
            let bounds = if let Values::Range(it) = values { (Some(it.low), Some(it.high)) } else { (None, None) };
            let summary = NumberSummary { mean: *centre, sd: *sd, bounds: Bounds::declared(bounds.0, bounds.1) };
            let summary = TargetSummary::Regression(summary);
            return Self {
                summary,
                intercepts: vec![*centre],
                baseline: None,
                curvature: 1.0,
                usual_residual: 0.6 * sd,
            };
        };
        let counts = shares.iter().map(|share| (share * persons).round() as u64).collect();
        Self {
            summary: TargetSummary::Classification(Classes { names: names.clone(), counts }),
            intercepts: match shares[..] {
                [first, second] => vec![(second / first).ln()],
                _ => shares.iter().map(|share| share.ln()).collect(),
            },
            baseline: None,
            curvature: shares.iter().map(|share| share * (1.0 - share)).fold(0.0, f64::max) + 0.02,
            usual_residual: if shares.len() == 2 { 0.4 } else { 0.6 },
        }
    }

    fn of_times(
        curator: &mut Curator,
        plan: &Plan,
        longest: f64,
        persons: f64,
        share: f64,
    ) -> Result<Self, CuratorError> {
        let followed =
            Marginal::of_range(curator, &plan.target, Reading::Distance(0.0), persons, SHARE_OF_FOLLOW_UP * share)?;
        let (centre, sd) = (followed.centre, followed.sd);
        let ends = [centre / 4.0, 0.6 * centre, centre, centre + 0.8 * sd, centre + 1.6 * sd];
        let all = Horizons::round_up_to(longest, ends).expect("the range is one of times");
        let times = all.times();
        // Times at which follow-up ended are negative, so one histogram counts both kinds.
        let edges: Vec<f64> = times.iter().rev().map(|time| -time).chain([0.0]).chain(times.iter().copied()).collect();
        let input = &Input::plain(&plan.target.name, Reading::Number);
        let counts =
            curator.release(Statistic::Histogram { input, edges: &edges }, (1.0 - SHARE_OF_FOLLOW_UP) * share)?;
        let (censored, events) = counts.sums.split_at(times.len() + 1);
        let ended = |period: usize| [events[period], censored[times.len() - period]];
        let left_after = |period: usize| (period + 1..times.len()).flat_map(ended).sum::<f64>() + censored[0];
        let is_reached = |&period: &usize| {
            left_after(period) >= FEWEST_AT_RISK as f64 + counts.sd * ((2 * (times.len() - period) - 1) as f64).sqrt()
        };
        let periods = 0..(0..times.len()).take_while(is_reached).count().max(1);
        let count = |kind: usize| Vec::from_iter(periods.clone().map(|period| ended(period)[kind].round() as u64));
        let (events, censored) = (count(0), count(1));
        let remaining = (left_after(periods.end - 1).round() as u64).max(FEWEST_AT_RISK as u64);
        let mut left = (events.iter().chain(&censored).sum::<u64>() + remaining) as f64;
        let share_of_events = events.iter().sum::<u64>() as f64 / left;
        let steps = events.iter().zip(&censored).map(|(&events, &censored)| {
            left -= (events + censored) as f64;
            (events as f64 + 0.3 * counts.sd.max(1.0)) / (left + (events + censored) as f64 / 2.0)
        });
        let baseline = Some(Baseline::of_steps(steps));
        let table = LifeTable { horizons: all.labels()[periods].to_vec(), events, censored, remaining };
        Ok(Self {
            summary: TargetSummary::Survival(table),
            intercepts: vec![0.0],
            baseline,
            curvature: share_of_events + 0.05,
            usual_residual: 0.3 + 0.4 * share_of_events,
        })
    }
}
