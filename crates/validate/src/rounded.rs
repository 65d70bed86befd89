//! A validation with its figures rounded.

use crate::{
    Estimate, Validation,
    assessment::Assessment,
    precision::{Step, round, round_share, rounded_share, two_digits},
    statistics::Scale,
};

impl Scale {
    /// For a mean of `rows` predictions or truths.
    fn step(self, mean: Estimate, rows: usize) -> Step {
        match self {
            Self::TargetUnits => Step::of(mean),
            Self::Probability => Step::of_share(mean, rows),
        }
    }
}

impl Validation {
    /// The other figures are rounded where they are made.
    pub(crate) fn rounded(mut self) -> Self {
        let (scale, rows) = (self.card().scale, self.rows);
        self.overall.iter_mut().for_each(|overall| overall.round(scale, rows));
        for bin in &mut self.calibration_curve {
            let step = scale.step(bin.observed, bin.rows);
            bin.observed = step.round(bin.observed);
            bin.predicted = match scale {
                Scale::TargetUnits => step.nearest(bin.predicted),
                Scale::Probability => two_digits(bin.predicted),
            };
        }
        for subgroup in &mut self.subgroups {
            let rows = subgroup.rows;
            round_share(&mut subgroup.unfamiliar, rows);
            subgroup.assessment.iter_mut().for_each(|assessment| assessment.round(scale, rows));
            subgroup.error_ratio = subgroup.error_ratio.map(|it| Step::within(it / (rows as f64).sqrt()).nearest(it));
        }
        for importance in &mut self.importance {
            importance.error_growth.iter_mut().chain([&mut importance.movement]).for_each(round);
        }
        round_share(&mut self.drift.unfamiliar, rows);
        for column in &mut self.drift.columns {
            for share in [&mut column.far_out, &mut column.unseen, &mut column.empty] {
                *share = rounded_share((*share * rows as f64).round() as usize, rows);
            }
            column.mended = column.mended.map(|share| Step::TENTH.nearest(share));
            column.changed_share = column.changed_share.map(|share| Step::TENTH.nearest(share));
            column.moves.iter_mut().for_each(|moves| *moves = Step::within(*moves / 5.0).nearest(*moves));
            column.shift = column.shift.map(|shift| Step::TENTH.nearest(shift));
        }
        for site in &mut self.sites {
            site.weight = Step::HUNDREDTH.nearest(site.weight);
            for benefit in site.learned.iter_mut().flat_map(|learned| &mut learned.benefit) {
                benefit.gain = Step::HUNDREDTH.nearest(benefit.gain);
                benefit.chance_better = Step::HUNDREDTH.nearest(benefit.chance_better);
            }
            let teachers = site.learned.iter_mut().flat_map(|learned| &mut learned.teachers);
            teachers.for_each(|teacher| teacher.weight = Step::HUNDREDTH.nearest(teacher.weight));
        }
        self
    }
}

impl Assessment {
    pub(crate) fn round(&mut self, scale: Scale, rows: usize) {
        for errors in &mut self.errors {
            for (measure, estimate) in &mut errors.measures {
                if measure.is_share() { round_share(estimate, rows) } else { round(estimate) }
            }
            errors.gain.iter_mut().for_each(round);
        }
        self.calibration.round(scale.step(self.calibration.bias, rows));
        for coverage in &mut self.coverage {
            round_share(&mut coverage.share, coverage.rows);
            coverage.size = two_digits(coverage.size);
        }
    }
}
