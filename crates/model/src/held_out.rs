//! What a model's networks do on the rows that they have not seen.

use std::ops::Range;

use confero_statistics::{evenly, mean_and_sd};

use crate::{Hyperparameters, ensemble::Ensemble, mixing::mixed, recipes::Judged, site_data::SiteData};

/// Calibration looks at no more held-out rows than this.
const MOST_ROWS: usize = 20_000;
/// How many rows settle the figures that are only averages.
const SAMPLE_ROWS: usize = 2_000;
/// Averaging networks is never credited with removing more than this share of the squared error.
const MOST_GAIN: f64 = 0.5;

/// Some rows, and a predictor's `[rows, outputs]` for them in the networks' units.
#[derive(Clone, Default)]
pub(crate) struct RowOutputs {
    pub rows: Vec<usize>,
    pub outputs: Vec<f64>,
    /// `[folds]`: which of the rows each fold's network answered.
    spans: Vec<Range<usize>>,
}

pub(crate) struct FoldOutputs {
    /// Each by the one fold that has not seen it: its network, and any trees that were mixed in.
    pub unseen: RowOutputs,
    /// `[unseen rows]`, in the target's units.
    pub uncertainty: Vec<f64>,
    /// Each by one fold that was trained on it.
    pub seen: RowOutputs,
    /// Under least squares, what makes one network's errors those of the networks' average.
    pub shrinkage: f64,
    /// Under any other objective, how much of the loss over all unseen rows that average removes.
    pub averaged_away: f64,
}

impl FoldOutputs {
    pub(crate) fn of(data: &SiteData<'_>, members: &[Judged], settings: &Hyperparameters) -> Self {
        let mut unseen = RowOutputs::default();
        let mut seen = RowOutputs::default();
        let mut uncertainty = Vec::new();
        let mut disagreements = Vec::new();
        for (index, judged) in members.iter().enumerate() {
            let alone = Ensemble::new(vec![judged.member.clone()], settings);
            let rows = evenly(&judged.fold.held_out, MOST_ROWS / members.len());
            uncertainty.extend(unseen.add(&alone, data, &rows));
            disagreements.extend(disagreement(data, members, index, &rows));
            seen.add(&alone, data, &evenly(&judged.fold.fit, SAMPLE_ROWS / members.len()));
        }
        // In time, the networks of earlier folds have not seen a later fold's rows, and disagree for that reason.
        let (shrinkage, averaged_away) = match data.objective.is_least_squares() {
            _ if data.structure.times.is_some() => (1.0, 0.0),
            true => (shrinkage(&data.errors(&unseen.rows, &unseen.outputs), &disagreements), 0.0),
            false => (1.0, disagreements.iter().sum()),
        };
        Self { shrinkage, averaged_away, unseen, uncertainty, seen }
    }

    /// As if that fold had not been trained.
    pub(crate) fn without(&self, fold: usize) -> Self {
        let unseen = self.unseen.without(fold);
        let mut uncertainty = self.uncertainty.clone();
        uncertainty.drain(self.unseen.spans[fold].clone());
        let averaged_away = self.averaged_away * unseen.rows.len() as f64 / self.unseen.rows.len() as f64;
        Self { unseen, uncertainty, seen: self.seen.without(fold), shrinkage: self.shrinkage, averaged_away }
    }

    /// Gives `share` of the outputs to another predictor, which has these for the unseen and the seen rows.
    pub(crate) fn mix_in(&mut self, share: f64, unseen: &[f64], seen: &[f64]) {
        self.unseen.outputs = mixed(&self.unseen.outputs, unseen, share);
        self.seen.outputs = mixed(&self.seen.outputs, seen, share);
        // Averaging shrinks only the networks' part of the error.
        let kept = (1.0 - share).powi(2);
        self.shrinkage = self.shrinkage.powf(kept);
        self.averaged_away *= kept;
    }
}

impl RowOutputs {
    pub(crate) fn rows_by_fold(&self) -> impl Iterator<Item = &[usize]> {
        self.spans.iter().map(|span| &self.rows[span.clone()])
    }

    fn without(&self, fold: usize) -> Self {
        let width = self.outputs.len() / self.rows.len();
        let mut rest = Self::default();
        for (_, span) in self.spans.iter().enumerate().filter(|&(other, _)| other != fold) {
            rest.push(&self.rows[span.clone()], &self.outputs[span.start * width..span.end * width]);
        }
        rest
    }

    fn push(&mut self, rows: &[usize], outputs: &[f64]) {
        self.spans.push(self.rows.len()..self.rows.len() + rows.len());
        self.rows.extend(rows);
        self.outputs.extend(outputs);
    }

    /// Adds the ensemble's outputs for `rows`, and returns its u for them.
    fn add(&mut self, ensemble: &Ensemble, data: &SiteData<'_>, rows: &[usize]) -> Vec<f64> {
        let moments = ensemble.moments(&data.columns, &data.cells, rows);
        self.push(rows, &moments.means);
        moments.variances.into_iter().map(|variance| data.scaling.variance(variance)).collect()
    }
}

/// For each of `rows`, by how much one network's loss exceeds that of the average of all, which for numbers is the
/// variance among them. It is estimated from those that were trained on the row: all but `absent`.
fn disagreement(data: &SiteData<'_>, members: &[Judged], absent: usize, rows: &[usize]) -> Vec<f64> {
    let others = members.iter().enumerate().filter(|(index, _)| *index != absent).map(|(_, judged)| &judged.member);
    let outputs: Vec<Vec<f64>> = others.map(|member| member.outputs(&data.columns, &data.cells, rows)).collect();
    let count = outputs.len() as f64;
    let correction = if count > 1.0 { count * count / (count * count - 1.0) } else { 0.0 };
    let width = data.outputs();
    let excess = |row: usize| {
        let each = || outputs.iter().map(|outputs| &outputs[row * width..][..width]);
        let moments = |output: usize| mean_and_sd(each().map(|own| own[output]));
        match data.objective.is_least_squares() {
            _ if correction == 0.0 => 0.0,
            true => data.scaling.variance(correction * moments(0).1.powi(2)),
            false => {
                let loss = |outputs: &[f64]| data.objective.loss(outputs, data.scaled_targets[rows[row]].into());
                let average: Vec<f64> = (0..width).map(|output| moments(output).0).collect();
                correction * (each().map(loss).sum::<f64>() / count - loss(&average))
            }
        }
    };
    (0..rows.len()).map(excess).collect()
}

/// Each row is held out by one network, which errs more than the average of all: by the variance among them (Krogh and
/// Vedelsby, 1995). Networks agree more on rows that they have seen, so this errs on the side of wide intervals.
fn shrinkage(errors: &[f64], disagreements: &[f64]) -> f64 {
    // Roots, so that a few outlying rows do not set the ratio.
    let typical_error: f64 = errors.iter().map(|error| error.abs()).sum();
    let typical_disagreement: f64 = disagreements.iter().map(|variance| variance.sqrt()).sum();
    (1.0 - (typical_disagreement / typical_error.max(f64::MIN_POSITIVE)).powi(2).min(MOST_GAIN)).sqrt()
}
