//! The thesis's Oracle (equation 11), which needs every site's rows.

use confero_table::Table;
use rayon::prelude::*;

use crate::{
    geometry::{Points, Tree},
    sites::{SiteRows, test_rows},
};

/// `[rows]`: for each test row, the site that holds the nearest training or validation row.
pub fn oracle_picks(features: &Table, sites: &[SiteRows]) -> Vec<usize> {
    let points = Points::standardised(features);
    let mut picks = vec![0; features.rows()];
    for (position, site) in sites.iter().enumerate() {
        for row in site.held() {
            picks[row] = position;
        }
    }
    let tree = Tree::new(&points, sites.iter().flat_map(SiteRows::held).collect());
    let tests = test_rows(sites);
    let nearest: Vec<usize> = tests.par_iter().map(|&row| tree.nearest(points.point(row))).collect();
    for (row, nearest) in tests.into_iter().zip(nearest) {
        picks[row] = picks[nearest];
    }
    picks
}
