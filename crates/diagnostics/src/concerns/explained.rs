//! How much of the variance of the target's ranks one column explains.

use confero_statistics::Ranking;
use confero_table::Levels;
/// The square of Spearman's correlation, which sees through a change of unit or a logarithm. NaN if it says nothing.
pub(super) fn explained_by_order(values: &[f64], targets: &[f64]) -> f64 {
    if values.len() < FEWEST_ROWS {
        return f64::NAN;
    }
    let [values, targets] = [values, targets].map(centred_ranks);
    dot(&values, &targets).powi(2) / (dot(&values, &values) * dot(&targets, &targets))
}

/// Fewer rows show these signs by chance.
const FEWEST_ROWS: usize = 20;

/// The share of variance that lies between levels, adjusted for how many there are. NaN if it says nothing.
pub(super) fn explained_by_levels(levels: &Levels, targets: &[f64], sample: &[usize]) -> f64 {
    let filled = sample.iter().filter(|&&row| levels.text(row).is_some());
    let (codes, targets): (Vec<u32>, Vec<f64>) = filled.map(|&row| (levels.codes()[row], targets[row])).unzip();
    let ranks = centred_ranks(&targets);
    let mut rows: Vec<(u32, f64)> = codes.into_iter().zip(ranks.iter().copied()).collect();
    rows.sort_by_key(|&(code, _)| code);
    let mut within = 0.0;
    let mut freedom = 0;
    for level in rows.chunk_by(|a, b| a.0 == b.0) {
        let mean = level.iter().map(|(_, rank)| rank).sum::<f64>() / level.len() as f64;
        within += level.iter().map(|(_, rank)| (rank - mean).powi(2)).sum::<f64>();
        freedom += level.len() - 1;
    }
    if freedom < FEWEST_ROWS {
        return f64::NAN;
    }
    1.0 - (within / freedom as f64) / (dot(&ranks, &ranks) / (rows.len() - 1) as f64)
}

fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let ranking = Ranking::of(values.iter().copied());
    values.iter().map(|&value| ranking.share_below(value) - 0.5).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
