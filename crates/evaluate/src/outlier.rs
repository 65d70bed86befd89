//! A row, or a person's rows, so far out that every error turns on them.
//!
//! A gain is checked without each influential test row. But a row that is trained on spoils the models themselves, and
//! no such check can see that.

use std::collections::BTreeMap;

use confero_table::Structure;
use confero_trial::{SiteRows, mean};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Outlier {
    /// In the user's table. Of a group, the row that deviates most.
    pub row: usize,
    /// Of the squared deviations of all targets from their sites' means.
    pub share: f64,
}

impl Outlier {
    /// The row or group that deviates more than all others together, if there is one.
    pub(crate) fn find(
        targets: &[f64],
        sites: &[SiteRows],
        structure: &Structure,
        table_rows: &[usize],
    ) -> Option<Self> {
        let mut groups: BTreeMap<usize, Vec<(usize, f64)>> = BTreeMap::new();
        for site in sites {
            let rows = [site.held(), site.test.clone()].concat();
            let centre = mean(rows.iter().map(|&row| targets[row]));
            for row in rows {
                groups.entry(structure.group_of(row)).or_default().push((row, (targets[row] - centre).powi(2)));
            }
        }
        let sum = |rows: &Vec<(usize, f64)>| rows.iter().map(|(_, square)| square).sum::<f64>();
        let total: f64 = groups.values().map(sum).sum();
        let group = groups.values().max_by(|a, b| sum(a).total_cmp(&sum(b)))?;
        let (row, _) = group.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        (sum(group) > total / 2.0).then(|| Self { row: table_rows[*row], share: sum(group) / total })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_an_outlier_within_its_site_and_sites_may_lie_far_apart() {
        let site = |start: usize| SiteRows {
            name: String::new(),
            training: (start..start + 8).collect(),
            validation: vec![start + 8],
            test: vec![start + 9],
        };
        let table_rows: Vec<usize> = (100..120).collect();
        let find_by = |targets: &[f64], structure: &Structure| {
            Outlier::find(targets, &[site(0), site(10)], structure, &table_rows).map(|found| found.row)
        };
        let find = |targets: &[f64]| find_by(targets, &Structure::NONE);
        let mut targets = [[0.0, 1.0].repeat(5), [1000.0, 1001.0].repeat(5)].concat();
        assert_eq!(find(&targets), None);
        targets[3] = 10.0;
        assert_eq!(find(&targets), Some(103));
        assert_eq!(find(&[7.0; 20]), None);
        targets[2] = 9.0;
        assert_eq!(find(&targets), None);
        let in_pairs = Structure { groups: Some((0..20).map(|row| row / 2).collect()), ..Structure::NONE };
        assert_eq!(find_by(&targets, &in_pairs), Some(103));
    }
}
