//! Judges a plan's claims by its results.

use confero_report::{Cell, Sheet, four_digits};
use confero_trial::OverSeeds;

use super::results::{Results, Runs};
use crate::plan::{Check, Goal};

impl Check {
    /// The figure and its bounds; `None` if the run lacks what they need.
    fn figure(&self, runs: &Runs<'_>, siblings: &[Runs<'_>]) -> Option<(f64, [Option<f64>; 2])> {
        let mut base = OverSeeds { mean: 1.0, sd: None, seeds: 1 };
        if self.is_ratio() {
            let variant = self.over_variant.as_ref().unwrap_or(&runs.arm.variant);
            let other =
                siblings.iter().find(|other| other.arm.variant == *variant && other.arm.noise == runs.arm.noise)?;
            base = other.summary(self.over_method.unwrap_or(self.method), self.measure)?;
        }
        let bounds = match self.goal {
            Goal::Between(least, most) => [least, most],
            Goal::WithinSeedNoise => [Some(1.0 - base.sd? / base.mean), Some(1.0 + base.sd? / base.mean)],
        };
        Some((runs.mean(self.method, self.measure)? / base.mean, bounds))
    }
}

impl Results<'_> {
    pub(super) fn checks(&self) -> Option<Sheet> {
        let note = "A check is not judged if the run lacks the variant, the figure or the second seed that it needs.";
        let mut sheet = Sheet::new("Checks", note, &["Claim", "Data set", "Arm"], ["Found", "Goal", "Outcome"]);
        for check in &self.plan.checks {
            for siblings in &self.runs {
                let concerns = |runs: &&Runs<'_>| check.variant.as_ref().is_none_or(|name| *name == runs.arm.variant);
                for runs in siblings.iter().filter(concerns) {
                    sheet.push(&[&check.claim, &runs.dataset.name, &runs.label], judged(check.figure(runs, siblings)));
                }
            }
        }
        (!sheet.is_empty()).then_some(sheet)
    }
}

fn judged(found: Option<(f64, [Option<f64>; 2])>) -> [Cell; 3] {
    let Some((value, [least, most])) = found else { return [Cell::DASH, Cell::DASH, "not judged"].map(Cell::from) };
    let holds = least.is_none_or(|least| value >= least) && most.is_none_or(|most| value <= most);
    let bounds = [("at least", least), ("at most", most)];
    let goal: Vec<_> =
        bounds.iter().filter_map(|(side, bound)| Some(format!("{side} {}", four_digits((*bound)?)))).collect();
    [
        four_digits(value).into(),
        goal.join(", ").into(),
        Cell { bold: !holds, ..if holds { "holds" } else { "MISSED" }.into() },
    ]
}
