//! Classes as a task. A site's mean is then that of the one-hot target: a probability for each class that it knows.
//!
//! docs/classes.md has the method.

mod aligned;
mod completion;
mod errors;
mod notes;
mod pool;
mod predictions;
mod sets;

use std::{cmp::Reverse, collections::HashMap};

use confero_table::{ClassTarget, MOST_CLASSES, check_class_name, class_counts, class_order, class_shares, level_key};
use serde::{Deserialize, Serialize};

use crate::{FusionError, Profile, require};
pub(crate) use aligned::Alignment;
pub use completion::{ClassAnswers, complete_classes};
pub use errors::{CalibrationBin, ClassErrors, SetCoverage};
pub(crate) use notes::{ClassNotes, unlinked_sites};
pub(crate) use pool::{AlignedVote, pool};
pub use predictions::{ClassPredictions, spread_over};
pub(crate) use sets::Sets;

/// The classes that a site knows, `[classes]` each.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Classes {
    /// As the site spells them, in the order of its probabilities.
    pub names: Vec<String>,
    /// How many of its rows have each. A learned model may know a class from its teachers alone.
    pub counts: Vec<u64>,
}

impl Classes {
    pub fn of(target: &ClassTarget<'_>) -> Self {
        let codes = target.rows.iter().map(|&row| target.codes[row] as usize);
        Self { names: target.classes.clone(), counts: class_counts(codes, target.classes.len()) }
    }

    /// The classes of several sites, in order. Each is spelled as at the largest site that has it.
    pub fn union<'a>(sites: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sites: Vec<&Self> = sites.into_iter().collect();
        sites.sort_by_cached_key(|&site| {
            (Reverse(site.counts.iter().copied().map(u128::from).sum::<u128>()), &site.names)
        });
        let told = sites.iter().flat_map(|site| site.names.iter().zip(&site.counts));
        let mut by_key: HashMap<String, (String, u64)> = HashMap::new();
        for (name, &count) in told {
            let (_, total) = by_key.entry(level_key(name)).or_insert_with(|| (name.clone(), 0));
            *total = total.saturating_add(count);
        }
        let mut classes: Vec<(String, u64)> = by_key.into_values().collect();
        classes.sort_by(|a, b| class_order(&a.0, &b.0));
        let (names, counts) = classes.into_iter().unzip();
        Self { names, counts }
    }

    /// The classes of some sites together. `None` if they predict numbers.
    pub fn of_profiles<'a>(profiles: impl IntoIterator<Item = &'a Profile>) -> Option<Self> {
        let union = Self::union(profiles.into_iter().filter_map(|profile| profile.classes.as_ref()));
        (!union.names.is_empty()).then_some(union)
    }

    /// Each class's share of the rows. Half a row is added to each, so that none is 0.
    pub fn shares(&self) -> Vec<f64> {
        class_shares(&self.counts)
    }

    /// The standard deviation of the one-hot target. Its square is the Brier score of always answering the shares.
    pub fn spread(&self) -> f64 {
        let rows = self.counts.iter().map(|&count| count as f64).sum::<f64>().max(1.0);
        self.counts.iter().map(|&count| count as f64 / rows).map(|share| share * (1.0 - share)).sum::<f64>().sqrt()
    }

    /// Checks classes that came from a file or over the network.
    pub fn check(&self) -> Result<(), FusionError> {
        require(self.names.len() == self.counts.len(), "the classes do not match their counts")?;
        Self::check_names(&self.names)
    }

    /// Whether `values` are `[rows, classes]` probabilities. The classes must have passed [`Self::check`].
    pub fn are_probabilities(&self, values: &[f64], rows: usize) -> bool {
        values.len() == rows.saturating_mul(self.names.len()) && values.chunks(self.names.len()).all(is_distribution)
    }

    pub fn check_names(names: &[String]) -> Result<(), FusionError> {
        require((1..=MOST_CLASSES).contains(&names.len()), "there are no classes, or over 100")?;
        names.iter().try_for_each(|name| check_class_name(name))?;
        require(positions_by_key(names).len() == names.len(), "two classes have one name")
    }
}

/// For each of `names`, its position among `all`, however either spells it.
pub fn class_positions(names: &[String], all: &[String]) -> Vec<Option<usize>> {
    let positions = positions_by_key(all);
    names.iter().map(|name| positions.get(&level_key(name)).copied()).collect()
}

fn positions_by_key(names: &[String]) -> HashMap<String, usize> {
    names.iter().map(|name| level_key(name)).zip(0..).collect()
}

/// The position of the largest of a row's probabilities. Of equals, the first.
pub fn likeliest(probabilities: &[f64]) -> usize {
    let largest = probabilities.iter().copied().fold(0.0, f64::max);
    probabilities.iter().position(|&probability| probability == largest).unwrap_or(0)
}

/// Whether they are one row's probabilities, as far as single precision can tell.
pub(crate) fn is_distribution(values: &[f64]) -> bool {
    values.iter().all(|&value| value >= 0.0) && (values.iter().sum::<f64>() - 1.0).abs() <= 1e-4
}
