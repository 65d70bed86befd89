//! Smooth fits of a site's rows, and mixes of them with the networks.

use std::collections::HashMap;

use confero_net::Key;
use confero_smooth::{Dependence, Fit, Part, Problem};
use confero_split::{Fold, Split};
use confero_statistics::evenly;
use rand::Rng;

use crate::{
    Hyperparameters, TrainSettings,
    encoding::Encoding,
    ensemble::EncodedNetwork,
    held_out::FoldOutputs,
    hyperparameters::Stream,
    mixing::mixed,
    recipes::default::FOLDS,
    site_data::SiteData,
    student::Guidance,
    supplement::{Addend, Supplement, Taught},
};

/// A smooth fit takes no more rows than this, nor more rows times outputs than that.
const MOST_ROWS: usize = 20_000;
const MOST_CELLS: usize = 400_000;

/// A predictor beside the networks, judged on the rows that they were judged on.
#[derive(Clone)]
pub(crate) struct Tried {
    pub supplement: Supplement,
    /// `[rows, outputs]` in the networks' units, for the rows of [`FoldOutputs::unseen`] and of [`FoldOutputs::seen`].
    pub unseen: Vec<f64>,
    pub seen: Vec<f64>,
}

/// A smooth fit to some of a site's rows.
pub(crate) struct Smooth {
    rows: Vec<usize>,
    encoding: Encoding,
    pub fit: Fit,
}

impl Smooth {
    /// A student's copies guide the fit.
    pub(crate) fn fit(
        data: &SiteData<'_>,
        rows: &[usize],
        settings: &TrainSettings,
        guidance: Option<Guidance<'_>>,
    ) -> Self {
        let folds = folds_of_networks(data, rows, settings);
        let rows = evenly(rows, MOST_ROWS.min(MOST_CELLS / data.outputs()));
        let encoding = Encoding::new(data, settings.recipe.smooth_style());
        let targets: Vec<f64> = rows.iter().map(|&row| data.scaled_targets[row].into()).collect();
        let normals = data.secret.as_ref().map(|secret| {
            |count: usize| {
                let mut noise = secret.normals("mean");
                (0..count).map(|_| noise.draw()).collect()
            }
        });
        // The same random features in each retraining, so that the lasting noise is the same function.
        let lasting_key = data.secret.as_ref().map(|secret| Key::new(secret.lasting("smooth").next_u64()));
        let problem = Problem {
            inputs: &encoding.encode(&data.columns, &data.cells, &rows),
            sources: &encoding.sources(&data.columns),
            rows: &Vec::from_iter(0..rows.len()),
            targets: &targets,
            guides: &guidance.map_or_else(Vec::new, |guidance| guidance.guides(data.table, &rows)),
            dependence: &dependence(data, &rows, &targets, &folds),
            is_linear: settings.recipe.is_linear,
            key: lasting_key.unwrap_or(settings.key(Stream::Smooth)),
            normals: normals.as_ref().map(|normals| normals as _),
        };
        let fit = data.objective.fit_smooth(&problem, guidance.as_ref().map(Guidance::intercept_scale));
        Self { rows, encoding, fit }
    }

    /// Its perturbation, with `variance` times that of the posterior. It is empty unless the table has a secret.
    pub(crate) fn noise(&self, variance: f64) -> Supplement {
        let member =
            self.fit.perturbation.clone().map(|network| EncodedNetwork { encoding: self.encoding.clone(), network });
        Supplement {
            own: Vec::from_iter(member.map(|member| Addend { weight: variance.sqrt(), member })),
            taught: None,
        }
    }

    /// `[table rows]`, with 0 for a row that it was not fitted to.
    pub(crate) fn leverages(&self, table_rows: usize) -> Vec<f64> {
        let mut leverages = vec![0.0; table_rows];
        self.rows.iter().zip(&self.fit.leverages).for_each(|(&row, &leverage)| leverages[row] = leverage);
        leverages
    }

    /// `taught` is the guides under the fit's weights.
    pub(crate) fn judge(&self, taught: Option<Taught>, data: &SiteData<'_>, held_out: &FoldOutputs) -> Tried {
        let member = EncodedNetwork { encoding: self.encoding.clone(), network: self.fit.network.clone() };
        let supplement = Supplement { own: vec![Addend { weight: 1.0, member }], taught };
        let width = data.outputs();
        let outputs = |rows: &[usize]| supplement.outputs(data.table, &data.columns, &data.cells, rows, width);

        let mut changes: Vec<&[f64]> = vec![&[]; data.truths.values.len()];
        self.rows.iter().zip(self.fit.left_out_changes.chunks_exact(width)).for_each(|(&row, own)| changes[row] = own);
        let mut unseen = outputs(&held_out.unseen.rows);
        for (outputs, &row) in unseen.chunks_exact_mut(width).zip(&held_out.unseen.rows) {
            outputs.iter_mut().zip(changes[row]).for_each(|(output, change)| *output += change);
        }
        Tried { seen: outputs(&held_out.seen.rows), unseen, supplement }
    }
}

/// None for independent rows, which are better left out one by one.
fn folds_of_networks(data: &SiteData<'_>, rows: &[usize], settings: &Hyperparameters) -> Vec<Fold> {
    if data.structure.groups.is_none() && data.structure.times.is_none() {
        return Vec::new();
    }
    Split::new(rows, &data.structure, &mut settings.key(Stream::Split).rng()).folds(FOLDS, usize::MAX).collect()
}

/// `targets` are those of `rows`, by whose positions the outcome goes.
fn dependence(data: &SiteData<'_>, rows: &[usize], targets: &[f64], folds: &[Fold]) -> Dependence {
    let position_of: HashMap<usize, usize> = rows.iter().copied().zip(0..).collect();
    let positions = |rows: &[usize]| rows.iter().filter_map(|row| position_of.get(row)).copied().collect();
    let parts = folds.iter().map(|fold| Part { fit: positions(&fold.fit), left_out: positions(&fold.held_out) });
    let groups = data.structure.grouped(rows).iter().map(|group| positions(group)).collect();
    Dependence::new(groups, parts.collect(), targets)
}

impl Tried {
    /// The networks and trees themselves, with nothing added.
    pub(crate) fn of_ensemble(held_out: &FoldOutputs) -> Self {
        Self {
            supplement: Supplement::default(),
            unseen: held_out.unseen.outputs.clone(),
            seen: held_out.seen.outputs.clone(),
        }
    }

    /// `share` of `other`, and the rest of `self`.
    pub(crate) fn mix(self, other: Self, share: f64) -> Self {
        let mut supplement = Supplement::default();
        supplement.add(1.0 - share, self.supplement);
        supplement.add(share, other.supplement);
        Self {
            supplement,
            unseen: mixed(&self.unseen, &other.unseen, share),
            seen: mixed(&self.seen, &other.seen, share),
        }
    }
}
