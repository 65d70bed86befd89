//! Signs that the rows are those that a model was trained on, which would flatter it. No model holds a row, so only
//! signs can be had.

use confero_statistics::mean_and_sd;
use confero_task::Truths;
use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::{Estimate, cases::Cases, sites::SiteFacts, statistics::mean};

/// The chance that other rows of a site's own population have means as near to its own.
const FALSE_ALARMS: f64 = 1e-3;
const MOST_COLUMNS: usize = 50;
const MOST_ROWS: usize = 20_000;
/// An error is suspect if it is clearly under this share of every site's own on held-out rows.
const SUSPECT_ERROR: f64 = 0.6;

/// Why the rows look like training rows, if they do.
pub(crate) fn sign_of_training_rows(
    cases: &Cases,
    truths: Option<&Truths<'_>>,
    error: Option<Estimate>,
    sites: &[SiteFacts],
) -> Option<String> {
    let all: Vec<&SiteFacts> = sites.iter().collect();
    let mut candidates = all.chunks(1).chain((all.len() > 1).then_some(&all[..]));
    let by_means = candidates.find_map(|sites| {
        let whose = if let [site] = sites { format!("site {:?}", site.name) } else { "all sites together".to_owned() };
        if truths.is_some_and(|truths| has_same_targets(truths, sites)) {
            return Some(format!("their number and the mean of their truth are those of {whose}"));
        }
        let is_near = chance_of_nearer_means(cases, sites)? < FALSE_ALARMS / all.len() as f64;
        is_near.then(|| format!("their columns' means are nearer to those of {whose} than other rows' would be"))
    });
    let is_suspect =
        |site: &SiteFacts| site.target.zip(error).is_some_and(|(own, error)| error.upper < SUSPECT_ERROR * own.rmse);
    let is_too_good = !sites.is_empty() && sites.iter().all(is_suspect);
    by_means.or(is_too_good.then(|| "the error is far below the one on rows that were held out in training".to_owned()))
}

fn rows_of(sites: &[&SiteFacts]) -> f64 {
    sites.iter().map(|site| site.rows as f64).sum()
}

/// Over the rows of all `sites`, if each tells its own.
fn pooled(sites: &[&SiteFacts], mean: impl Fn(&SiteFacts) -> Option<f64>) -> Option<f64> {
    sites.iter().map(|site| Some(mean(site)? * site.rows as f64 / rows_of(sites))).sum()
}

fn has_same_targets(Truths { values, .. }: &Truths<'_>, sites: &[&SiteFacts]) -> bool {
    let (ours, sd) = mean_and_sd(values.iter().copied());
    let theirs = pooled(sites, |site| Some(site.target?.mean));
    rows_of(sites) == values.len() as f64 && theirs.is_some_and(|theirs| (ours - theirs).abs() < 1e-6 * sd)
}

/// Two tables that share most of their rows differ less than two samples do. This is the lower tail of Hotelling's
/// test, so it also finds a table that holds the training rows among a few more, or is a large part of them.
fn chance_of_nearer_means(cases: &Cases, sites: &[&SiteFacts]) -> Option<f64> {
    let rows = cases.rows().min(MOST_ROWS);
    let mut differences = Vec::new();
    let mut deviations = Vec::new();
    for (name, column) in cases.features.columns() {
        let Some(theirs) = pooled(sites, |site| Some(site.column(name)?.centre)) else { continue };
        let values = column.numbers();
        let filled: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
        let sd = mean_and_sd(filled.iter().copied()).1;
        if sd > 0.0 && differences.len() < MOST_COLUMNS.min(rows / 4) {
            let centre = mean(&filled);
            // A row's influence on the mean of the filled cells, times the number of rows.
            let scale = values.len() as f64 / filled.len() as f64 / sd;
            deviations
                .extend(values[..rows].iter().map(|value| if value.is_nan() { 0.0 } else { (value - centre) * scale }));
            differences.push((centre - theirs) / sd);
        }
    }
    if differences.len() < 2 {
        return None;
    }
    let deviations = DMatrix::from_vec(rows, differences.len(), deviations);
    let eigen = (deviations.tr_mul(&deviations) / rows as f64).symmetric_eigen();
    let along = eigen.eigenvectors.tr_mul(&DVector::from_vec(differences));
    let varying = along.iter().zip(&eigen.eigenvalues).filter(|(_, variance)| **variance > 1e-6);
    let squares: Vec<f64> = varying.map(|(difference, variance)| difference * difference / variance).collect();
    let distance = squares.iter().sum::<f64>() / (1.0 / cases.rows() as f64 + 1.0 / rows_of(sites));
    Some(ChiSquared::new(squares.len() as f64).ok().filter(|_| distance.is_finite())?.cdf(distance))
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use confero_net::Key;
    use confero_smooth::standard_normal;
    use confero_table::{Column, Table};

    use super::*;
    use crate::sites::ColumnFacts;

    /// In how many of 30 tables these rows look like the first 100, on which a site was trained. The 12 columns are
    /// skewed, and so alike that they could pass for one.
    fn alarms(rows: Range<usize>) -> usize {
        let mut random = Key::new(0).rng();
        let alarm = |_: &usize| {
            let shared: Vec<f64> = (0..200).map(|_| standard_normal(&mut random)).collect();
            let summary = confero_answers::SiteSummary {
                name: "site".into(),
                rows: 100,
                model: String::new(),
                protection: confero_answers::Protection::Private,
                summary: confero_task::Task::Regression.summarise(&[0.0, 1.0], &[], Default::default()),
                source: None,
                validation_mse: 1.0,
            };
            let mut site = SiteFacts::new(summary, None);
            let mut features = Table::with_rows(rows.len());
            for name in (0..12).map(|column| column.to_string()) {
                let cells: Vec<f64> =
                    shared.iter().map(|it| (0.5 * it + 0.1 * standard_normal(&mut random)).exp()).collect();
                features.push(&name, Column::Numbers(cells[rows.clone()].to_vec())).unwrap();
                site.columns.push(ColumnFacts { name, centre: mean(&cells[..100]), sd: 1.0 });
            }
            let cases = Cases { features, ..Cases::of_groups((0..rows.len() as u32).collect()) };
            sign_of_training_rows(&cases, None, None, &[site]).is_some()
        };
        (0..30).filter(alarm).count()
    }

    #[test]
    fn new_rows_raise_no_alarm_and_a_table_that_is_mostly_training_rows_does() {
        let [new, holding, part] = [100..200, 0..115, 0..85].map(alarms);
        assert!(new == 0 && holding >= 22 && part >= 22, "{new}, {holding}, {part}");
    }
}
