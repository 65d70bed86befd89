//! What a site tells once of its target.

use confero_notice::Notice;

use crate::Bounds;

pub trait Summary {
    /// What each number in a row's mean stands for, as the site spells it. Empty if a mean is one plain number.
    fn labels(&self) -> &[String];

    /// `[labels]`: how many of its rows have each.
    fn counts(&self) -> &[u64];

    /// How many rows have the rarer outcomes, where most have one: all classes but the commonest, or the event.
    fn events(&self) -> Option<u64> {
        None
    }

    /// How many numbers it takes to tell one row's mean, which is what a budget counts.
    fn free_numbers(&self) -> usize {
        1
    }

    /// The target's mean, if it has a unit.
    fn mean(&self) -> Option<f64>;

    /// The root of the mean squared error of always answering the target's mean.
    fn sd(&self) -> f64;

    /// A centre and a spread that show the target's unit, if it has one.
    fn scale(&self) -> Option<(f64, f64)> {
        self.mean().map(|mean| (mean, self.sd()))
    }

    /// The task's error on the site's rows, were each given the same, best answer. A model has to beat it.
    fn plain_error(&self) -> f64;

    fn bounds(&self) -> Bounds;

    /// Checks one that came from a file or over the network.
    fn check(&self) -> Result<(), Notice>;

    /// Checks the site's finite `[rows, width]` means.
    fn check_means(&self, means: &[f64]) -> Result<(), Notice>;

    /// How many numbers the mean of one row has.
    fn width(&self) -> usize {
        self.labels().len().max(1)
    }
}
