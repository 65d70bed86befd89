//! The classes that a site knows, and their names.

use std::{
    cmp::{Ordering, Reverse},
    collections::HashSet,
};

use confero_notice::{Notice, require};
use confero_statistics::class_shares;
use confero_table::{level_key, parse_number};
use serde::{Deserialize, Serialize};

use crate::{Bounds, Summary, label_positions};

pub const MOST_CLASSES: usize = 100;
/// Joins the classes of a set in one cell.
pub const CLASS_SEPARATOR: &str = "|";
/// In characters.
const LONGEST_NAME: usize = 200;

/// The classes that a site knows, `[classes]` each.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Classes {
    /// As the site spells them, in the order of its probabilities.
    pub names: Vec<String>,
    /// How many of its rows have each. A learned model may know a class from its teachers alone.
    pub counts: Vec<u64>,
}

impl Classes {
    pub fn of(summary: &dyn Summary) -> Self {
        Self { names: summary.labels().to_vec(), counts: summary.counts().to_vec() }
    }

    /// The classes of several sites, in order. Each is spelled as at the largest site that has it.
    pub fn union<'a>(sites: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sites: Vec<&Self> = sites.into_iter().collect();
        sites.sort_by_cached_key(|&site| {
            (Reverse(site.counts.iter().copied().map(u128::from).sum::<u128>()), &site.names)
        });
        let names = distinct_names(sites.iter().flat_map(|site| &site.names));
        let mut counts = vec![0_u64; names.len()];
        for site in sites {
            for (class, &count) in label_positions(&site.names, &names).into_iter().flatten().zip(&site.counts) {
                counts[class] = counts[class].saturating_add(count);
            }
        }
        Self { names, counts }
    }

    /// Each class's share of the rows. Half a row is added to each, so that none is 0.
    pub fn shares(&self) -> Vec<f64> {
        class_shares(&self.counts)
    }
}

impl Summary for Classes {
    fn labels(&self) -> &[String] {
        &self.names
    }

    fn counts(&self) -> &[u64] {
        &self.counts
    }

    fn events(&self) -> Option<u64> {
        Some(self.counts.iter().fold(0_u64, |sum, &count| sum.saturating_add(count)) - self.counts.iter().max()?)
    }

    /// Probabilities sum to 1, so the last tells nothing more.
    fn free_numbers(&self) -> usize {
        self.names.len().saturating_sub(1).max(1)
    }

    fn mean(&self) -> Option<f64> {
        None
    }

    /// The standard deviation of the one-hot target. Its square is the Brier score of always answering the shares.
    fn sd(&self) -> f64 {
        let rows = self.counts.iter().map(|&count| count as f64).sum::<f64>().max(1.0);
        self.counts.iter().map(|&count| count as f64 / rows).map(|share| share * (1.0 - share)).sum::<f64>().sqrt()
    }

    fn plain_error(&self) -> f64 {
        let rows: f64 = self.counts.iter().map(|&count| count as f64).sum();
        let shares = self.counts.iter().filter(|&&count| count > 0).map(|&count| count as f64 / rows);
        shares.map(|share| share * share.recip().ln()).sum()
    }

    fn bounds(&self) -> Bounds {
        Bounds::default()
    }

    fn check(&self) -> Result<(), Notice> {
        require(self.names.len() == self.counts.len(), "the classes do not match their counts")?;
        require(joined_names(&[&self.names])?.len() == self.names.len(), "two classes have one name")
    }

    fn check_means(&self, means: &[f64]) -> Result<(), Notice> {
        // As far as single precision can tell.
        let sums_to_one = |row: &[f64]| (row.iter().sum::<f64>() - 1.0).abs() <= 1e-4;
        let are_probabilities = means.iter().all(|&mean| mean >= 0.0) && means.chunks(self.width()).all(sums_to_one);
        require(are_probabilities, "its probabilities are negative or do not sum to 1")
    }
}

/// The checked names of all `lists`, in order. Each is spelled as in the first list that has it.
pub(super) fn joined_names(lists: &[&[String]]) -> Result<Vec<String>, Notice> {
    let names = distinct_names(lists.iter().copied().flatten());
    require(!names.is_empty(), "there are no classes")?;
    if names.len() > MOST_CLASSES {
        let count = names.len();
        return Err(format!(
            "the sites have {count} classes between them, but may have at most {MOST_CLASSES}: check that they name them alike"
        ).into());
    }
    names.iter().try_for_each(|name| check_name(name))?;
    Ok(names)
}

pub(super) fn distinct_names<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut keys = HashSet::new();
    let mut names: Vec<String> = names.filter(|name| keys.insert(level_key(name))).cloned().collect();
    names.sort_by(|a, b| class_order(a, b));
    names
}

pub(super) fn check_name(name: &str) -> Result<(), Notice> {
    let fault = if name.contains(CLASS_SEPARATOR) {
        format!("has a {CLASS_SEPARATOR:?} in its name, which is the sign that joins the classes of a set")
    } else if name.trim().is_empty() || name.chars().count() > LONGEST_NAME || name.chars().any(char::is_control) {
        format!("needs a name of 1 to {LONGEST_NAME} characters on one line")
    } else {
        return Ok(());
    };
    Err(format!("the class {:?} {fault}: rename it", name.chars().take(60).collect::<String>()).into())
}

/// Numbers by their size, with no as 0 and yes as 1, and then words by their letters. Spelling changes nothing.
fn class_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (level_key(a), level_key(b));
    let size = |key: &str| parse_number(key).unwrap_or(f64::INFINITY);
    size(&a).total_cmp(&size(&b)).then(a.cmp(&b))
}

/// The position of the largest of a row's probabilities. Of equals, the first.
pub fn likeliest(probabilities: &[f64]) -> usize {
    let largest = probabilities.iter().copied().fold(0.0, f64::max);
    probabilities.iter().position(|&probability| probability == largest).unwrap_or(0)
}
