//! The rows of a simulated site, as positions in the table.

use serde::{Deserialize, Serialize};

const MOST_VALIDATION_ROWS: usize = 4000;

/// All of one site's rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnsplitSite {
    pub name: String,
    pub rows: Vec<usize>,
}

/// A site's rows, by use. The site holds the training and validation rows.
#[derive(Debug, Clone, PartialEq)]
pub struct SiteRows {
    pub name: String,
    pub training: Vec<usize>,
    pub validation: Vec<usize>,
    pub test: Vec<usize>,
}

impl SiteRows {
    /// The training rows, then the validation rows.
    pub fn held(&self) -> Vec<usize> {
        [self.training.as_slice(), &self.validation].concat()
    }

    pub fn rows(&self) -> usize {
        self.training.len() + self.validation.len() + self.test.len()
    }
}

/// Site after site: the order of every list of test predictions.
pub fn test_rows(sites: &[SiteRows]) -> Vec<usize> {
    sites.iter().flat_map(|site| site.test.iter().copied()).collect()
}

/// `[sites]`: the validation rows that choices go by. If there are many, each site gives its share.
pub fn validation_sample(sites: &[SiteRows]) -> Vec<&[usize]> {
    let all: usize = sites.iter().map(|site| site.validation.len()).sum();
    let quota = |rows: usize| (rows * MOST_VALIDATION_ROWS).div_ceil(all).min(rows);
    sites.iter().map(|site| &site.validation[..quota(site.validation.len())]).collect()
}
