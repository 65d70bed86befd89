//! What the predictions give reason to warn of. Each thing is told once, however many chunks show it.

use std::collections::{BTreeMap, HashSet};

use confero_fusion::{Absence, Predictions};

use crate::cli::progress::Progress;

/// Of the columns that are far out, only those with the most such rows are named.
const MOST_COLUMNS: usize = 10;

/// Counts of rows.
#[derive(Default)]
pub struct Cautions {
    rows: usize,
    unanswered: usize,
    unfamiliar: usize,
    unbounded: usize,
    far_out: BTreeMap<String, usize>,
    absent_sites: HashSet<String>,
}

impl Cautions {
    /// Warns at once of a site that is left out.
    pub fn add(&mut self, predictions: &Predictions, progress: &Progress) {
        for Absence { site, reason } in &predictions.absent {
            if self.absent_sites.insert(site.clone()) {
                let since = if self.rows > 0 { format!(" after {} rows", self.rows) } else { String::new() };
                progress.warn(format_args!("site {site:?} is left out{since}: {reason}"));
            }
        }
        self.rows += predictions.prediction.len();
        self.unanswered += predictions.prediction.iter().filter(|value| value.is_nan()).count();
        // Only then does `familiar` say that no site knows a row.
        if !predictions.answered.is_empty() && !predictions.is_familiar_withheld {
            self.unfamiliar += predictions.familiar.iter().filter(|&&is_familiar| !is_familiar).count();
        }
        self.unbounded += predictions.upper.iter().filter(|upper| upper.is_infinite()).count();
        for far in &predictions.far_out {
            *self.far_out.entry(far.column.clone()).or_default() += far.rows.len();
        }
    }

    pub fn warnings(&self, level: f64) -> Vec<String> {
        let part = |rows: usize| format!("{rows} of {} rows", self.rows);
        let mut far_out: Vec<(&String, &usize)> = self.far_out.iter().collect();
        far_out.sort_by_key(|&(_, rows)| std::cmp::Reverse(rows));
        let far = |&(column, &rows): &(&String, &usize)| {
            format!("column {column:?} lies far outside every site's range in {}: check its unit", part(rows))
        };
        let mut warnings: Vec<String> = far_out.iter().take(MOST_COLUMNS).map(far).collect();
        if far_out.len() > MOST_COLUMNS {
            warnings.push(format!("{} more columns lie far outside every site's range", far_out.len() - MOST_COLUMNS));
        }
        if far_out.is_empty() && 2 * self.unfamiliar > self.rows {
            let rows = part(self.unfamiliar);
            warnings.push(format!("{rows} are unlike any that a site knows: check units and the spelling of levels"));
        }
        if self.unbounded > 0 {
            // n residuals reach the level n / (n + 1). The small term keeps 0.9 from asking for ten.
            let needed = (level / (1.0 - level) - 1e-6).ceil();
            warnings.push(format!(
                "the interval is unbounded in {}: level {level} needs at least {needed} residuals (errors on held-out \
                 rows), and sites that carry weight there have too few. Lower --level, or train on more rows",
                part(self.unbounded)
            ));
        }
        if self.unanswered > 0 {
            warnings.push(format!("no site answered {}, whose cells are left empty", part(self.unanswered)));
        }
        warnings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warnings_of_an_unfamiliar_row(prediction: f64, answered: &[&str], is_familiar_withheld: bool) -> Vec<String> {
        let predictions = Predictions {
            prediction: vec![prediction],
            familiar: vec![false],
            is_familiar_withheld,
            answered: answered.iter().map(|&site| site.to_owned()).collect(),
            ..Predictions::default()
        };
        let mut cautions = Cautions::default();
        cautions.add(&predictions, &Progress::counter("rows"));
        cautions.warnings(0.9)
    }

    #[test]
    fn units_are_doubted_only_if_every_site_says_that_it_does_not_know_the_rows() {
        assert_eq!(
            warnings_of_an_unfamiliar_row(1.0, &["north"], false),
            ["1 of 1 rows are unlike any that a site knows: check units and the spelling of levels"]
        );
        assert!(warnings_of_an_unfamiliar_row(1.0, &["north"], true).is_empty());
        assert_eq!(
            warnings_of_an_unfamiliar_row(f64::NAN, &[], false),
            ["no site answered 1 of 1 rows, whose cells are left empty"]
        );
    }
}
