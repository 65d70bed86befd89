//! What is predicted of some rows, by one site or by several together.

use serde::{Deserialize, Serialize};

use crate::with_labels;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    /// How many numbers the mean of one row has.
    pub width: usize,
    /// `[rows, width]`. All of a row is NaN if nobody answered it, and a part for the labels that its site lacks.
    pub mean: Vec<f64>,
    pub region: Region,
}

/// Where the truth should lie, at the level that was asked for. All are `[rows, width]`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Region {
    Unstated,
    /// An end is infinite where the sites have too few held-out rows for the level.
    Intervals {
        lower: Vec<f64>,
        upper: Vec<f64>,
    },
    /// Intervals for the means themselves, which no single truth can test.
    Bands {
        lower: Vec<f64>,
        upper: Vec<f64>,
    },
    /// Whether each label is in the row's set.
    Sets(Vec<bool>),
}

/// How one row's interval or set did.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Held {
    pub has_truth: bool,
    /// The interval's width, or the number of labels in the set.
    pub size: f64,
}

impl Forecast {
    /// Without a region.
    pub fn of_means(mean: Vec<f64>, width: usize) -> Self {
        Self { width, mean, region: Region::Unstated }
    }

    pub fn rows(&self) -> usize {
        self.mean.len() / self.width
    }

    /// `[width]`.
    pub fn row(&self, row: usize) -> &[f64] {
        &self.mean[row * self.width..][..self.width]
    }

    pub fn is_answered(&self, row: usize) -> bool {
        self.row(row).iter().any(|mean| !mean.is_nan())
    }

    /// The lower and the upper ends. Both are empty if the region is of another kind.
    pub fn intervals(&self) -> [&[f64]; 2] {
        match &self.region {
            Region::Intervals { lower, upper } | Region::Bands { lower, upper } => [lower, upper],
            Region::Unstated | Region::Sets(_) => [&[], &[]],
        }
    }

    /// Empty if the region is of another kind.
    pub fn sets(&self) -> &[bool] {
        match &self.region {
            Region::Sets(in_set) => in_set,
            Region::Unstated | Region::Intervals { .. } | Region::Bands { .. } => &[],
        }
    }

    /// `None` without a region, an answer or a truth.
    pub fn held(&self, row: usize, truth: f64) -> Option<Held> {
        match &self.region {
            _ if truth.is_nan() || !self.is_answered(row) => None,
            Region::Unstated | Region::Bands { .. } => None,
            Region::Intervals { lower, upper } => {
                Some(Held { has_truth: (lower[row]..=upper[row]).contains(&truth), size: upper[row] - lower[row] })
            }
            Region::Sets(in_set) => {
                let set = &in_set[row * self.width..][..self.width];
                let size = set.iter().filter(|&&is_in| is_in).count() as f64;
                Some(Held { has_truth: set.get(truth as usize) == Some(&true), size })
            }
        }
    }

    /// Whether one that came over the network has this shape.
    pub fn has_shape(&self, rows: usize, width: usize) -> bool {
        let cells = rows.saturating_mul(width);
        let is_region_whole = match &self.region {
            Region::Unstated => true,
            Region::Intervals { lower, upper } | Region::Bands { lower, upper } => {
                lower.len() == cells && upper.len() == cells
            }
            Region::Sets(in_set) => in_set.len() == cells,
        };
        self.width == width && self.mean.len() == cells && is_region_whole
    }

    /// Adds later rows of the same width. Only a kind of region that both have is kept.
    pub fn append(&mut self, later: Self) {
        self.mean.extend(later.mean);
        match (&mut self.region, later.region) {
            (Region::Intervals { lower, upper }, Region::Intervals { lower: more_lower, upper: more_upper })
            | (Region::Bands { lower, upper }, Region::Bands { lower: more_lower, upper: more_upper }) => {
                lower.extend(more_lower);
                upper.extend(more_upper);
            }
            (Region::Sets(in_set), Region::Sets(more)) => in_set.extend(more),
            (region, _) => *region = Region::Unstated,
        }
    }

    /// Makes it as if nobody had answered the row.
    pub fn withdraw(&mut self, row: usize) {
        let cells = row * self.width..(row + 1) * self.width;
        self.mean[cells.clone()].fill(f64::NAN);
        match &mut self.region {
            Region::Unstated => {}
            Region::Intervals { lower, upper } | Region::Bands { lower, upper } => {
                [lower, upper].into_iter().for_each(|ends| ends[cells.clone()].fill(f64::NAN));
            }
            Region::Sets(in_set) => in_set[cells].fill(false),
        }
    }

    /// See [`TaskDefinition::relabelled`](crate::TaskDefinition::relabelled). It matches labels by name.
    pub(crate) fn relabelled(self, own: &[String], all: &[String], filler: f64) -> Self {
        if own == all {
            return self;
        }
        let mut mean = with_labels(&self.mean, own, all, filler);
        for (row, mean) in mean.chunks_mut(all.len()).enumerate() {
            if !self.is_answered(row) {
                mean.fill(f64::NAN);
            }
        }
        let region = match &self.region {
            Region::Unstated | Region::Intervals { .. } | Region::Bands { .. } => Region::Unstated,
            Region::Sets(in_set) => Region::Sets(with_labels(in_set, own, all, false)),
        };
        Self { width: all.len(), mean, region }
    }
}
