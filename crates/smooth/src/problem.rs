//! What a smooth fit is given and what it gives, for numbers and for classes.

use confero_net::{Inputs, Key, Network};
use nalgebra::{DMatrix, DVector};
use rand::Rng;

use crate::{
    Dependence,
    basis::Selection,
    evidence::{GuideGroup, Prior},
};

/// Where guides are given, the inputs are expected to explain this share of what they would alone.
const REACH_BESIDE_GUIDES: f64 = 0.3;

/// Where an input comes from.
#[derive(Debug, Clone, Copy)]
pub struct Source {
    /// Inputs of one column are neighbours, and count or fade together.
    pub column: usize,
    /// What makes a step of this input comparable to one deviation of a number.
    pub size: f64,
}

/// Functions that are thought to explain the target, in units of its standard deviation, or as logits.
pub struct Guide {
    /// `[functions][rows, outputs]`.
    pub values: Vec<Vec<f64>>,
    /// What each function's weight is expected to be, and by about how much it may differ.
    pub expected: f64,
    pub scale: f64,
}

pub struct Problem<'a> {
    pub inputs: &'a dyn Inputs,
    /// `[inputs]`.
    pub sources: &'a [Source],
    pub rows: &'a [usize],
    /// `[rows]`.
    pub targets: &'a [f64],
    pub guides: &'a [Guide],
    pub dependence: &'a Dependence,
    /// Whether the fit has no random units, and so is linear in the inputs.
    pub is_linear: bool,
    pub key: Key,
    /// Standard normal numbers for a [`Fit::perturbation`], if one is wanted. It is called with how many.
    pub normals: Option<&'a (dyn Fn(usize) -> Vec<f64> + Sync)>,
}

/// A prediction is the network's output plus the guides' functions under their weights, all in the targets' unit.
pub struct Fit {
    pub network: Network,
    /// `[guides][functions, outputs]`.
    pub guide_weights: Vec<Vec<f64>>,
    /// `[rows, outputs]`: how each output would change had its row been left out, with the rest of its part.
    pub left_out_changes: Vec<f64>,
    pub log_evidence: f64,
    /// The power to put on a ratio of evidences: 1 for normal errors, and less for heavy tails.
    pub trust: f64,
    /// `[rows]`: how much of its own target each row's outputs follow. They sum to the effective number of parameters.
    pub leverages: Vec<f64>,
    /// A draw from the posterior, less its mean. Added to a fit, it hides what any one row has done to it (Wang,
    /// Fienberg and Smola, 2015).
    pub perturbation: Option<Network>,
}

/// The functions of all guides, for one output.
pub(crate) struct Guides {
    /// `[rows, functions]`, each less its centre.
    pub values: DMatrix<f64>,
    /// `[functions]` each.
    pub centres: DVector<f64>,
    pub expected: DVector<f64>,
}

impl Problem<'_> {
    pub(crate) fn guides_for(&self, output: usize, outputs: usize) -> Guides {
        let functions: Vec<&Vec<f64>> = self.guides.iter().flat_map(|guide| &guide.values).collect();
        let value = |row: usize, function: usize| functions[function][row * outputs + output];
        let rows = self.rows.len();
        let mean = |function, _| (0..rows).map(|row| value(row, function)).sum::<f64>() / rows as f64;
        let centres = DVector::from_fn(functions.len(), mean);
        let expected = self.guides.iter().flat_map(|guide| guide.values.iter().map(|_| guide.expected));
        Guides {
            values: DMatrix::from_fn(rows, functions.len(), |row, function| value(row, function) - centres[function]),
            expected: DVector::from_vec(expected.collect()),
            centres,
        }
    }

    /// From `[outputs][functions of all guides]` to [`Fit::guide_weights`].
    pub(crate) fn by_guide(&self, weights: &[DVector<f64>]) -> Vec<Vec<f64>> {
        let mut all = (0..weights[0].len()).flat_map(|function| weights.iter().map(move |output| output[function]));
        self.guides.iter().map(|guide| all.by_ref().take(guide.values.len() * weights.len()).collect()).collect()
    }

    /// Before it is tuned. `reach` is how far the inputs are expected to move an output, were there no guides.
    pub(crate) fn prior(&self, selection: &Selection, reach: f64, rng: &mut impl Rng) -> Prior {
        let sources: Vec<Source> = selection.kept.iter().map(|&input| self.sources[input]).collect();
        let by_column = sources.chunk_by(|a, b| a.column == b.column).enumerate();
        let columns = by_column.flat_map(|(column, inputs)| inputs.iter().map(move |_| column)).collect();
        let sizes = sources.iter().map(|source| source.size).collect();
        let mut groups: Vec<GuideGroup> = Vec::new();
        for guide in self.guides {
            let start = groups.last().map_or(0, |group| group.columns.end);
            groups.push(GuideGroup { columns: start..start + guide.values.len(), scale: guide.scale });
        }
        let reach = if groups.is_empty() { reach } else { reach * REACH_BESIDE_GUIDES };
        let prior = Prior::new(columns, sizes, groups, reach, rng);
        if self.is_linear { prior.without_units() } else { prior }
    }
}
