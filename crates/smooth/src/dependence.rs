//! Rows that are not independent: how much each counts, and which are left out together.

use nalgebra::DVector;
use rand::{
    Rng,
    seq::{IndexedRandom, index},
};

/// Rows to fit on, and rows that such a fit is judged by.
pub struct Part {
    pub fit: Vec<usize>,
    pub left_out: Vec<usize>,
}

/// Rows are positions among a problem's.
pub struct Dependence {
    /// Each group's rows, and the weight of each of them.
    groups: Vec<(Vec<usize>, f64)>,
    /// A row that is in none of these is left out alone.
    pub(crate) parts: Vec<Part>,
}

impl Dependence {
    /// Independent rows.
    pub const NONE: Self = Self { groups: Vec::new(), parts: Vec::new() };

    /// `groups` is empty, or has every row once. The m rows of a group count as m / (1 + (m − 1) ρ) independent ones
    /// (Kish, 1965), where ρ is the correlation of the `targets` within groups. That of the errors is as a rule lower,
    /// but would differ between fits whose evidence is compared.
    pub fn new(groups: Vec<Vec<usize>>, parts: Vec<Part>, targets: &[f64]) -> Self {
        let correlation = correlation_within(&groups, targets);
        let weigh = |rows: Vec<usize>| {
            let weight = 1.0 / (1.0 + (rows.len() - 1) as f64 * correlation);
            (rows, weight)
        };
        Self { groups: groups.into_iter().map(weigh).collect(), parts }
    }

    /// `[rows]`: the power to put on each row's likelihood.
    pub(crate) fn weights(&self, rows: usize) -> DVector<f64> {
        let mut weights = DVector::repeat(rows, 1.0);
        for (rows, weight) in &self.groups {
            rows.iter().for_each(|&row| weights[row] = *weight);
        }
        weights
    }

    /// At most `most` of the `rows`, with no more of a group than it counts for.
    pub(crate) fn sample(&self, rows: usize, most: usize, rng: &mut impl Rng) -> Vec<usize> {
        let mut eligible: Vec<usize> = if self.groups.is_empty() { (0..rows).collect() } else { Vec::new() };
        for (rows, weight) in &self.groups {
            eligible.extend(rows.sample(rng, ((rows.len() as f64 * weight) as usize).max(1)));
        }
        index::sample(rng, eligible.len(), eligible.len().min(most)).into_iter().map(|at| eligible[at]).collect()
    }
}

/// One less the share of the variance that lies within groups, from 0 to 1.
fn correlation_within(groups: &[Vec<usize>], targets: &[f64]) -> f64 {
    let squares = |values: Vec<f64>| DVector::from_vec(values).variance();
    let of_group = |rows: &Vec<usize>| rows.len() as f64 * squares(rows.iter().map(|&row| targets[row]).collect());
    let within = groups.iter().map(of_group).sum::<f64>() / (targets.len() - groups.len()) as f64;
    let correlation = 1.0 - within / squares(targets.to_vec());
    if correlation.is_nan() { 0.0 } else { correlation.clamp(0.0, 1.0) }
}

#[cfg(test)]
mod tests {
    use confero_net::{Key, Matrix};

    use super::*;
    use crate::{Problem, Source, standard_normal};

    const PERSONS: usize = 40;

    /// Each of the persons has `copies` equal rows, and a target that is noise. Returns the mean squared left-out error
    /// and the evidence.
    fn fit(copies: usize, dependence: impl Fn(Vec<Vec<usize>>, &[f64]) -> Dependence) -> (f64, f64) {
        let mut rng = Key::new(0).rng();
        let persons: Vec<[f64; 4]> = (0..PERSONS).map(|_| [(); 4].map(|()| standard_normal(&mut rng))).collect();
        let rows: Vec<usize> = (0..PERSONS * copies).collect();
        let values = rows.iter().flat_map(|row| &persons[row / copies][1..]).map(|&value| value as f32);
        let inputs = Matrix::new(3, values.collect());
        let targets: Vec<f64> = rows.iter().map(|row| persons[row / copies][0]).collect();
        let dependence = &dependence(rows.chunks(copies).map(<[_]>::to_vec).collect(), &targets);
        let sources = &[0, 1, 2].map(|column| Source { column, size: 1.0 });
        let key = Key::new(1);
        let fit = Problem {
            is_linear: false,
            inputs: &inputs,
            sources,
            rows: &rows,
            targets: &targets,
            guides: &[],
            dependence,
            key,
            normals: None,
        }
        .fit();
        let outputs = fit.network.predict(&inputs, &rows);
        let square = |row: usize| (f64::from(outputs[row]) + fit.left_out_changes[row] - targets[row]).powi(2);
        ((0..rows.len()).map(square).sum::<f64>() / rows.len() as f64, fit.log_evidence)
    }

    fn by_person(groups: Vec<Vec<usize>>, targets: &[f64]) -> Dependence {
        let others = |own: &Vec<usize>| (0..targets.len()).filter(|row| !own.contains(row)).collect();
        let parts = groups.iter().map(|own| Part { fit: others(own), left_out: own.clone() }).collect();
        Dependence::new(groups, parts, targets)
    }

    #[test]
    fn copies_of_a_persons_row_flatter_neither_the_left_out_error_nor_the_evidence() {
        let (error, evidence) = fit(1, |_, _| Dependence::NONE);
        let (grouped_error, grouped_evidence) = fit(3, by_person);
        assert!((grouped_error / error - 1.0).abs() < 0.1, "{grouped_error} is not {error}");
        assert!((grouped_evidence - evidence).abs() < 1.0, "{grouped_evidence} is not {evidence}");
        assert!(fit(3, |_, _| Dependence::NONE).0 < error / 4.0);
    }
}
