//! The fit to numbers: from rows with targets to a network, and to its errors on rows left out.

use nalgebra::{DMatrix, DVector};
use rand::Rng;

use crate::{
    Fit, Problem,
    basis::{Basis, Selection},
    evidence::{Rows, trust},
    problem::Guides,
    ridge::Ridge,
};

/// Few rows leave it open how much the inputs explain. So fits are averaged whose priors expect more and less.
const REACHES: [f64; 2] = [1.0, 0.5];

/// A fit under one tuned prior, to standardised targets.
struct Tuned {
    basis: Basis,
    ridge: Ridge,
    /// `[functions of all guides]`: how far each weight lies from the one expected.
    departures: DVector<f64>,
}

impl Problem<'_> {
    pub fn fit(&self) -> Fit {
        let targets = DVector::from_column_slice(self.targets);
        let centre = targets.mean();
        let sd = (targets.add_scalar(-centre).norm_squared() / targets.len() as f64).sqrt();
        let standardised = targets.map(|target| if sd > 0.0 { (target - centre) / sd } else { 0.0 });

        let Guides { values: guides, centres: guide_centres, expected } = self.guides_for(0, 1);
        let unexplained = standardised - &guides * &expected;

        let selection = Selection::new(self.inputs, self.rows, unexplained.as_slice());
        let rows = Rows { values: selection.read(self.inputs, self.rows), guides, targets: unexplained };
        let mut rng = self.key.rng();
        let fits = REACHES.map(|reach| self.tuned(&selection, &rows, reach, &mut rng));
        let count = fits.len() as f64;
        let mean = |of: fn(&Tuned) -> &DVector<f64>| fits.iter().map(of).sum::<DVector<f64>>() / count;

        let guide_weights = (expected + mean(|fit| &fit.departures)) * sd;
        let (basis, weights) = Basis::sum(fits.iter().map(|fit| (&fit.basis, &fit.ridge.weights)));
        let mut weights = weights * (sd / count);
        weights[0] += centre - guide_weights.dot(&guide_centres);
        let left_out_errors = mean(|fit| &fit.ridge.left_out_errors);
        let perturbation = self.normals.map(|normals| {
            let Tuned { basis, ridge, .. } = &fits[0];
            let weights = ridge.deviation(&normals(ridge.weights.len())) * sd;
            basis.network(&selection, &DMatrix::from_columns(&[weights]))
        });
        Fit {
            perturbation,
            leverages: mean(|fit| &fit.ridge.leverages).data.into(),
            network: basis.network(&selection, &DMatrix::from_columns(&[weights])),
            guide_weights: self.by_guide(&[guide_weights]),
            left_out_changes: ((&left_out_errors - mean(|fit| &fit.ridge.errors)) * sd).data.into(),
            log_evidence: fits.iter().map(|fit| fit.ridge.log_evidence).sum::<f64>() / count,
            trust: trust(&left_out_errors),
        }
    }

    fn tuned(&self, selection: &Selection, rows: &Rows, reach: f64, rng: &mut impl Rng) -> Tuned {
        let mut prior = self.prior(selection, reach, rng);
        prior.tune(rows, self.dependence, rng);
        let basis = prior.basis();
        let features = prior.features(&basis, &rows.values, &rows.guides, &basis.signed_units(&rows.values));
        let ridge = Ridge::robust(&features, &rows.targets, prior.noise(), self.dependence);
        let scales = DVector::from_vec(prior.guide_scales());
        let departures = ridge.weights.rows_range(basis.len()..).component_mul(&scales);
        Tuned { basis, ridge, departures }
    }
}
