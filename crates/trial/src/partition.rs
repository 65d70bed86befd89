//! Assigning the rows of one table to sites.

use confero_notice::Notice;
use confero_split::Split;
use confero_table::{Column, FEWEST_GROUPS, Structure, Table};
use serde::{Deserialize, Serialize};

use crate::{
    dealing::deal,
    error::TrialError,
    geometry::{Points, cluster, principal_components},
    random::{Purpose, stream},
    sites::{SiteRows, UnsplitSite},
};

/// A site with fewer rows is skipped.
const FEWEST_ROWS: usize = 10;
/// Nor may it have fewer groups than this, so that enough are left once some are tested.
const FEWEST_SITE_GROUPS: usize = FEWEST_GROUPS * 3 / 2;
/// Every site answers every site's rows, so the work grows with the square of this.
pub const MOST_SITES: usize = 1000;
/// How many principal components k-means sees (thesis, section 4.1).
const CLUSTERED_COMPONENTS: usize = 10;

/// How rows are assigned to sites.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Partition {
    /// By a site column.
    Given(Vec<UnsplitSite>),
    /// By k-means on the leading principal components. Clusters under `smallest_share` of the rows are dropped.
    Clusters { count: usize, smallest_share: f64 },
    /// At random, with sizes in these proportions.
    Random(Vec<f64>),
}

impl Partition {
    /// One site per level, in the order of their first rows. Rows with an empty cell are in none.
    pub fn by_column(column: &Column) -> Result<Self, TrialError> {
        let levels = column.levels();
        if levels.texts().len() > MOST_SITES {
            return Err(TrialError::TooManySites { found: levels.texts().len(), most: MOST_SITES });
        }
        let mut sites: Vec<_> =
            levels.texts().iter().map(|name| UnsplitSite { name: name.clone(), rows: vec![] }).collect();
        for (row, &code) in levels.codes().iter().enumerate() {
            if let Some(site) = sites.get_mut(code as usize) {
                site.rows.push(row);
            }
        }
        Ok(Self::Given(sites))
    }

    /// The sites of one seed, and those that are too small. A site keeps at most `most_held` training and validation
    /// rows, and all its test rows.
    pub fn sites(
        &self,
        most_held: usize,
        features: &Table,
        structure: &Structure,
        seed: u64,
    ) -> Result<(Vec<SiteRows>, Vec<UnsplitSite>), TrialError> {
        let fewest = match self {
            Self::Clusters { smallest_share, .. } => (smallest_share * features.rows() as f64).ceil() as usize,
            _ => 0,
        };
        let fewest = fewest.max(FEWEST_ROWS);
        let has_enough_groups =
            |rows: &[usize]| structure.groups.is_none() || structure.count_groups(rows) >= FEWEST_SITE_GROUPS;
        let is_kept = |site: &UnsplitSite| site.rows.len() >= fewest && has_enough_groups(&site.rows);
        let (kept, skipped): (Vec<_>, Vec<_>) = self.assign(features, structure, seed)?.into_iter().partition(is_kept);
        if kept.len() < 2 {
            let groups = structure.groups.as_ref().map(|_| FEWEST_SITE_GROUPS);
            return Err(TrialError::TooFewSites { found: kept.len(), fewest_rows: fewest, fewest_groups: groups });
        }
        Ok((deal(&kept, structure, most_held, &mut stream(seed, Purpose::Split)), skipped))
    }

    /// The rows of every would-be site, however few.
    pub fn assign(&self, features: &Table, structure: &Structure, seed: u64) -> Result<Vec<UnsplitSite>, TrialError> {
        let mut random = stream(seed, Purpose::Sites);
        let site_rows = match self {
            Self::Given(sites) => return Ok(sites.clone()),
            Self::Clusters { count, .. } => {
                let points = principal_components(&Points::standardised(features), CLUSTERED_COMPONENTS)?;
                let mut site_rows = vec![Vec::new(); *count];
                let mut clusters = cluster(&points, *count, &mut random);
                // A person is at one site: that of their first row.
                for group in structure.grouped(&(0..features.rows()).collect::<Vec<_>>()) {
                    let home = clusters[group[0]];
                    group.into_iter().for_each(|row| clusters[row] = home);
                }
                for (row, to) in clusters.into_iter().enumerate() {
                    site_rows[to].push(row);
                }
                site_rows.sort_by_key(|rows| std::cmp::Reverse(rows.len()));
                site_rows
            }
            Self::Random(shares) => Split::random((0..features.rows()).collect(), &mut random).parts(shares),
        };
        Ok((1..).zip(site_rows).map(|(number, rows)| UnsplitSite { name: format!("site {number}"), rows }).collect())
    }
}

/// A warning that names the sites that are too small, if there are any.
pub fn skipped_note(skipped: &[UnsplitSite], structure: &Structure) -> Option<Notice> {
    let name = |site: &UnsplitSite| format!("{:?} ({})", site.name, structure.count_groups(&site.rows));
    let named = skipped.iter().map(name).collect::<Vec<_>>().join(", ");
    let fewest = match structure.groups {
        Some(_) => format!("{FEWEST_SITE_GROUPS} groups"),
        None => format!("{FEWEST_ROWS} rows"),
    };
    (!skipped.is_empty()).then(|| format!("skipped the sites with fewer than {fewest}: {named}").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(cells: impl IntoIterator<Item = f64>) -> Table {
        Table::new([("x", Column::Numbers(cells.into_iter().collect()))]).unwrap()
    }

    #[test]
    fn every_row_has_one_use_at_one_site() {
        let (sites, _) =
            Partition::Random(vec![9.0, 1.0]).sites(usize::MAX, &numbers([0.0; 1000]), &Structure::NONE, 3).unwrap();
        let sizes: Vec<_> =
            sites.iter().map(|site| [&site.training, &site.validation, &site.test].map(Vec::len)).collect();
        assert_eq!(sizes, [[576, 144, 180], [64, 16, 20]]);
        let mut rows: Vec<usize> = sites.iter().flat_map(|site| [site.held(), site.test.clone()].concat()).collect();
        rows.sort_unstable();
        assert!(rows.into_iter().eq(0..1000));
    }

    #[test]
    fn ten_rows_make_a_site_and_nine_do_not() {
        let table = numbers([[1.0; 10].as_slice(), &[2.0; 9], &[3.0; 10], &[f64::NAN; 20]].concat());
        let (sites, skipped) = Partition::by_column(table.get("x").unwrap())
            .unwrap()
            .sites(usize::MAX, &table, &Structure::NONE, 0)
            .unwrap();
        assert_eq!(sites.iter().map(|site| (&*site.name, site.test.len())).collect::<Vec<_>>(), [("1", 2), ("3", 2)]);
        assert_eq!(skipped, [UnsplitSite { name: "2".into(), rows: (10..19).collect() }]);
    }

    #[test]
    fn small_clusters_are_dropped() {
        let table = numbers([[0.0; 200].as_slice(), &[5.0; 300], &[9.0; 20]].concat());
        let (sites, skipped) = Partition::Clusters { count: 3, smallest_share: 0.05 }
            .sites(usize::MAX, &table, &Structure::NONE, 0)
            .unwrap();
        assert_eq!(sites.iter().map(SiteRows::rows).collect::<Vec<_>>(), [300, 200]);
        assert_eq!(skipped[0].rows.len(), 20);
    }
}
